"""Ties a case's claims and findings to their boxes on its pictures."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from veridical.benchmarks.reporting import labels
from veridical.benchmarks.reporting.results import Shown, Thumbnail
from veridical.guard.report import CheckedClaim, Finding
from veridical.perception.scene import Box


class Spot(NamedTuple):
    """Where the evidence of a claim or a finding is."""

    key: str
    """The id of its row. That of its boxes has "-box" added."""
    words: str
    """Such as "page 2". It may be on a page that isn't shown."""
    picture: int | None
    """Among the case's. None if it isn't drawn."""
    boxes: list[Box]


class Fault(NamedTuple):
    number: int
    finding: Finding
    spot: Spot


class Row(NamedTuple):
    judged: labels.Judged
    spot: Spot
    faults: list[Fault]
    """In a document: the findings that are about this claim, and are shown with it."""


class Claims(NamedTuple):
    every: list[labels.Judged]
    rows: list[Row]
    """The gravest first, so that a list that is cut short leaves out the least."""
    more: list[labels.Judged]


class Picture(NamedTuple):
    thumbnail: Thumbnail
    label: str
    rows: list[Row]
    """The gravest last, so that it is drawn on top."""
    faults: list[Fault]


class Layout:
    """`most` cuts the lists of claims short. `number` makes the ids the case's own."""

    def __init__(self, case: Shown, number: int, most: int | None) -> None:
        report, self._most, self._thumbnails = case.report, most, case.images
        self.is_document = bool(report and labels.is_document(report))
        self._shown = [
            (at if each.image is None else each.image, each.page)
            for at, each in enumerate(case.images)
        ]
        claims, final = (labels.claims(report), labels.final_claims(report)) if report else ([], [])
        findings = report.findings if report else []
        self._evidence: list[CheckedClaim | Finding] = [
            *findings,
            *(j.claim for j in claims + final),
        ]
        self._has_several = any(image for image, _ in self._shown) or (
            self.is_document and any(each.image for each in self._evidence)
        )
        self.faults = [
            Fault(at, finding, self._spot(finding, f"finding-{number}-{at}"))
            for at, finding in enumerate(findings, 1)
        ]
        # Each sound field of a corrected document would be drawn twice.
        faulted = [each for each in claims if each.claim.status == "contradicted"]
        listed = faulted if self.is_document and final else claims
        self.claims = self._claims(claims, listed, f"claim-{number}", self.faults)
        self.final = self._claims(final, final, f"final-{number}", [])
        joined = {fault.number for row in self.claims.rows for fault in row.faults}
        self.faults = [fault for fault in self.faults if fault.number not in joined]

    @property
    def pictures(self) -> list[Picture]:
        rows = [*self.claims.rows, *self.final.rows][::-1]
        return [
            Picture(
                thumbnail,
                (labels.place(image, page, self._has_several) or "image 1").capitalize(),
                [row for row in rows if row.spot.picture == at],
                [fault for fault in self.faults if fault.spot.picture == at],
            )
            for at, (thumbnail, (image, page)) in enumerate(
                zip(self._thumbnails, self._shown, strict=True)
            )
        ]

    @property
    def pages_left_out(self) -> int:
        """Of those with a box."""
        left_out = (e for e in self._evidence if e.boxes and self._picture(e) is None)
        return len({(each.image, each.page) for each in left_out if each.image is not None})

    def _claims(
        self,
        every: list[labels.Judged],
        listed: Sequence[labels.Judged],
        prefix: str,
        faults: Iterable[Fault],
    ) -> Claims:
        by_place: dict[object, list[Fault]] = {}
        for fault in faults if self.is_document else ():
            if not fault.finding.choice:
                by_place.setdefault(_place(fault.finding), []).append(fault)
        rows, listed = [], sorted(listed, key=lambda each: each.rank)
        for at, each in enumerate(listed[: self._most]):
            spot = self._spot(each.claim, f"{prefix}-{at}")
            if each.standing == "unknown" and not self.is_document:
                spot = spot._replace(words="", picture=None)
            is_faulted = each.claim.status == "contradicted"
            rows.append(Row(each, spot, by_place.pop(_place(each.claim), []) if is_faulted else []))
        return Claims(every, rows, listed[len(rows) :])

    def _spot(self, each: CheckedClaim | Finding, key: str) -> Spot:
        boxes = [box for box in each.boxes if box[0] < box[2] and box[1] < box[3]]
        at = self._picture(each) if boxes else None
        if at is None or self._thumbnails[at].width <= 0:
            words = labels.place(each.image, each.page, self._has_several)
            return Spot(key, words if boxes and self.is_document else "", None, boxes)
        words = labels.place(*self._shown[at], self._has_several)
        return Spot(key, words or "image 1", at, boxes)

    def _picture(self, each: CheckedClaim | Finding) -> int | None:
        image = 0 if each.image is None and not self._has_several else each.image
        # Evidence in a PDF that names no page is on its first.
        wanted = [(image, each.page), (image, each.page or 1)]
        return next((at for at, shown in enumerate(self._shown) if shown in wanted), None)


def _place(each: CheckedClaim | Finding) -> object:
    return each.tool_call, each.span, each.page, tuple(each.boxes)
