"""The gallery's pictures, the boxes over them, and its filters."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from veridical.benchmarks.results import Shown
from veridical.perception.scene import Box

# The whole URL is matched, because it is written into the style sheet unescaped.
_JPEG = re.compile(r"data:image/jpeg;base64,[A-Za-z0-9+/]+={0,2}")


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
    implied = 0 if len(case.images) == 1 else None
    return [
        (number, box, finding.strength == "doubt")
        for number, finding in enumerate(case.report.findings if case.report else [], 1)
        if (implied if finding.image is None else finding.image) == image
        for box in finding.boxes
        if box[0] < box[2] and box[1] < box[3]
    ]


def options(values: Iterable[str]) -> dict[str, Option]:
    """A filter's choices. The script sees only their keys, and never their text."""
    counts = Counter(values)
    return {value: Option(key, counts[value]) for key, value in enumerate(sorted(counts))}
