"""The gallery's pictures, the boxes over them, and its filters."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from veridical.benchmarks.reporting import labels
from veridical.benchmarks.reporting.results import Shown
from veridical.perception.scene import Box

# The whole URL is matched, because it is written into the style sheet unescaped.
_JPEG = re.compile(r"data:image/jpeg;base64,[A-Za-z0-9+/]+={0,2}")

MOST_LISTED = 50
"""Of a case's claims, and of its unread passages, where it is one among many."""


class Listed(NamedTuple):
    judged: labels.Judged
    anchor: str
    """The id of its boxes. Empty if none is drawn."""
    image: int | None
    boxes: list[Box]


class Option(NamedTuple):
    key: int
    cases: int


def picture_classes(cases: Sequence[Shown]) -> dict[str, str]:
    """A CSS class for each usable URL.

    As a background, a thumbnail is embedded once however many cases show it, and is decoded
    only when one of them comes into view.
    """
    urls = dict.fromkeys(image.url for case in cases for image in case.images)
    return {url: f"picture-{i}" for i, url in enumerate(filter(_JPEG.fullmatch, urls))}


def picture_rules(classes: Mapping[str, str]) -> str:
    return "".join(f'.{name}{{background-image:url("{url}")}}\n' for url, name in classes.items())


def boxes(case: Shown, image: int) -> list[tuple[int, Box, bool]]:
    """The boxes on one image, each with its finding's number, and whether that is a doubt."""
    return [
        (number, box, finding.strength == "doubt")
        for number, finding in enumerate(case.report.findings if case.report else [], 1)
        if _image(case, finding.image) == image
        for box in filter(_has_area, finding.boxes)
    ]


def listed(
    case: Shown, claims: Sequence[labels.Judged], prefix: str, most: int | None
) -> list[Listed]:
    """The gravest claims first, so that a list that is cut short leaves out the least."""
    rows = []
    ordered = sorted(claims, key=lambda each: labels.GRAVEST_FIRST.index(each.standing))
    for at, each in enumerate(ordered[:most]):
        image, places = _image(case, each.claim.image), list(filter(_has_area, each.claim.boxes))
        is_drawn = bool(places) and image is not None and each.standing != "unknown"
        rows.append(Listed(each, f"{prefix}-{at}" if is_drawn else "", image, places))
    return rows


def _image(case: Shown, image: int | None) -> int | None:
    """None unless the page has it."""
    at = 0 if image is None and len(case.images) == 1 else image
    is_there = at is not None and 0 <= at < len(case.images) and case.images[at].width > 0
    return at if is_there else None


def _has_area(box: Box) -> bool:
    return box[0] < box[2] and box[1] < box[3]


def options(values: Iterable[str]) -> dict[str, Option]:
    """A filter's choices. The script sees only their keys, and never their text."""
    counts = Counter(values)
    return {value: Option(key, counts[value]) for key, value in enumerate(sorted(counts))}
