"""The gallery's pictures and its filters."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from veridical.benchmarks.reporting import labels
from veridical.benchmarks.reporting.results import Shown

# The whole URL is matched, because it is written into the style sheet unescaped.
_JPEG = re.compile(r"data:image/jpeg;base64,[A-Za-z0-9+/]+={0,2}")

MOST_LISTED = 50
"""Of a case's claims, and of its unread passages, where it is one among many."""
MOST_MB = 20
"""Of documents' pages, which are many times as large as a photo's thumbnail."""


class Option(NamedTuple):
    key: int
    cases: int


def has_documents(cases: Sequence[Shown]) -> bool:
    return any(case.report and labels.is_document(case.report) for case in cases)


def within_limit(cases: Sequence[Shown]) -> list[Shown]:
    """The same cases. Documents keep their pages while there is room, the faulted ones first."""
    reports = {at: case.report for at, case in enumerate(cases) if case.report}
    documents = [at for at, report in reports.items() if labels.is_document(report)]
    result, kept, room = list(cases), set[str](), MOST_MB * 2**20
    for at in sorted(documents, key=lambda at: not reports[at].findings):
        new = {image.url for image in cases[at].images} - kept
        if (size := sum(map(len, new))) <= room or not kept:
            kept, room = kept | new, max(room - size, 0)
        else:
            result[at] = replace(cases[at], images=[], is_bare=True)
    return result


def picture_classes(cases: Sequence[Shown]) -> dict[str, str]:
    """A CSS class for each usable URL.

    As a background, a thumbnail is embedded once however many cases show it, and is decoded
    only when one of them comes into view.
    """
    urls = dict.fromkeys(image.url for case in cases for image in case.images)
    return {url: f"picture-{i}" for i, url in enumerate(filter(_JPEG.fullmatch, urls))}


def picture_rules(classes: Mapping[str, str]) -> str:
    return "".join(f'.{name}{{background-image:url("{url}")}}\n' for url, name in classes.items())


def options(values: Iterable[str]) -> dict[str, Option]:
    """A filter's choices. The script sees only their keys, and never their text."""
    counts = Counter(values)
    return {value: Option(key, counts[value]) for key, value in enumerate(sorted(counts))}
