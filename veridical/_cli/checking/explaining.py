"""A report in plain words, for the terminal."""

from collections.abc import Iterator

from veridical.benchmarks.reporting import labels
from veridical.guard.report import Report

_MOST_BOXES = 3
_MOST_CHARACTERS = 200


def explained(report: Report, images: int) -> Iterator[str]:
    """The lines that go under the verdict, the weightiest first."""
    proof = labels.proof(report)
    yield f"{proof.name}: {proof.why}"
    yield from (f"{labels.label(finding)}: {finding.message}" for finding in report.findings)
    yield from (f"{item.code}: {item.message}" for item in report.unchecked)
    for each in labels.claims(report):
        yield f"claim {_claim(each, images)}"
    for each in labels.final_claims(report):
        yield f"corrected claim {_claim(each, images)}"
    yield from (f"in no claim: {_quoted(passage)}" for passage in labels.unread(report))


def _claim(judged: labels.Judged, images: int) -> str:
    claim = judged.claim
    said = f"{_quoted(claim.text)}: {judged.standing}"
    if judged.why:
        return f"{said} ({judged.why})"
    if not claim.boxes:
        return said
    places = ", ".join(str(list(box)) for box in claim.boxes[:_MOST_BOXES])
    if len(claim.boxes) > _MOST_BOXES:
        places += f" and {len(claim.boxes) - _MOST_BOXES:,} more"
    where = f" of image {claim.image + 1}" if images > 1 and claim.image is not None else ""
    return f"{said}, at {places}{where}"


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…")
