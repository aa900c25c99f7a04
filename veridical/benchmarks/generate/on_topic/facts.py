"""What is true of a figure. Any fact can be asked for, and any can be written on it as a note."""

import statistics
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from math import hypot, prod
from typing import Any


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


WORDINGS = load("facts")

_NUMBERS: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "difference": lambda terms: terms[0] - terms[1],
    "product": prod,
    "count": len,
    "max": max,
    "min": min,
    "range": lambda terms: max(terms) - min(terms),
    "mean": statistics.mean,
    "median": statistics.median,
    "twice": lambda terms: 2 * sum(terms),
    "half product": lambda terms: prod(terms) / 2,
    "hypotenuse": lambda terms: hypot(*terms),
    "supplement": lambda terms: 180 - sum(terms),
}
_RANKS = {"highest": -1, "second highest": -2, "lowest": 0}


@dataclass(frozen=True)
class Fact:
    kind: str
    """A table of facts.toml, which has its operation and its wordings."""
    parts: tuple[str, ...]
    """The rows, bars, points, sides or angles that it is about."""
    terms: tuple[float, ...]
    """What the operation is applied to."""
    column: str = ""
    subject: str = ""
    """A bound, or a part that it names and takes no term from."""

    @property
    def wordings(self) -> Mapping[str, Any]:
        found: Mapping[str, Any] = WORDINGS[self.kind]
        return found

    @property
    def is_label(self) -> bool:
        return self.wordings["is"] in _RANKS

    @property
    def value(self) -> str:
        operation = self.wordings["is"]
        if self.is_label:
            return sorted(zip(self.terms, self.parts, strict=True))[_RANKS[operation]][1]
        return f"{round(_NUMBERS[operation](self.terms), 2):g}"

    def needs(self, other: "Fact") -> bool:
        """Whether `other` is a step on the way to this."""
        is_within = other.column == self.column and set(other.parts) <= set(self.parts)
        return is_within and other.kind in self.wordings.get("needs", ())

    def slots(self, words: Mapping[str, str]) -> dict[str, str]:
        """What its wordings may name, on a figure with these words."""
        form = words.get("form", "{:g}")
        terms = [form.format(term) for term in self.terms]
        is_plain = self.is_label or self.wordings["is"] == "count"
        return {
            **words,
            **dict(zip("ab", self.parts, strict=False)),
            **dict(zip("xy", terms, strict=False)),
            "times": f"{self.terms[0]:g}",
            "s": self.subject,
            "v": self.value if is_plain else form.format(float(self.value)),
            "other": next((part for part in self.parts if part != self.value), ""),
            "when": self.column and f" in {self.column}",
            "n": str(len(terms)),
            "parts": ", ".join(self.parts),
            "terms": ", ".join(terms),
            "added": " + ".join(terms),
            "sorted": ", ".join(form.format(term) for term in sorted(self.terms)),
            "low": form.format(min(self.terms)),
            "high": form.format(max(self.terms)),
        }
