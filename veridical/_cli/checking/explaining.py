"""A report in plain words, for the terminal."""

from collections.abc import Iterator, Sequence

from veridical.benchmarks.reporting import labels
from veridical.guard.report import CheckedClaim, Finding, Report

_MOST_BOXES = 3
_MOST_CHARACTERS = 200
_MOST_CONFIRMED = 20


def explained(report: Report, images: int) -> Iterator[str]:
    """The lines that go under the verdict, the weightiest first."""
    if count := labels.count(report):
        yield f"{count.title}: {', '.join(f'{part.number:,} {part.word}' for part in count.parts)}"
    proof = labels.proof(report)
    yield f"{proof.name}: {proof.why}"
    yield from (_finding(finding, images) for finding in report.findings)
    yield from (f"{item.code}: {item.message}" for item in report.unchecked)
    yield from _claims("", labels.claims(report), images)
    yield from _claims("corrected ", labels.final_claims(report), images)
    yield from (f"in no claim: {_quoted(passage)}" for passage in labels.unread(report))


def _finding(finding: Finding, images: int) -> str:
    said = f"{labels.label(finding)}: {finding.message}"
    # An omission has no claim to say where it is.
    return f"{said} It is {_where(finding, images)}." if labels.is_omission(finding) else said


def _claims(lead: str, judged: Sequence[labels.Judged], images: int) -> Iterator[str]:
    """A document's come gravest first, and many confirmed ones would scroll those away."""
    spare = 0
    if judged and judged[0].is_of_a_document:
        judged = sorted(judged, key=lambda each: each.rank)
        confirmed = sum(each.standing == "supported" for each in judged)
        spare = confirmed if confirmed > _MOST_CONFIRMED else 0
    yield from (lead + _claim(each, images) for each in judged[: len(judged) - spare])
    if spare:
        yield f"{lead}confirmed: {spare:,}, which --json and --html list"


def _claim(judged: labels.Judged, images: int) -> str:
    claim = judged.claim
    # A key is the model's text, and may hold a line break or a terminal's escapes.
    path = _quoted(labels.path(claim))[1:-1]
    said = f"field {path} =" if claim.path else f"claim {path}".strip()
    said += f" {_quoted(claim.text)}: {judged.word}"
    if judged.why:
        said += f" ({judged.why})"
    if claim.seen:
        said += f", {judged.prints} {_quoted(claim.seen)}"
    is_placed = claim.boxes and (judged.is_of_a_document or not judged.why)
    return f"{said}, {_where(claim, images)}" if is_placed else said


def _where(each: CheckedClaim | Finding, images: int) -> str:
    places = ", ".join(str(list(box)) for box in each.boxes[:_MOST_BOXES])
    if len(each.boxes) > _MOST_BOXES:
        places += f" and {len(each.boxes) - _MOST_BOXES:,} more"
    place = labels.place(each.image, each.page, images > 1)
    return f"at {places} of {place}" if place else f"at {places}"


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…")
