"""Says that nothing in a tool call's arguments was held to the image."""

from veridical.guard.checks.base import Attempt, Check, Steps
from veridical.guard.checks.result import Assessment
from veridical.guard.report import Unchecked

_UNREAD = Unchecked(
    code="tool_call", message="No argument of a tool call could be held to the image."
)


class ToolCalls(Check):
    @property
    def applies(self) -> bool:
        return self._request.may_need_image

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        yield from ()
        read = {claim.tool_call for claim in attempt.earlier.claims}
        is_unread = not read.issuperset(range(len(attempt.answer.tool_calls)))
        return Assessment(unchecked=(_UNREAD,) if is_unread else ())
