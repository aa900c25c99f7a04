"""The one place where what the checks found, and the settings, decide what follows."""

from collections.abc import Sequence
from dataclasses import dataclass

from veridical.guard.checks.result import Assessment
from veridical.guard.report import Finding, Unchecked, Verdict
from veridical.guard.settings import Settings
from veridical.reasoning.languages.words import FILES
from veridical.reasoning.text.quoting import quoted

FAILURE_CODES = frozenset({"check_failed", "timeout", "busy"})
_UNREAD = frozenset(
    {"opaque_image", "several_images", "unknown_language", "nothing_read", "too_long"}
)
_SEVERITY: list[Verdict] = ["pass", "unchecked", "flagged", "rejected"]


@dataclass(frozen=True)
class Policy:
    """Its methods take an assessment for each of a reply's choices."""

    settings: Settings
    can_requery: bool
    """Whether the request allows it."""

    @property
    def acts(self) -> bool:
        """Whether it may hold a stream, make calls of its own and withhold an answer."""
        return self.settings.mode == "enforce"

    def calls_left(self, made: int) -> int:
        return self.settings.max_extra_calls - made

    def may_ask_again(self, assessments: Sequence[Assessment]) -> bool:
        first, *others = assessments
        return self.can_requery and not (others or first.is_hopeless)

    def wants_evidence(self, first: Assessment) -> bool:
        """Only once the image is known to be there: asked blind, models make evidence up."""
        return self.settings.evidence == "ask" and bool(first.reading) and not first.faults

    def verdict(self, assessments: Sequence[Assessment]) -> Verdict:
        """For answers as they stand, with no further call: the worst one's verdict."""
        return max((self._verdict(one, self.acts) for one in assessments), key=_SEVERITY.index)

    def if_enforced(self, assessments: Sequence[Assessment]) -> str:
        """The verdict that `enforce` would give, or "asked again"."""
        first = assessments[0]
        has_remedy = first.distractor or any(fault.has_remedy for fault in first.faults)
        if has_remedy and self.calls_left(0) and self.may_ask_again(assessments):
            return "asked again"
        return max((self._verdict(one, True) for one in assessments), key=_SEVERITY.index)

    def is_proved(self, assessments: Sequence[Assessment]) -> bool:
        return all(
            one.reading
            and one.reading.is_proved
            and one.reading.answer.stop == "done"
            and not (one.faults or one.unchecked)
            for one in assessments
        )

    def findings(self, assessment: Assessment) -> list[Finding]:
        found = [fault.finding for fault in assessment.faults]
        if self.settings.strictness != "strict":
            return found
        reading = assessment.reading
        if reading and (main := reading.main) and main.decision.status == "unknown" and not found:
            said = quoted(reading.answer.source(main.tool_call)[slice(*main.span)])
            message = f"The answer says {said}, which couldn't be confirmed."
            found.append(
                Finding(
                    kind="unsupported_claim",
                    strength="doubt",
                    message=message,
                    span=main.span,
                    path=main.path,
                    tool_call=main.tool_call,
                )
            )
        return found + [
            Finding(kind="rule_violation", strength="doubt", message=undecided.message)
            for undecided in assessment.undecided
        ]

    def refusal(self, assessments: Sequence[Assessment], language: str) -> str:
        """It gives the weightiest of the reasons. The report's own words are in English."""
        reason = next(reason for one in assessments for reason in self._objections(one))
        if language == "en":
            return f"Veridical withheld the answer. {reason.message}"
        said, kind = FILES[language]["refusals"], getattr(reason, "kind", "unchecked")
        return f"{said['withheld']} {said.get(kind, said['rule_violation'])}"

    def _objections(self, assessment: Assessment) -> list[Finding | Unchecked]:
        """What keeps an answer from the caller."""
        is_strict = self.settings.strictness == "strict"
        codes = _UNREAD if is_strict else frozenset()
        if self.settings.on_error == "closed":
            codes |= FAILURE_CODES
        return [
            *(fault.finding for fault in assessment.faults if fault.is_main and fault.is_sure),
            *(self.findings(assessment) if is_strict else ()),
            *(item for item in assessment.unchecked if item.code in codes),
        ]

    def _verdict(self, assessment: Assessment, acts: bool) -> Verdict:
        if acts and self._objections(assessment):
            return "rejected"
        if self.findings(assessment):
            return "flagged"
        return "unchecked" if assessment.unchecked else "pass"
