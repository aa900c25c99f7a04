"""Loads the grader's word lists, which are TOML files beside this one."""

import re
import tomllib
from importlib.resources import files
from typing import Any


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


WORDS = load("words")


def any_of(name: str) -> str:
    """A regular expression for any entry of a list in `[patterns]`, as whole words."""
    entries = "|".join(WORDS["patterns"][name])
    entries = re.sub(r"@(\w+)", lambda m: f"(?:{WORDS['parts'][m[1]]})", entries)
    return f"(?<![a-z])(?:{entries})(?![a-z])"


def pattern(name: str) -> re.Pattern[str]:
    return re.compile(any_of(name), re.IGNORECASE)
