"""Chinese and Japanese put no spaces between words."""

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
"""Their letters, for a pattern's character class."""
LETTER = rf"[^\W\d{UNSPACED}]"
"""A pattern for a letter of any other script."""
_RANGES = list(zip(UNSPACED[::3], UNSPACED[2::3], strict=True))


def is_unspaced(text: str) -> bool:
    """Whether it holds such a letter."""
    return not text.isascii() and any(a <= letter <= b for letter in text for a, b in _RANGES)
