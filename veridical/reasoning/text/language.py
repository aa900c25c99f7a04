"""The language of a page. OCR's scraps are too unlike sentences for the reader to tell it."""

from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.languages.words import words_in, words_of

_SAMPLE_CHARACTERS = 2000
_LEAST_WORDS = 3


def is_in(language: str, page: str) -> bool:
    """If not, an answer in that language may put the page's words in others."""
    page = page[:_SAMPLE_CHARACTERS].lower()
    said = [word for word in words_in(page) if word.isalpha() and word[2:]]
    if language == "en":
        is_known = any(w in NOUNS or w in words_of("en", "function", "documents") for w in said)
        if is_known or (len(said) < _LEAST_WORDS and page.isascii()):
            return True

    import py3langid  # Loading its model takes a moment, which most requests never pay.

    return bool(py3langid.classify(page)[0] == language)
