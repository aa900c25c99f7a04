"""Whether words or a number are among the lines that OCR read."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from veridical.perception.scene import Scene, TextLine
from veridical.reasoning.languages.scripts import UNSPACED
from veridical.reasoning.languages.words import WORD, has
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.text.language import is_in
from veridical.reasoning.text.numbers import CENTS, values_in
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.statements.forms import Printed, Text

_NEAR_MATCH = 70
_SHOWN_LINES = 3


def look_up(atom: Text | Printed, scene: Scene, language: str) -> Decision:
    """A near match may be OCR's mistake, and settles nothing. `language` is the answer's."""
    return _words(atom.words, scene, language) if isinstance(atom, Text) else _number(atom, scene)


def _reading(is_present: bool, lines: Sequence[TextLine]) -> Decision:
    """`lines` hold it, or stand in its place. Words that aren't found may be a translation."""
    lines = lines[:_SHOWN_LINES]
    words = "the image reads " + ", ".join(quoted(line.text) for line in lines)
    is_firm = is_present and all(line.is_firm for line in lines)
    fact = Fact(words, tuple(line.box for line in lines), is_firm, is_absence=not is_present)
    return Decision("supported" if is_present else "contradicted", (fact,))


def is_stem_and_leaf(text: str) -> bool:
    """Such a plot prints no value whole."""
    return has(text, "stems") and has(text, "leaves")


def is_copied(working: str, scene: Scene) -> bool:
    """Whether a line of the picture has the same digits, and an equals sign."""
    digits = _digits(working)
    return any("=" in line.text and digits in _digits(line.text) for line in scene.lines)


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _squeeze(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def found(words: str, scene: Scene) -> Decision:
    """Supported if they were surely read, as whole words. Never contradicted."""
    parts, sure = WORD.findall(words.casefold()), [line for line in scene.lines if line.sure]
    edge = rf"[^\W_{UNSPACED}]"
    whole_words = rf"(?<!{edge})" + r"[\W_]*".join(parts) + rf"(?!{edge})"
    if not (parts and re.search(whole_words, " ".join(line.text for line in sure).casefold())):
        return UNKNOWN
    return _reading(True, [line for line in sure if any(p in line.text.casefold() for p in parts)])


def _words(words: str, scene: Scene, language: str) -> Decision:
    wanted, parts = _squeeze(words), WORD.findall(words.casefold())
    if (decision := found(words, scene)) is not UNKNOWN or not wanted:
        return decision
    page = _squeeze("".join(line.text for line in scene.lines))
    # Words in another script than the page's are a translation, or beyond our OCR.
    if not scene.text_complete or not (wanted.isascii() and page.isascii()):
        return UNKNOWN
    # Lines may come in another order than the quotation's, so each word is sought by itself.
    near = sum(len(part) for part in parts if fuzz.partial_ratio(part, page) >= _NEAR_MATCH)
    if near * 2 >= len(wanted) or not is_in(language, " ".join(each.text for each in scene.lines)):
        return UNKNOWN
    return _reading(False, _nearest(wanted, scene.lines))


def _number(atom: Printed, scene: Scene) -> Decision:
    if places := [line for line in scene.lines if atom.value in values_in(line.text)]:
        sure = tuple(line for line in places if line.sure)
        return _reading(True, sure) if sure else UNKNOWN
    digits = _squeeze(str(atom.value))
    doubtful = (_squeeze(line.text) for line in scene.lines if not line.sure)
    if any(Levenshtein.distance(digits, text) <= 1 or digits in text for text in doubtful):
        return UNKNOWN
    page = " ; ".join(line.text for line in scene.lines)
    if atom.value / CENTS in values_in(page) or is_stem_and_leaf(page):
        return UNKNOWN
    numbered = [line for line in scene.lines if values_in(line.text)]
    is_absent = scene.text_complete and numbered
    return _reading(False, _nearest(digits, numbered)) if is_absent else UNKNOWN


def _nearest(wanted: str, lines: Sequence[TextLine]) -> list[TextLine]:
    return sorted(lines, key=lambda line: -fuzz.ratio(wanted, _squeeze(line.text)))
