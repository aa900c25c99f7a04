"""Whether an answer speaks of an image that the request never held."""

from collections.abc import Sequence

from veridical.guard.checks.base import Attempt, Check, Steps
from veridical.guard.checks.result import Assessment, blind
from veridical.guard.report import Finding
from veridical.reasoning.text.answer import Answer


class Presence(Check):
    @property
    def applies(self) -> bool:
        return bool(self._request.absence) and not self._request.images

    def concerns(self, answers: Sequence[Answer]) -> bool:
        absence = self._request.absence
        return bool(absence and (absence.is_possible or any(map(absence.concerns, answers))))

    def before_asking(self) -> Finding | None:
        absence, attachments = self._request.absence, self._request.conversation.attachments
        return absence.before_asking() if absence and not attachments else None

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        yield None
        absence = self._request.absence
        if not (absence and absence.concerns(attempt.answer)):
            return Assessment()
        finding = None if attempt.is_dictated else absence.judge(attempt.answer)
        return blind(finding) if finding or absence.is_possible else Assessment()
