"""Whether an answer speaks of an image that the request never held."""

from veridical.guard.checks.base import Attempt, Check, Steps
from veridical.guard.checks.result import Assessment, blind
from veridical.guard.report import Finding


class Presence(Check):
    @property
    def applies(self) -> bool:
        return self._request.may_need_image and not self._request.images

    def before_asking(self) -> Finding | None:
        absence, attachments = self._request.absence, self._request.conversation.attachments
        return absence.before_asking() if absence and not attachments else None

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        yield None
        absence = self._request.absence
        return blind(absence.judge(attempt.answer) if absence and attempt.is_from_picture else None)
