"""Whether the image bears out what an answer says, and how much of that could be read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from veridical.guard.checks.base import Attempt, Check, Steps, asking, read_through
from veridical.guard.checks.result import Assessment, CannotCheck, Fault, Pair, Reading
from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.perception.pdf import is_pdf
from veridical.perception.scene import Scene
from veridical.reasoning.claims import things
from veridical.reasoning.claims.case import Case
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.claims.coverage import is_all_proved
from veridical.reasoning.claims.verify import in_order, verify
from veridical.reasoning.documents.document import Document
from veridical.reasoning.gate.speaking import speaks_of_image
from veridical.reasoning.languages.words import FILES
from veridical.reasoning.looks import Compare, Look
from veridical.reasoning.text import limits
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.statements.forms import Unread
from veridical.reasoning.text.statements.settled import is_settled, is_surely_marked

_NO_DETECTOR = Unchecked(
    code="no_detector",
    message="Claims about objects weren't checked. "
    "Install the 'models' extra, or set 'models' to a folder.",
)
_NOTHING_READ = Unchecked(
    code="nothing_read",
    message="The answer speaks of the image, and no claim could be read from it.",
)
_TOO_LONG = Unchecked(
    code="too_long", message="A part of the answer or of the page is past a limit, and wasn't read."
)
_LANGUAGES = ", ".join(each["name"] for each in FILES.values())
_NO_SCENE = Scene(width=0, height=0)


class Claims(Check):
    def ahead(self) -> Iterator[Steps[object]]:
        request, question = self._request, self._request.conversation.asked
        if None in (files := [*map(request.data, request.images)]) or any(map(is_pdf, files)):
            return
        if (image := request.only_image) is not None:
            yield things.look_for(things.expected(question), image, request.needs)
        elif question.task in ("extract", "text") and not question.of_a_pair.needs_both:
            yield asking(Look(request.images[0], replace(request.needs, objects=False)))
        elif len(request.images) == 2:
            yield asking(Compare((request.images[0], request.images[1])))

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        request, answer = self._request, attempt.answer
        # The prompt's own example, sent back, is no dictation.
        is_an_echo = attempt.is_dictated and answer.fields and not attempt.earlier.is_blind
        if not (attempt.is_from_picture or is_an_echo):
            return Assessment(unchecked=() if attempt.earlier.is_blind else _passed_over(answer))
        yield from read_through(answer)
        is_one = len(request.images) == 1
        needs = request.needs if is_one else replace(request.needs, objects=False)
        is_read = is_one or _may_be_of_pages(answer, len(request.images))
        scene = (yield Look(request.images[0], needs)) if is_read else _NO_SCENE
        document = Document(request.images, needs, request.max_pages)
        case = Case(answer, request.images, needs, scene, document)
        if answer.question.is_foreign and not answer.fields:
            raise _in_another_language()
        found, late = list[Claim](), list[Unchecked]()
        try:
            yield from verify(case, found)
        except CannotCheck as error:  # The values that were copied stand each by itself.
            if not (found := [claim for claim in found if claim.is_copied]):
                raise
            late.append(error.unchecked)
        claims = in_order(case, found)
        if all(claim.meaning is None for claim in claims):
            if not answer.fields and answer.is_foreign:
                raise _in_another_language()
            if not (is_one or claims) and any(s.formula != Unread() for s in answer.statements):
                raise CannotCheck(
                    "several_images", "It isn't clear which image the claims are about."
                )
        listed = [claim for claim in claims if not claim.is_omission][: limits.MAX_CLAIMS]
        main = next((claim for claim in claims if claim.main), None)
        is_a_copy = sum(c.is_copied and c.decision.is_proof for c in claims) > 1
        reading = Reading(
            answer,
            tuple(_listed(c, case) for c in listed),
            main,
            not late and is_all_proved(case, claims),
            is_a_copy,
        )
        return Assessment(
            tuple(
                _fault(claim, case) for claim in claims if claim.decision.status == "contradicted"
            ),
            (*late, *self._unchecked(case, claims)),
            reading if is_one or claims else None,
        )

    def _unchecked(self, case: Case, claims: Sequence[Claim]) -> Iterator[Unchecked]:
        unknown = [claim for claim in claims if claim.decision.status == "unknown"]
        reasons = {claim.reason for claim in unknown}
        is_past = len(claims) > limits.MAX_CLAIMS or len(case.scene.lines) > limits.MAX_PAGE_LINES
        is_past |= case.document.is_too_long
        if is_past or case.answer.is_too_long or "too_long" in reasons:
            yield _TOO_LONG
        elif all(claim.meaning is None for claim in claims):
            printed = " ".join(line.text for line in case.scene.lines)
            if case.answer.final.strip() and speaks_of_image(case.answer, printed):
                yield _NOTHING_READ
        if any(claim.meaning is not None for claim in claims) and case.answer.is_foreign:
            yield _in_another_language().unchecked
        if "no_detector" in reasons:
            yield _NO_DETECTOR
        elif any(claim.main and claim.reason == "degraded_image" for claim in unknown):
            flaws = ", ".join(case.scene.quality.flaws)
            message = f"The photo is too poor ({flaws}) to tell what isn't in it."
            yield Unchecked(code="degraded_image", message=message)


def _may_be_of_pages(answer: Answer, images: int) -> bool:
    """Photos that are compared or described needn't be read."""
    question = answer.question
    is_compared = images == 2 and question.task != "extract" and question.of_a_pair.needs_both
    return bool(answer.fields or question.task in ("extract", "text", "value")) and not is_compared


