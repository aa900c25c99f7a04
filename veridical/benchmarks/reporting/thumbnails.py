"""Small copies of images and of a PDF's pages, for the log and the page."""

import base64
import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from veridical._errors import InputError
from veridical.benchmarks.reporting import labels
from veridical.benchmarks.reporting.results import Thumbnail
from veridical.guard.report import CheckedClaim, Finding, Report
from veridical.perception import pdf
from veridical.perception.images.decode import decode

_Page = tuple[int, int | None]
"""An image of the request, and for a PDF one of its pages."""


class Room(NamedTuple):
    photo_px: int
    page_px: int
    """Print must be large enough to read."""
    most_pages: int
    whole: int
    """A document of so many pages is shown whole, since a field with no box may be on any."""


ALONE = Room(photo_px=1000, page_px=1800, most_pages=20, whole=5)
AMONG_MANY = Room(photo_px=360, page_px=1100, most_pages=3, whole=1)


def thumbnails(images: Sequence[bytes], report: Report | None, room: Room) -> list[Thumbnail]:
    """Of a document, the pages with the gravest boxes, in their order. Else each image."""
    if not (report and labels.is_document(report)):
        return [thumbnail(data, room.photo_px) for data in images]
    every = [(at, page) for at, data in enumerate(images) for page in _pages(data)]
    known, shown = set(every), every
    if len(every) > room.whole:
        boxed = [page for page in _boxed(report, images) if page in known]
        shown = sorted(boxed[: room.most_pages]) or every[:1]
    small = [(at, thumbnail(images[at], room.page_px, page or 1)) for at, page in shown]
    return [each.model_copy(update={"image": at, "of": len(every)}) for at, each in small]


def thumbnail(data: bytes, side_px: int = AMONG_MANY.photo_px, page: int = 1) -> Thumbnail:
    digest, number = hashlib.sha256(data).hexdigest(), page if pdf.is_pdf(data) else None
    try:
        picture = pdf.render(data, number) if number else decode(data)
    except InputError:
        return Thumbnail(sha256=digest, width=0, height=0, url="", page=number)
    picture.pixels.thumbnail((side_px, side_px))
    buffer = io.BytesIO()
    picture.pixels.save(buffer, "JPEG", quality=70, optimize=True)
    url = "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
    width, height = picture.size
    return Thumbnail(sha256=digest, width=width, height=height, url=url, page=number)


def _pages(data: bytes) -> Sequence[int | None]:
    if not pdf.is_pdf(data):
        return [None]
    with suppress(InputError):
        return range(1, pdf.page_count(data) + 1)
    return [1]


def _boxed(report: Report, images: Sequence[bytes]) -> list[_Page]:
    """The gravest first."""
    judged = sorted(labels.claims(report) + labels.final_claims(report), key=lambda j: j.rank)
    evidence: list[CheckedClaim | Finding] = [*report.findings, *(each.claim for each in judged)]
    first = {at: 1 for at, data in enumerate(images) if pdf.is_pdf(data)}
    places = ((each.image or 0, each.page) for each in evidence if each.boxes)
    return list(dict.fromkeys((at, page or first.get(at)) for at, page in places))
