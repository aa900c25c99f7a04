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
    "too_long": "it is past a reading limit",
}
_PASSAGE = re.compile(r"[^\W_](?:.*[^\W_])?")
_SAYS_NOTHING = re.compile(rf"(?i)```\w*|\b(?:in|on|of) (?:the|this|your) {pattern('images')}")


class Judged(NamedTuple):
    claim: CheckedClaim
    standing: Standing

    @property
    def why(self) -> str:
        """Of an unknown claim. A code that this release doesn't know is shown as it is."""
        return REASONS.get(self.claim.reason or "", self.claim.reason or "")


class Proof(NamedTuple):
    name: Literal["proved", "not proved", "proof not recorded"]
    why: str


def label(finding: Finding) -> str:
    return f"{finding.kind} (doubt)" if finding.strength == "doubt" else finding.kind


def claims(report: Report) -> list[Judged]:
    """Of the original answer. One that nothing more than a doubt contradicts is "doubted"."""
    size = len(report.original_answer or "")
    placed = [(f.strength, f.span) for f in report.findings if f.span and not f.choice]
    doubted = _covered((span for strength, span in placed if strength == "doubt"), size)
    faulted = _covered((span for strength, span in placed if strength != "doubt"), size)

    def standing(claim: CheckedClaim) -> Standing:
        is_doubt = any(doubted[slice(*claim.span)]) and not any(faulted[slice(*claim.span)])
        return "doubted" if claim.status == "contradicted" and is_doubt else claim.status

    return [Judged(claim, standing(claim)) for claim in report.claims]


def final_claims(report: Report) -> list[Judged]:
    return [Judged(claim, claim.status) for claim in report.final_claims or ()]


def tally(judged: Sequence[Judged]) -> str:
    """Such as "1 unknown, 2,000 supported"."""
    counts = Counter(each.standing for each in judged)
    return ", ".join(f"{counts[name]:,} {name}" for name in GRAVEST_FIRST if counts[name])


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
        lack = f"not every claim is supported ({tally(delivered)})"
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
    claimed = _covered((claim.span for claim in delivered), len(answer.final))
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
