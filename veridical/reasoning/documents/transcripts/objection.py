"""What speaks against some words of a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass

from veridical.reasoning.layout.sheet import Cell


@dataclass(frozen=True)
class Objection:
    said: range
    """Empty for what is skipped."""
    evidence: str
    parts: Sequence[Cell] = ()
    """Where to look."""
    seen: str | None = None
    is_sure: bool = False
