"""Says so where a later turn may be about an earlier image, and its answer wasn't held to that."""

from veridical.guard.checks.base import Attempt, Check, Steps, read_through
from veridical.guard.checks.result import Assessment
from veridical.guard.report import Unchecked
from veridical.reasoning.gate.need import LIKELY, image_need
from veridical.reasoning.gate.speaking import speaks_of_image

_UNREAD = Unchecked(
    code="nothing_read",
    message="The answer may speak of an earlier image, and no claim was read from it. "
    "Name the image in the question to have it checked.",
)


class FollowUps(Check):
    @property
    def applies(self) -> bool:
        request = self._request
        if not request.in_focus or request.may_need_image:
            return False
        return image_need(request.conversation.asked).probability >= LIKELY

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        yield from read_through(attempt.answer)
        speaks = attempt.is_from_picture and speaks_of_image(attempt.answer, "")
        return Assessment(unchecked=(_UNREAD,) if speaks else ())
