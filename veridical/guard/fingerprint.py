"""Tells one state of the guard from another, so that stored results are known to be stale."""

import hashlib
import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from veridical._json import dump
from veridical.guard.checks.own import load_check
from veridical.guard.settings import Settings

PACKAGE = Path(__file__).parents[1]
_DETECTOR_PACKAGES = ("torch", "transformers", "timm", "onnxscript", "ultralytics")


def fingerprint(settings: Settings) -> bytes:
    """Of the code, the settings, the files that they name, and whether a detector can be made."""
    values = settings.model_dump(mode="json", exclude={"token", "audit_log"})
    installed = [name for name in _DETECTOR_PACKAGES if find_spec(name)]
    files = [path.expanduser() for path in (settings.rules, settings.calibration) if path]
    files += [file for path in settings.checks for file in _sources(path)]
    return hashlib.sha256(
        b"".join([code_digest(), dump([values, installed]), *map(Path.read_bytes, files)])
    ).digest()


def _sources(check: str) -> list[Path]:
    """Of its whole package, since a check may be re-exported, or lean on its neighbours."""
    try:
        top = import_module(re.split("[.:]", check)[0])
    except (Exception, SystemExit):
        load_check(check)  # It says what is wrong.
        raise
    found = [file for folder in getattr(top, "__path__", ()) for file in Path(folder).rglob("*.py")]
    return sorted(filter(Path.is_file, found or [Path(getattr(top, "__file__", None) or "")]))


@cache
def code_digest() -> bytes:
    """Whether or not a change was committed."""
    digest = hashlib.sha256()
    for part in ("perception", "reasoning", "guard"):
        for path in sorted((PACKAGE / part).rglob("*.*")):
            if path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.digest()
