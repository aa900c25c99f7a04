"""Says that a tool call's arguments weren't read."""

from veridical.guard.checks.base import Attempt, Check, Steps
from veridical.guard.checks.result import Assessment
from veridical.guard.report import Unchecked

_UNREAD = Unchecked(code="tool_call", message="A tool call's arguments aren't checked.")


class ToolCalls(Check):
    @property
    def applies(self) -> bool:
        return self._request.may_need_image

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        yield from ()
        return Assessment(unchecked=(_UNREAD,) if attempt.answer.tool_calls else ())
