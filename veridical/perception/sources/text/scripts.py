"""Whether a line may be in a script that OCR lacks, such as Cyrillic, Arabic, Korean or Thai.

OCR never says so. It passes over the glyphs, wavers, or reads their Latin twins with full
confidence: "PECTOPAH" for a Russian restaurant.
"""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np

_CYRILLIC_TWINS = re.compile(r"[abcehkmoptxy]+", re.IGNORECASE)
_GREEK_TWINS = re.compile(r"[ABEHIKMNOPTXYZ]+|[A-Za-z]*[\u0370-\u03ff]\w*")
_ROMAN_NUMERAL = re.compile(r"[CIMX]+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_ENGLISH = frozenset(
    re.sub("#.*", "", files(__package__).joinpath("twins.txt").read_text("utf-8")).split()
)
_CLEAR_LETTER = 0.85
_WORDS_OF_A_LATIN_PAGE = 5
# In line heights. On English pages the ink beyond reach stays under 0.15.
_GLYPH_REACH, _MOST_SKIPPED, _LEAST_STROKE = 0.55, 0.3, 0.12


class Reading(NamedTuple):
    text: str
    score: float
    weakest: float
    """The score of its least certain letter."""
    skips_ink: bool
    centres: tuple[float, ...] = ()
    """Of each character, as shares of the line's length."""


def skips_ink(crop: np.ndarray, centres: Sequence[float]) -> bool:
    """Whether a BGR line has glyphs away from all that were read. `centres` are in line heights."""
    height, width = crop.shape[:2]
    _, ink = cv2.threshold(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), 0, 1, cv2.THRESH_OTSU)
    ink = 1 - ink if ink.mean() > 0.5 else ink
    # Rules and rows of dots are thin, or lie outside the middle.
    is_stroke = ink[height // 4 : height - height // 4].sum(axis=0) >= _LEAST_STROKE * height
    distances = np.abs(np.arange(width)[:, None] / height - np.array(centres))
    is_far = distances.min(axis=1, initial=np.inf) > _GLYPH_REACH
    return bool((is_stroke & is_far).sum() > _MOST_SKIPPED * height)


def may_be_foreign(page: Sequence[Reading]) -> list[bool]:
    """For each line. The less Latin there is around it, the less it takes."""
    latin = sum(len(_latin_words(line.text)) for line in page if line.weakest >= _CLEAR_LETTER)
    is_latin = latin >= _WORDS_OF_A_LATIN_PAGE
    return [
        line.skips_ink
        or _has_twins(line.text, is_latin)
        or (not is_latin and line.weakest < _CLEAR_LETTER)
        for line in page
    ]


def _has_twins(text: str, is_on_latin_page: bool) -> bool:
    least_letters = 4 if is_on_latin_page else 3
    twins = [word for word in _WORD.findall(text) if _is_twin(word)]
    if is_on_latin_page:  # Small Cyrillic letters are mostly read as capitals: "MocKBa".
        twins = [word for word in twins if not word[1:].islower()]
    if _latin_words(text):  # Beside them, it is mostly a name or an abbreviation.
        return any(len(word) > least_letters and _CYRILLIC_TWINS.fullmatch(word) for word in twins)
    return any(len(word) >= least_letters for word in twins)


def _latin_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if not _is_twin(word)]


def _is_twin(word: str) -> bool:
    if word.lower() in _ENGLISH or _ROMAN_NUMERAL.fullmatch(word):
        return False
    return bool(_CYRILLIC_TWINS.fullmatch(word) or _GREEK_TWINS.fullmatch(word))
