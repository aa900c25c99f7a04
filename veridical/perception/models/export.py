"""The one-time export of a Transformers model to ONNX, and its cache.

The export runs in a child process, so that a process that serves never imports torch.
"""

import hashlib
import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from PIL import Image
from pydantic import BaseModel
from rich.console import Console

from veridical._errors import ModelError
from veridical._json import dump, load_object
from veridical._models import (
    cache_dir,
    checksum,
    fetch,
    if_damaged,
    require_models_extra,
    revision_of,
)

CARD_FILE = "card.json"
_CHECKSUMS_FILE = "checksums.json"
_LAYOUT = 3  # Part of the folder's name: raise it when the files change meaning.

_log = logging.getLogger("veridical")


class Card(BaseModel):
    """What it takes to run an exported detector without Transformers."""

    labels: list[str]
    """One per logit. A further logit is the "no object" of a softmax head."""
    mean: list[float]
    std: list[float]
    fixed_size: tuple[int, int] | None
    """Width and height, for a model that takes one size only."""

    def tensor(self, image: Image.Image) -> np.ndarray:
        values = np.asarray(image, dtype=np.float32).transpose(2, 0, 1) / 255
        mean, std = (np.array(each, np.float32)[:, None, None] for each in (self.mean, self.std))
        return np.asarray((values - mean) / std)


class Job(NamedTuple):
    name: str
    """Of its function in `export_job`."""
    role: str
    files: tuple[str, ...]
    version: str = ""
    """Whatever else the result depends on."""


DETECTOR = Job(
    "detector", "detector", ("config.json", "preprocessor_config.json", "model.safetensors")
)


def folder_of(model: str, job: Job = DETECTOR) -> Path:
    """Where the export is, once it is made."""
    return cache_dir() / f"{job.name}s" / _folder_name(model, job.version)


def exported(model: str, job: Job = DETECTOR) -> Path:
    """The folder that holds `model` as ONNX. The first caller makes or mends it; others wait."""
    folder = folder_of(model, job)
    if _is_whole(folder):
        return folder
    if folder.exists():
        _log.warning("%s is damaged, and must be exported again.", folder)
    require_models_extra(f"The one-time export of the {job.role} {model}")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock")
        try:
            lock.acquire(blocking=False)
        except TimeoutError:
            _log.info("Waiting for another process that is exporting %s", model)
            lock.acquire()
        try:
            if not _is_whole(folder):
                _make(model, job, folder)
        finally:
            lock.release()
    except OSError as error:
        raise ModelError(
            f"Can't write the {job.role} to {folder.parent}: {error.strerror or error}. Free some "
            "space, or set XDG_CACHE_HOME to a folder that you can write to."
        ) from error
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        checksums = load_object((folder / _CHECKSUMS_FILE).read_bytes()) or {}
    except OSError:
        return False
    return bool(checksums) and all(checksum(folder / n) == value for n, value in checksums.items())


def _make(model: str, job: Job, folder: Path) -> None:
    """The folder appears whole or not at all, even if this process is killed."""
    partial = Path(f"{folder}.partial")
    _remove(partial)
    partial.mkdir()
    _export(model, job, partial)
    checksums = {file.name: checksum(file) for file in partial.iterdir()}
    (partial / _CHECKSUMS_FILE).write_bytes(dump(checksums))
    _remove(folder)
    partial.rename(folder)
    _log.info("Exported to %s", folder)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _export(model: str, job: Job, folder: Path) -> None:
    for name in job.files:
        fetch(model, name)
    _log.info("Exporting %s to ONNX. This is done once, and takes a minute or two.", model)
    command = [
        sys.executable,
        "-m",
        "veridical.perception.models.export_job",
        job.name,
        model,
        str(folder),
    ]
    with Console(stderr=True).status("Exporting"):
        child = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if child.returncode:
        cause = child.stdout.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
        fix = "Name a DETR-style detector, OWL-ViT, OWLv2, Grounding DINO or yolo:FILE."
        raise ModelError(
            f"Can't export the {job.role} {model!r}: {cause}. {if_damaged(model)}"
            + (fix if job is DETECTOR else "Install the 'models' extra again.")
        )


def _folder_name(model: str, version: str) -> str:
    identity = f"{model}@{revision_of(model)}"
    if Path(model).is_dir():  # Trained again, a model in a folder is exported again.
        weights = fetch(model, "model.safetensors").resolve()
        identity = f"{weights}:{weights.stat().st_mtime_ns}"
    digest = hashlib.sha256(f"{_LAYOUT}:{identity}{version}".encode()).hexdigest()[:12]
    return re.sub(r"[^\w-]+", "-", Path(model).name)[:60] + "-" + digest
