"""Looks for a label on a page."""

from rapidfuzz import fuzz

from veridical.reasoning.languages.words import words, words_in
from veridical.reasoning.layout.naming import Names, key_of
from veridical.reasoning.layout.page import Page
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.text.quoting import quoted

_NEAR = 75
_LEAST_LINES = 4


def check_presence(page: Page, label: str, is_writing: bool) -> Decision:
    key = key_of(label)
    if not key:
        return UNKNOWN
    # Within a longer line, such as a footnote, it needn't be one of the figure's labels.
    texts = [(piece.text, piece.line) for piece in page.pieces]
    for text, line in texts + [(line.text, line) for line in page.lines]:
        if line.sure and key_of(text) == key:
            fact = Fact(f"the image reads {quoted(line.text)}", (line.box,), is_bound=True)
            return Decision("supported", (fact,))
    if not (is_writing and key.isascii() and _is_legible(page)) or Names([label]).find(page.text):
        return UNKNOWN
    if key.isdigit() and page.scene.plot:  # An axis names only some of its years.
        return UNKNOWN
    whole = "".join(words_in(page.text))
    parts = [word for word in words_in(label) if word not in words("plain")] or words_in(label)
    if all(_is_near(part, page, whole) for part in parts):
        return UNKNOWN
    if key_of("".join(part[0] for part in parts)) in {key_of(piece.text) for piece in page.labels}:
        return UNKNOWN
    nearest = max(page.lines, key=lambda line: fuzz.ratio(key, key_of(line.text)))
    said = f"no text reads {quoted(label)} (the nearest is {quoted(nearest.text)})"
    return Decision("contradicted", (Fact(said, (nearest.box,)),))


def _is_near(word: str, page: Page, whole: str) -> bool:
    """It may be misread, or cut short as "Sept" or "Rep" is."""
    if fuzz.partial_ratio(word, whole) >= _NEAR + 5:
        return True
    return any(
        fuzz.ratio(word, other) >= _NEAR or (len(other) > 2 and word.startswith(other))
        for other in page.words - words("plain")
    )


def _is_legible(page: Page) -> bool:
    is_unread = any(
        (not line.sure and len(line.text) > 3) or 20 < abs(line.tilt) < 70
        for line in page.lines
        if len(line.text) > 2
    )
    is_foreign = sum(not letter.isascii() for letter in page.text) > 0.2 * len(page.text)
    return len(page.lines) >= _LEAST_LINES and not (is_unread or is_foreign or page.scene.is_photo)
