"""The words in which a report is shown, so that no doubt and no silence looks like a proof."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from veridical.guard.report import CheckedClaim, Finding, Report
from veridical.reasoning.languages.words import pattern, words_in, words_of
from veridical.reasoning.solver.decision import Status
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import LIST_MARK, Span, blank
from veridical.reasoning.text.fields import Leaf, Node

Standing = Status | Literal["doubted"]
GRAVEST_FIRST: tuple[Standing, ...] = ("contradicted", "doubted", "unknown", "supported")

REASONS = {
    "not_read": "its wording couldn't be put into a claim",
    "unknown_thing": "the detector doesn't know that thing",
    "unchecked_detail": "it says more than can be checked",
    "unclear": "what was seen leaves it open",
    "no_detector": "there is no detector",
    "degraded_image": "the photo is too poor to tell",
    "not_found": "it isn't among the text that was surely read",
    "unbound": "the value couldn't be tied to one surely read label",
    "elsewhere": "it is printed, but at no place that fits its key",
    "misread": "the page seems to print something near it, and a second look didn't settle which",
    "not_copied": "it needn't come from the page",
    "other_sign": "the page prints it with the other sign",
    "other_form": "the page prints it in another form, or with something that changes it",
    "given": "the request itself holds it",
    "too_long": "it is past a reading limit",
}
_NOT_OF_THE_PAGE = ("not_copied", "given")
_OF_A_DOCUMENT = {"supported": "confirmed", "contradicted": "refuted"}
_LEAST_LINES = 5
_LEAST_LINE_SHAPE = 2.5
_PASSAGE = re.compile(r"[^\W_](?:.*[^\W_])?")
_SAYS_NOTHING = re.compile(rf"(?i)```\w*|\b(?:in|on|of) (?:the|this|your) {pattern('images')}")


class Judged(NamedTuple):
    claim: CheckedClaim
    standing: Standing
    is_of_a_document: bool

    @property
    def word(self) -> str:
        return word(self.standing, self.is_of_a_document)

    @property
    def prints(self) -> str:
        """The words before `seen`, which is only a reading unless it refutes."""
        is_firm = self.standing in ("contradicted", "supported")
        return "the page prints" if is_firm else "the guard read"

    @property
    def rank(self) -> tuple[int, bool]:
        """Lowest for what a person should look at first."""
        return GRAVEST_FIRST.index(self.standing), self.claim.reason in _NOT_OF_THE_PAGE

    @property
    def why(self) -> str:
        """Of an unknown claim. A code that this release doesn't know is shown as it is."""
        return REASONS.get(self.claim.reason or "", self.claim.reason or "")


class Part(NamedTuple):
    standing: Standing | Literal["omitted"]
    number: int
    word: str


class Count(NamedTuple):
    title: str
    parts: list[Part]


class Proof(NamedTuple):
    name: Literal["proved", "not proved", "proof not recorded"]
    why: str


def label(finding: Finding) -> str:
    return f"{finding.kind} (doubt)" if finding.strength == "doubt" else finding.kind


def word(standing: Standing, is_of_a_document: bool) -> str:
    return _OF_A_DOCUMENT.get(standing, standing) if is_of_a_document else standing


def is_omission(finding: Finding) -> bool:
    return finding.span is not None and finding.span[0] == finding.span[1] and bool(finding.boxes)


def is_document(report: Report) -> bool:
    """It is about fields or lines of print, which a person compares with the page."""
    every = [*report.claims, *(report.final_claims or ())]
    if any(c.path is not None or c.tool_call is not None or c.page or c.seen for c in every):
        return True
    if any(finding.page or is_omission(finding) for finding in report.findings):
        return True
    # Only their shape tells a picture's transcribed lines and cells from things.
    boxes = (claim.boxes[0] for claim in every if claim.boxes)
    return sum(x2 - x1 >= _LEAST_LINE_SHAPE * (y2 - y1) for x1, y1, x2, y2 in boxes) >= _LEAST_LINES


def claims(report: Report) -> list[Judged]:
    """Of the original answer. One that nothing more than a doubt contradicts is "doubted"."""
    size, document = len(report.original_answer or ""), is_document(report)
    placed = [(f.strength == "doubt", f.tool_call, f.span) for f in report.findings if not f.choice]
    in_text = [(is_doubt, span) for is_doubt, call, span in placed if span and call is None]
    doubted = _covered((span for is_doubt, span in in_text if is_doubt), size)
    faulted = _covered((span for is_doubt, span in in_text if not is_doubt), size)
    places = set(placed)

    def standing(claim: CheckedClaim) -> Standing:
        span, call = claim.span, claim.tool_call
        if call is None:
            is_doubt = any(doubted[slice(*span)]) and not any(faulted[slice(*span)])
        else:
            is_doubt = (True, call, span) in places and (False, call, span) not in places
        return "doubted" if claim.status == "contradicted" and is_doubt else claim.status

    return [Judged(claim, standing(claim), document) for claim in report.claims]


