"""Whether the image that the request held reached the model."""

from veridical.guard.checks.base import Attempt, Check, Steps
from veridical.guard.checks.result import Assessment, blind
from veridical.guard.report import Finding, Unchecked
from veridical.guard.routes.arrival import reason_to_test
from veridical.guard.routes.probes import Arrival

_DROPPED = (
    "The request held the image, but test images show that the model doesn't get it. A gateway "
    "drops images, or the model is text-only. Run `veridical doctor` on this upstream."
)
_ROUTE_UNTESTED = Unchecked(
    code="route_untested",
    message="The image may not have reached the model, and no test of the route settled it.",
)


class Delivery(Check):
    _arrival: Arrival = "arrives"

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        conversation, images = self._request.conversation, self._request.images
        if attempt.is_first and attempt.calls is not None and self._arrival == "arrives":
            sent = [conversation.attachments[at] for at in images]
            if reason := reason_to_test(conversation, sent, attempt.answer, attempt.prompt_tokens):
                self._arrival = yield reason
        if self._arrival == "lost":
            return blind(
                Finding(kind="dropped_image", strength="sure", message=_DROPPED, image=images[0])
            )
        return Assessment(unchecked=() if self._arrival == "arrives" else (_ROUTE_UNTESTED,))
