"""Reads "Is there a label 'Wi-Fi'?", and looks for the label."""

import re

from rapidfuzz import fuzz

from veridical.reasoning.languages.words import WORD, has, words, words_in
from veridical.reasoning.layout.naming import Names, key_of
from veridical.reasoning.layout.page import Page
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.text.quoting import quoted

_QUOTED = re.compile(r"\"([^\"]{1,80})\"|“([^”]{1,80})”|(?<!\w)['‘]([^'’]{1,80})['’](?!\w)")
_NEAR = 75
_LEAST_LINES = 4


def sought(question: str) -> tuple[str, bool] | None:
    """The label, and whether it is plainly writing: "a search icon" may be there unwritten."""
    frame = words("plain", "asks_presence", "writing", "figures")
    if quote := _QUOTED.search(question):
        label, rest = quote[quote.lastindex or 0], _QUOTED.sub("", question, count=1)
    else:
        tokens = list(WORD.finditer(question))[1:]
        own = [t for t in tokens if t[0].lower() not in frame or t[0].istitle()]
        if not own:
            return None
        label = question[own[0].start() : own[-1].end()]
        rest = question[: own[0].start()] + question[own[-1].end() :]
        if len(words_in(label)) > 4:
            return None
    if not has(rest, "asks_presence", "writing") or not set(words_in(rest)) <= frame:
        return None
    is_name = label[0].isupper() and not has(label, "pictured")
    return label, bool(quote) or has(rest, "writing") or is_name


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
