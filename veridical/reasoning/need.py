"""Whether a question needs an image that the conversation doesn't hold."""

import re
from enum import IntEnum

_PICTURE = r"(?:image|picture|photo|photograph|pic|screenshot|scan|x-ray)s?"
_ATTACHED = re.compile(
    rf"\b(?:the|this|these|my) (?:attached|uploaded|enclosed) {_PICTURE}\b"
    rf"|\b{_PICTURE} (?:that )?i(?:'ve| have| just)* (?:attached|uploaded)\b"
)
_POINTED_AT = re.compile(rf"\b(?:(?:this|these) |in the )(?:(?!docker)\w+ )?{_PICTURE}\b")
_MAX_PLAIN_WORDS = 40


class Need(IntEnum):
    NO = 0
    LIKELY = 1
    """Forward the question, and judge the answer."""
    PLAIN = 2
    """It speaks of its attachment, so there is no use in asking the model."""


def image_need(question: str) -> Need:
    text = " ".join(question.lower().split())
    if len(text.split()) > _MAX_PLAIN_WORDS:  # It may hold a description of the image.
        return Need.NO
    if _ATTACHED.search(text):
        return Need.PLAIN
    return Need.LIKELY if _POINTED_AT.search(text) else Need.NO
