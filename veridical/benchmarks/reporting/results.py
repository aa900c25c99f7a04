"""What a log comes to: the form of summary.json, and all that the HTML page is given."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from veridical.guard.report import Report

Unit = Literal[
    "share", "change", "ratio", "number", "whole", "seconds", "milliseconds",
    "at most", "at least", "yes or no",
]  # fmt: skip


class Figure(BaseModel, frozen=True):
    """An estimate with its 95% interval. The value is None where there is nothing to count."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int
    unit: Unit = "share"
    """A share is from 0 to 1, and a change is the difference of two shares.

    With "milliseconds" the value is in seconds too. "at most" and "at least" state a bar.
    """

    def parts(self) -> tuple[str, str]:
        """The value and the interval, as text."""
        if self.value is None:
            return "-", ""
        if self.unit == "yes or no":
            return "yes" if self.value else "no", ""
        if self.unit in ("at most", "at least"):
            return f"{self.unit} {self.value:g}", ""
        scale, form, suffix = {
            "share": (100, ".1f", "%"),
            "change": (100, "+.1f", ""),
            "seconds": (1, ".2f", " s"),
            "milliseconds": (1000, ",.1f", " ms"),
            "whole": (1, ",.0f", ""),
        }.get(self.unit, (1, ".2f", ""))
        text = f"{self.value * scale:{form}}{suffix}"
        if self.low is None or self.high is None:
            return text, ""
        return text, f"{self.low * scale:{form}} to {self.high * scale:{form}}"


class Table(BaseModel, frozen=True):
    title: str
    note: str = ""
    rows: dict[str, dict[str, Figure]]
    """By the row's name, then the column's. Every row has the same columns."""
    plot: str | None = None
    """The column, of shares, that is worth drawing."""


class CurvePoint(BaseModel, frozen=True):
    caution: float
    """How far the detector's thresholds were moved, in log odds. 0 is the product's own."""
    caught: Figure
    false_alarms: Figure


class Result(BaseModel, frozen=True):
    """One suite on one model."""

    suite: str
    model: str
    source: str
    """A sentence on where the items came from."""
    setup: dict[str, str]
    """The revision, the seed, the settings and the like."""
    items: int
    trials: int
    failed: int
    unfinished: int
    errors: dict[str, int]
    """Why trials failed, and how many did."""
    tables: list[Table]
    curve: list[CurvePoint] = []


class Summary(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    schema_version: int = Field(default=1, alias="schema")
    results: list[Result]
    comparisons: list[Table] = []
    """Across models."""
    b_clean: list[str] | None = None
    """The items that no model got right without the image."""


class Thumbnail(BaseModel, frozen=True):
    sha256: str
    width: int
    height: int
    """Of the full upright image, or of the page in points: what boxes are measured in."""
    url: str
    """A small JPEG as a data URL. Empty if the image can't be decoded."""
    image: int | None = None
    """Which of the request's images or PDFs it shows. None where its place in a list says so."""
    page: int | None = None
    """From 1. None for a picture."""
    of: int | None = None
    """The number of pages in the whole document, in all its files."""


@dataclass(frozen=True)
class Shown:
    """One case of the gallery."""

    question: str
    images: list[Thumbnail]
    report: Report | None
    """None when the trial failed."""
    outcome: str = ""
    """To filter by: "wrong → right", "right → wrong", "stayed right", "failed" and so on."""
    group: str = ""
    """The suite and the model."""
    title: str = ""
    truth: str | None = None
    error: str = ""
    is_bare: bool = False
    """Its pictures were left out to keep the file small."""
