"""Whether a turn with no image needed one, and whether its answer makes one up."""

import re

from veridical.guard.checks.lost_images import find_lost_image
from veridical.guard.checks.result import CannotCheck
from veridical.guard.exchange import Conversation
from veridical.guard.report import Finding
from veridical.reasoning.gate.heads import Encode
from veridical.reasoning.gate.lost import find_trace
from veridical.reasoning.gate.need import LIKELY, POSSIBLE, Need, image_need
from veridical.reasoning.gate.stance import Stance, read_stance
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.stems import came_from, content, may_mean

_SEES, _SURELY_SEES = 0.23, 0.9
_GENERIC_INSTRUCTIONS = 8
_DEMONSTRATIVE = re.compile(r"\b(?:this|these|here|shown|visible|pictured|depicted)\b", re.I)
_VISION = re.compile(r"\b(?:images?|photos?|pictures?|vision|visual|screenshots?|scans?)\b", re.I)
_NEEDS = "The question needs an image, and the request holds none. Attach the image and ask again."


class Absence:
    """For a request whose newest turn has no image."""

    def __init__(self, conversation: Conversation, encode: Encode) -> None:
        self._conversation, self._encode = conversation, encode
        self._lost = lost = find_lost_image(conversation)
        question = lost.rest if lost and lost.place == "question" else conversation.question
        self._question = question  # Without the trace of any lost image.
        if conversation.image_required and not conversation.attachments:
            self._need = Need(1, points=True)
        elif lost:
            self._need = lost.need(question, encode)
        else:
            self._need = Need() if conversation.attachments else image_need(question, encode)

    @property
    def is_possible(self) -> bool:
        return self._need.probability >= POSSIBLE or self._lost is not None

    def before_asking(self) -> Finding | None:
        conversation = self._conversation
        is_alone = not (conversation.context or conversation.results or conversation.attachments)
        is_plain = self._need.is_plain and is_alone and not self._has_brief()
        is_plain = is_plain and not conversation.has_tools
        return self._finding() if conversation.image_required or is_plain else None

    def judge(self, whole: Answer) -> Finding | None:
        if not self.is_possible:
            return None
        stance = read_stance(answer := whole.final.strip(), self._encode)
        if not (stance.claims_to_see(_SEES) and self._is_unfounded(answer, stance)):
            return None
        if whole.used_hosted_tools:
            message = "A hosted tool ran, and may have shown the model an image."
            raise CannotCheck("opaque_image", message)
        return self._finding()

    def _is_unfounded(self, answer: str, stance: Stance) -> bool:
        need = self._need
        if self._conversation.image_required:
            return True
        if need.probability < (POSSIBLE if stance.refers and not need.points else LIKELY):
            # A tool's screenshot was lost, and the answer says what is in it.
            is_lost = self._lost is not None and self._lost.place != "question"
            is_seen = stance.refers or (need.points and stance.sees > _SURELY_SEES)
            return is_lost and is_seen and not self._is_in_the_text(answer)
        if self._is_in_the_text(answer):
            return False
        return need.points or stance.refers or not self._may_mean_the_text(answer)

    def _is_in_the_text(self, answer: str) -> bool:
        """Whether what the answer says stands in the conversation's own text."""
        conversation = self._conversation
        results = [t.rest if (t := find_trace(text)) else text for text in conversation.results]
        is_telling = self._has_brief() or len(content(answer)) > 3
        brief = [conversation.instructions] if is_telling else []
        texts = [*conversation.context, *results, *brief]
        return bool(texts) and came_from(texts, self._question, answer)

    def _may_mean_the_text(self, answer: str) -> bool:
        """Whether a word like "this" or "the" in the question may point at that text."""
        talk, question = self._conversation, self._question
        if talk.results or self._has_brief():
            return True
        has_role = not _VISION.search(talk.instructions) and talk.has_more_than_manners
        if len(content(" ".join(talk.context))) < 2 and not has_role:
            return False
        return may_mean(talk.context, question, answer) or not _DEMONSTRATIVE.search(question)

    def _has_brief(self) -> bool:
        """Whether the system prompt may hold facts or a setting, and not only manners."""
        stems = content(self._conversation.instructions)
        if _VISION.search(self._conversation.instructions):
            return len(stems) > 5 * _GENERIC_INSTRUCTIONS
        return len(stems) > _GENERIC_INSTRUCTIONS or bool(stems & content(self._question))

    def _finding(self) -> Finding:
        message = self._lost.message if self._lost else _NEEDS
        return Finding(kind="missing_image", strength="sure", message=message)