def _passed_over(answer: Answer) -> tuple[Unchecked, ...]:
    """It may think past the limit, or say that it has no image and then what is in it."""
    if answer.is_too_long:
        return (_TOO_LONG,)
    goes_on = answer.has_no_image and any(each.formula != Unread() for each in answer.statements)
    return (_NOTHING_READ,) if goes_on else ()


def _in_another_language() -> CannotCheck:
    return CannotCheck("unknown_language", f"Claims are read in {_LANGUAGES} only.")


def _listed(claim: Claim, case: Case) -> CheckedClaim:
    return CheckedClaim(
        text=case.answer.source(claim.tool_call)[slice(*claim.span)],
        span=claim.span,
        status=claim.decision.status,
        reason=claim.reason if claim.decision.status == "unknown" else None,
        image=None if claim.needs_no_image else _image(claim, case),
        boxes=claim.decision.boxes,
        page=claim.page,
        seen=claim.seen,
        path=claim.path,
        tool_call=claim.tool_call,
    )


def _image(claim: Claim, case: Case) -> int:
    return case.images[-1] if claim.image is None else claim.image


def _fault(claim: Claim, case: Case) -> Fault:
    text, core = case.answer.source(claim.tool_call), claim.decision.core
    is_sure = claim.is_meant and all(fact.is_firm for fact in core)
    if is_sure and claim.main and claim.tool_call is None and not claim.needs_no_image:
        is_marked = len(case.images) > 1 or is_surely_marked(case.answer, claim.span)
        is_sure = is_marked and is_settled(case.answer, claim.span)
    said = f"The answer says {quoted(text[slice(*claim.span)])}, but"
    if claim.is_omission:
        said = "The answer leaves something out:"
    finding = Finding(
        kind="unsupported_claim",
        strength="sure" if is_sure else "doubt",
        message=f"{said} {claim.evidence}.",
        span=claim.span,
        image=_image(claim, case),
        boxes=claim.decision.boxes,
        page=claim.page,
        path=claim.path,
        tool_call=claim.tool_call,
    )
    hints = claim.hints or (claim.evidence,)
    is_a_pair = len(case.images) > 1 and claim.image is None
    return Fault(
        finding,
        claim.main or claim.is_copied,
        evidence=hints[0] if is_sure else "",
        subject="" if is_sure else claim.subject,
        may_go=any(fact.is_absence for fact in core),
        pair=Pair(case.images, claim.places, hints[-1]) if is_a_pair else None,
    )
