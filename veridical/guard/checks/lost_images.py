"""An image that the app meant to send and lost on the way, and how much the question needed it."""

import re
from dataclasses import dataclass
from typing import Literal

from veridical.guard.exchange import Conversation
from veridical.reasoning.gate.lost import Trace, find_trace, may_hold_sure_trace
from veridical.reasoning.gate.need import POSSIBLE, Need, image_need
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.stems import content

Place = Literal["question", "result", "field"]

_PLACES: dict[Place, str] = {"question": "the user's message", "result": "a tool result"}
_ARTICLE_STEMS = 25


@dataclass(frozen=True)
class LostImage:
    place: Place
    is_sure: bool
    """Little but a lost image would leave such a trace."""
    rest: str
    """The text that held the trace, without it."""
    message: str

    def need(self, question: Question) -> Need:
        """`question` holds no trace."""
        need = image_need(question)
        if self.place != "question":
            return self._pointing(need) if self.is_sure else need
        stems = content(question.text)
        if need.probability < POSSIBLE and len(stems) > 1:
            return Need(POSSIBLE)  # Only an answer that speaks of the picture is a mirage.
        return self._pointing(need)

    def _pointing(self, need: Need) -> Need:
        """An agent's screenshot, or an article's "[Image: ...]", may not matter to the answer."""
        matters = self.place != "result" and len(content(self.rest)) < _ARTICLE_STEMS
        least = 1 if matters else POSSIBLE
        attached = max(need.attached, self.is_sure)
        return Need(max(need.probability, least), True, attached, need.is_plain)


def find_lost_image(conversation: Conversation) -> LostImage | None:
    """The surest sign of one in the newest turn."""
    if field := conversation.ignored_field:
        message = (
            f"The image is in the field {field}, which this API ignores, so the model "
            "never got it. Put it where this API takes images."
        )
        return LostImage("field", True, conversation.question, message)
    texts: list[tuple[Place, str]] = [("question", conversation.question)]
    texts += [("result", text) for text in reversed(conversation.results)]
    attached, lost = len(conversation.attachments), None
    for place, text in texts:
        if lost and not may_hold_sure_trace(text):
            continue
        trace = find_trace(text)
        if trace and not _may_have_come(trace, attached) and (trace.is_sure or not lost):
            lost = LostImage(place, trace.is_sure, trace.rest, _message(place, trace))
            if lost.is_sure:
                break
    return lost


def _may_have_come(trace: Trace, attached: int) -> bool:
    """A name, or a marker such as "[Image #1]", may stand for an image that is attached."""
    if not attached or not trace.shown:
        return False
    number = re.fullmatch(r"\D*?(\d+)[\]>|]+", trace.shown)
    return not (trace.is_sure and number and int(number[1]) > attached)


def _message(place: Place, trace: Trace) -> str:
    shown = f" ({quoted(trace.shown)})" if trace.shown else ""
    return (
        f"The model got no pixels: {_PLACES[place]} holds {trace.what}{shown} as text. "
        "Send the image as an image part of the message."
    )
