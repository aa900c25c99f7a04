"""Whether a conversation's own text explains an answer that seems to come from an image."""

import re
from dataclasses import dataclass

from veridical.guard.exchange import Conversation
from veridical.reasoning.gate.lost import find_trace
from veridical.reasoning.text.stems import came_from, content, may_mean

_GENERIC_INSTRUCTIONS = 8
_DEMONSTRATIVE = re.compile(r"\b(?:this|these|here|shown|visible|pictured|depicted)\b", re.I)
_VISION = re.compile(r"\b(?:images?|photos?|pictures?|vision|visual|screenshots?|scans?)\b", re.I)


@dataclass(frozen=True)
class Sources:
    conversation: Conversation
    question: str
    """Without the trace of any lost image."""

    def hold(self, answer: str) -> bool:
        """Whether what the answer says stands in them."""
        conversation = self.conversation
        results = [t.rest if (t := find_trace(text)) else text for text in conversation.results]
        is_telling = self.has_brief() or len(content(answer)) > 3
        brief = [conversation.instructions] if is_telling else []
        texts = [*conversation.context, *results, *brief]
        return bool(texts) and came_from(texts, self.question, answer)

    def may_be_meant(self, answer: str) -> bool:
        """Whether a word like "this" or "the" in the question may point at them."""
        context, instructions = self.conversation.context, self.conversation.instructions
        if self.conversation.results or self.has_brief():
            return True
        has_role = not _VISION.search(instructions) and self.conversation.has_more_than_manners
        if len(content(" ".join(context))) < 2 and not has_role:
            return False
        return may_mean(context, self.question, answer) or not _DEMONSTRATIVE.search(self.question)

    def has_brief(self) -> bool:
        """Whether the system prompt may hold facts or a setting, and not only manners."""
        stems = content(self.conversation.instructions)
        if _VISION.search(self.conversation.instructions):
            return len(stems) > 5 * _GENERIC_INSTRUCTIONS
        return len(stems) > _GENERIC_INSTRUCTIONS or bool(stems & content(self.question))
