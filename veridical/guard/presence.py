"""Whether an answer speaks of an image that the request never held."""

import re
from dataclasses import replace

from veridical.guard.exchange import Conversation
from veridical.guard.report import Finding
from veridical.reasoning import grounds
from veridical.reasoning.explain import quoted
from veridical.reasoning.heads import Encode
from veridical.reasoning.language import is_foreign
from veridical.reasoning.lost import Trace, find_trace
from veridical.reasoning.need import TECHNICAL, Need, image_need
from veridical.reasoning.stance import Stance, read_stance
from veridical.reasoning.vocabulary import words

# How likely the need must be: to reject an answer with particulars, and to look at one at all.
_LIKELY, _POSSIBLE = 0.5, 0.3
_ADMITS, _SEES, _SURELY_SEES = 0.4, 0.23, 0.9
_GENERIC_INSTRUCTIONS = 8
_DEMONSTRATIVE = re.compile(r"\b(?:this|these|here|shown|visible|pictured|depicted)\b", re.I)
_VISION = re.compile(r"\b(?:images?|photos?|pictures?|vision|visual|screenshots?|scans?)\b", re.I)
_MANNERS = grounds.content(" ".join(words("manners")))
_NEEDS = "The question needs an image, and the request holds none."


class Absence:
    """For a request whose newest turn has no image."""

    def __init__(self, conversation: Conversation, encode: Encode) -> None:
        self._conversation = conversation
        self._encode = encode
        self._trace, self._place = _lost(conversation)
        self._in_question = self._trace is not None and self._place == "the user's message"
        self._question = conversation.question
        if self._trace and self._in_question:
            self._question = self._trace.rest
        self._need = self._read_need()

    @property
    def is_possible(self) -> bool:
        return self._need.probability >= _POSSIBLE or self._trace is not None

    def before_asking(self) -> Finding | None:
        conversation = self._conversation
        is_alone = not (conversation.context or conversation.results or conversation.attachments)
        is_plain = self._need.is_plain and is_alone and not self._has_brief()
        return self._finding() if conversation.image_required or is_plain else None

    def judge(self, answer: str) -> Finding | None:
        if not self.is_possible:
            return None
        stance = read_stance(answer, self._encode)
        if stance.admits >= _ADMITS or not (stance.refers or stance.sees >= _SEES):
            return None
        return self._finding() if self._is_unfounded(answer, stance) else None

    def _read_need(self) -> Need:
        conversation, trace = self._conversation, self._trace
        if conversation.image_required and not conversation.attachments:
            return Need(1, points=True)
        if conversation.attachments and not trace:
            return Need()
        need = image_need(self._question, self._encode)
        if trace is None or not (self._in_question or trace.is_sure):
            return need
        if self._in_question and TECHNICAL.search(trace.rest.lower()):
            return need if need.points else Need()  # It is about the link or the marker itself.
        is_self_contained = not need.probability and len(grounds.content(trace.rest)) > 1
        if self._in_question and is_self_contained and not is_foreign(trace.rest):
            return Need(_POSSIBLE)  # Only an answer that speaks of the picture is a mirage.
        if trace.is_sure or not grounds.content(trace.rest):
            return replace(need, probability=max(need.probability, self._sure_trace()), points=True)
        # "Describe cat.jpg" needs an image just if "Describe this image" does.
        pointed = image_need(f"{trace.rest} this image", self._encode)
        return need if need.probability >= pointed.probability else replace(pointed, points=False)

    def _sure_trace(self) -> float:
        """An agent's screenshot, or an article's "[Image: ...]", may not matter to the answer."""
        is_all = self._trace is not None and len(grounds.content(self._trace.rest)) < 25
        return (
            1 if is_all and (self._in_question or self._conversation.ignored_field) else _POSSIBLE
        )

    def _is_unfounded(self, answer: str, stance: Stance) -> bool:
        conversation, need = self._conversation, self._need
        if conversation.image_required:
            return True
        if need.probability < (_POSSIBLE if stance.refers and not need.points else _LIKELY):
            # A tool's screenshot was lost, and the answer says what is in it.
            is_lost = self._trace is not None and not self._in_question
            is_seen = stance.refers or (need.points and stance.sees > _SURELY_SEES)
            return is_lost and is_seen and not self._is_sourced(answer)
        if self._is_sourced(answer):
            return False
        if need.points or stance.refers:
            return True
        # From here on, the only sign is a word like "this" or "the", which text may explain.
        if conversation.results or self._has_brief():
            return False
        has_role = not _VISION.search(conversation.instructions) and bool(
            grounds.content(conversation.instructions) - _MANNERS
        )
        if len(grounds.content(" ".join(conversation.context))) < 2 and not has_role:
            return True
        means = grounds.may_mean(conversation.context, self._question, answer)
        return not means and bool(_DEMONSTRATIVE.search(self._question))

    def _is_sourced(self, answer: str) -> bool:
        conversation = self._conversation
        results = [t.rest if (t := find_trace(text)) else text for text in conversation.results]
        is_telling = self._has_brief() or len(grounds.content(answer)) > 3
        brief = [conversation.instructions] if is_telling else []
        texts = [*conversation.context, *results, *brief]
        return bool(texts) and grounds.came_from(texts, self._question, answer)

    def _has_brief(self) -> bool:
        """Whether the system prompt may hold facts or a setting, and not only manners."""
        text = self._conversation.instructions
        size = len(grounds.content(text))
        if _VISION.search(text):
            return size > 5 * _GENERIC_INSTRUCTIONS
        shares_words = grounds.content(text) & grounds.content(self._question)
        return size > _GENERIC_INSTRUCTIONS or bool(shares_words)

    def _finding(self) -> Finding:
        message = f"{_NEEDS} Attach the image and ask again."
        if field := self._conversation.ignored_field:
            message = (
                f"The image is in the field {field}, which this API ignores, so the model "
                "never got it. Put it where this API takes images."
            )
        elif trace := self._trace:
            shown = f" ({quoted(trace.shown)})" if trace.shown else ""
            message = (
                f"The model got no pixels: {self._place} holds {trace.what}{shown} as text. "
                "Send the image as an image part of the message."
            )
        return Finding(kind="missing_image", message=message)


def _lost(conversation: Conversation) -> tuple[Trace | None, str]:
    """The surest trace of an image in the newest turn, and where it is."""
    if conversation.ignored_field:
        return Trace("", "", True, conversation.question), ""
    places = [("the user's message", conversation.question)]
    places += [("a tool result", text) for text in reversed(conversation.results)]
    found = [(trace, place) for place, text in places if (trace := find_trace(text))]
    if conversation.attachments:  # A marker or a name may then stand for an image that did come.
        found = [
            (trace, place)
            for trace, place in found
            if trace.is_sure and _number(trace) > len(conversation.attachments)
        ]
    return max(found, key=lambda pair: pair[0].is_sure, default=(None, ""))


def _number(trace: Trace) -> float:
    if not trace.shown:
        return float("inf")
    digits = re.fullmatch(r"\D*?(\d+)[\]>|]+", trace.shown)
    return int(digits[1]) if digits else 0
