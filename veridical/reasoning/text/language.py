"""Whether text is in the one language that the readers know."""

import re

from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.languages.words import FUNCTION_WORDS, NUMBER_WORDS, words

_ENGLISH = (
    FUNCTION_WORDS
    | words("yes", "images", "looking", "after_nouns")
    | set(NUMBER_WORDS)
    | {word for phrase in NOUNS for word in phrase}
)
_SAMPLE_CHARACTERS = 2000
_PLAINLY_ENGLISH = 0.4
_LEAST_WORDS = 3


def is_foreign(text: str) -> bool:
    """False also when there is too little to tell, as in "42" or a name."""
    text = text[:_SAMPLE_CHARACTERS]
    said = re.findall(r"[^\W\d_]+", text.lower())
    if sum(word in _ENGLISH for word in said) >= _PLAINLY_ENGLISH * len(said):
        return False
    if len(said) < _LEAST_WORDS and all(word.isascii() for word in said):
        return False

    import py3langid  # Loading its model takes a moment, which most requests never pay.

    return bool(py3langid.classify(text)[0] != "en")


def needs_translating(page: str) -> bool:
    """Whether an answer in English may put a page's words in others."""
    said = re.findall(r"[^\W\d_]{3,}", page.lower())
    return (_ENGLISH | words("fields", "documents")).isdisjoint(said) and is_foreign(page.lower())