def final_claims(report: Report) -> list[Judged]:
    document = is_document(report)
    return [Judged(claim, claim.status, document) for claim in report.final_claims or ()]


def tally(judged: Sequence[Judged]) -> str:
    """Such as "1 unknown, 2,000 supported"."""
    counts = Counter(each.word for each in sorted(judged, key=lambda each: each.rank))
    return ", ".join(f"{number:,} {said}" for said, number in counts.items())


def count(report: Report) -> Count | None:
    """What opens a document's case. It is of the corrected answer, if there is one."""
    is_corrected = report.final_claims is not None
    judged = final_claims(report) if is_corrected else claims(report)
    if not (judged and judged[0].is_of_a_document):
        return None
    noun = "field" if all(each.claim.path is not None for each in judged) else "claim"
    title = several(len(judged), noun) + " of the corrected answer" * is_corrected
    found = Counter(each.standing for each in judged)
    order: tuple[Standing, ...] = ("supported", "contradicted", "doubted", "unknown")
    parts = [
        Part(each, found[each], word(each, True))
        for each in order
        if found[each] or each != "doubted"
    ]
    skipped = sum(is_omission(f) and not f.choice for f in report.findings)
    if skipped and not is_corrected:
        parts.append(Part("omitted", skipped, "omission" + "s" * (skipped > 1)))
    return Count(title, parts)


def several(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def place(image: int | None, page: int | None, has_several: bool) -> str:
    """Such as "page 2", "image 1" or "page 2 of file 3". Empty for a lone picture."""
    if image is None or not has_several:
        return f"page {page}" if page else ""
    return f"page {page} of file {image + 1}" if page else f"image {image + 1}"


def path(each: CheckedClaim | Finding) -> str:
    """Such as "/total", or "/total in tool call 1". Empty for words of the answer's prose."""
    call = "" if each.tool_call is None else f"in tool call {each.tool_call + 1}"
    return " ".join(filter(None, (each.path, call)))


def records_proof(report: Report) -> bool:
    """False for one that was stored before reports had `proved`."""
    return "proved" in report.model_fields_set


def proof(report: Report) -> Proof:
    """Of the answer that the caller gets."""
    is_corrected = report.verdict == "corrected"
    answer = "the corrected answer" if is_corrected else "the answer"
    if not records_proof(report):
        return Proof("proof not recorded", "The release that stored this report didn't test that.")
    if report.proved:
        return Proof("proved", f"The image supports all that {answer} says of it.")
    if report.verdict in ("rejected", "flagged"):
        is_withheld = report.verdict == "rejected"
        return Proof(
            "not proved", "The answer is withheld." if is_withheld else "A finding stands."
        )
    delivered = final_claims(report) if is_corrected else claims(report)
    if any(each.standing != "supported" for each in delivered):
        lack = f"not every claim is {word('supported', is_document(report))} ({tally(delivered)})"
    elif report.unchecked:
        lack = "a part went unchecked"
    elif not delivered:
        lack = "there is no supported claim either"
    elif unread(report):
        lack = "the supported claims don't account for all of the answer"
    else:
        lack = "the evidence is too weak, or fits the answer too loosely, for a proof"
    found = "The answer was corrected" if is_corrected else "No fault was found"
    return Proof("not proved", f"{found}, but {lack}.")


def unread(report: Report) -> list[str]:
    """The passages of the delivered answer that lie between its claims, unless it is proved."""
    delivered = report.claims if report.final_claims is None else report.final_claims
    if report.proved or report.verdict == "rejected" or not delivered:
        return []
    answer, idle = Answer(report.answer or ""), words_of("en", "framing", "images")
    spans = (claim.span for claim in delivered if claim.tool_call is None)
    claimed = _covered(spans, len(answer.final))
    prose = blank(_SAYS_NOTHING, blank(LIST_MARK, answer.prose))
    between = _PASSAGE.findall("".join("\n" if claimed[at] else c for at, c in enumerate(prose)))
    passages = [each for each in between if not idle.issuperset(words_in(each))]
    passages += [
        f"{key}: {leaf.text}" if key else leaf.text
        for document in answer.documents
        for key, leaf in _values("", document.tree)
        if leaf.text.strip() not in ("", "null") and not any(claimed[slice(*leaf.span)])
    ]
    return [" ".join(each.split()) for each in passages]


def _values(key: str, node: Node) -> Iterator[tuple[str, Leaf]]:
    if isinstance(node, Leaf):
        yield key, node
    else:
        for name, member in node.members:
            yield from _values(name or key, member)


def _covered(spans: Iterable[Span], size: int) -> bytearray:
    """A byte for each of the first `size` characters, set where a span holds it."""
    marks = bytearray(size)
    for start, end in spans:
        inside = slice(max(start, 0), max(min(end, size), 0))
        marks[inside] = b"\1" * len(marks[inside])
    return marks
