"""Whether a turn with no image needed one, and whether its answer makes one up."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from veridical.guard.checks.lost_images import find_lost_image
from veridical.guard.checks.result import CannotCheck
from veridical.guard.exchange import Conversation
from veridical.guard.report import Finding, Strength
from veridical.reasoning.gate.lost import find_trace
from veridical.reasoning.gate.mirage import Exchange
from veridical.reasoning.gate.need import POSSIBLE, Need, image_need, read_need
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.question import Question

_SURE, _DOUBT = 0.6, 0.0
"""In log odds."""
_GENERAL = 0.9
_NEEDS = "The question needs an image, and the request holds none. Attach the image and ask again."
_MAY_NEED = (
    "The answer reports particulars that the request doesn't hold. "
    "If an image was meant to go with it, that didn't arrive."
)


class Absence:
    """For a request whose newest turn has no image."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation, question = conversation, conversation.asked
        self._lost = lost = find_lost_image(conversation)
        if lost and lost.place == "question" and _is_talked_about(question):
            self._lost = lost = replace(lost, is_sure=False, rest=question.text)
        elif lost and lost.place == "question":
            question = replace(question, text=lost.rest)
        self._question = question  # Without the trace of any lost image.
        if conversation.image_required and not conversation.attachments:
            self._need = Need(1, points=True, attached=1)
        elif lost:
            self._need = lost.need(question)
        else:
            self._need = Need() if conversation.attachments else image_need(question)
        if conversation.image_required or self._need.is_plain:
            # A refusal needs it, and one that comes before asking is made on the event loop.
            _ = conversation.asked.sure_language

    @property
    def is_possible(self) -> bool:
        """By the request alone."""
        return self._need.probability >= POSSIBLE or self._lost is not None

    def concerns(self, answer: Answer) -> bool:
        """However general a question sounds, its answer may describe a picture."""
        is_alone = not self._conversation.attachments
        return self.is_possible or (is_alone and self.exchange(answer).may_be_a_mirage)

    def before_asking(self) -> Finding | None:
        talk = self._conversation
        is_alone = not (talk.context or talk.results or talk.attachments or talk.has_tools)
        is_plain = self._need.is_plain and is_alone and not talk.has_more_than_manners
        return self._finding("sure") if talk.image_required or is_plain else None

    def judge(self, answer: Answer) -> Finding | None:
        exchange = self.exchange(answer)
        if not exchange.text or answer.has_no_image:
            return None
        if (log_odds := exchange.log_odds(self.need)) < _DOUBT:
            return None
        if answer.used_hosted_tools:
            message = "A hosted tool ran, and may have shown the model an image."
            raise CannotCheck("opaque_image", message)
        return self._finding("sure" if log_odds >= _SURE else "doubt")

    def exchange(self, answer: Answer) -> Exchange:
        return Exchange(self._question, answer, self._before)

    @cached_property
    def _before(self) -> dict[str, Sequence[str]]:
        talk = self._conversation
        latest = [t.rest if (t := find_trace(text)) else text for text in talk.results[-2:]]
        return {
            "System": [talk.instructions] * talk.has_more_than_manners,
            "Earlier": talk.context,
            "Tool": [*talk.results[:-2], *latest],
        }

    @property
    def need(self) -> Need:
        """As the encoder reads it, even where the request's words gave no cause."""
        return self._need if self._need.probability else read_need(self._question)

    def _finding(self, strength: Strength) -> Finding:
        is_asked = strength == "sure" and self._need.probability >= POSSIBLE
        message = self._lost.message if self._lost else _NEEDS if is_asked else _MAY_NEED
        return Finding(kind="missing_image", strength=strength, message=message)


def _is_talked_about(question: Question) -> bool:
    """ "What does [Image #2] mean in my logs?" is about the marker itself."""
    return question.tagged.chance("none") >= _GENERAL and question.text.rstrip().endswith("?")
