"""Which of a conversation's images the question is about."""

import re

from veridical.guard.exchange import Conversation
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Count, atoms

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_PICTURE = r"(?:image|picture|photo|screenshot)"
_BY_POSITION = re.compile(rf"\b({'|'.join(_ORDINALS)}|last) {_PICTURE}\b|\b{_PICTURE} #?([1-9])\b")
_LOOKS_BACK = re.compile(
    r"\b(?:previous|earlier|before|both|compare[ds]?|original|other one|first one|so far"
    rf"|(?:other|first|second|third|last) {_PICTURE}|{_PICTURE}s|{_PICTURE} #?\d)\b"
)


def in_focus(conversation: Conversation) -> list[int]:
    """Indexes of the attachments that may be meant. Only when there is one is it clear."""
    attachments = conversation.attachments
    if len(attachments) < 2:
        return list(range(len(attachments)))
    if len(attachments) == 2 and conversation.asked.of_a_pair.needs_both:
        return [0, 1]
    question = conversation.question.lower()
    newest = min(attachment.turn for attachment in attachments)
    latest = [at for at, attachment in enumerate(attachments) if attachment.turn == newest]
    if len(latest) < len(attachments):  # "The second image" may count from either turn.
        return list(range(len(attachments))) if _LOOKS_BACK.search(question) else latest
    named = {
        int(digit) - 1 if digit else len(latest) - 1 if word == "last" else _ORDINALS.index(word)
        for word, digit in _BY_POSITION.findall(question)
    }
    return [*named] if len(named) == 1 and max(named) < len(latest) else latest


def looks_again(question: Question) -> bool:
    """Whether a later turn's question is plainly about an earlier turn's image."""
    asked = [question.goal.counted, *(atoms(question.goal.if_yes) if question.goal.if_yes else [])]
    names_things = any(isinstance(atom, Count) and atom.kind.within for atom in asked)
    return question.names_image or names_things
