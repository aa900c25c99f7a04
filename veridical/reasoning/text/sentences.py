"""Cuts text into sentences and clauses. Each remembers its place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from veridical.reasoning.languages.names import months
from veridical.reasoning.languages.words import ends, pattern, words_of
from veridical.reasoning.text.asides import LIST_MARK, Span, blank, without_code

QUOTATION = (
    r""""[^"\n]{1,300}"|“[^”\n]{1,300}”|(?<!\w)['‘][^'’\n]{1,80}['’](?!\w)"""
    r"|„[^“”\n]{1,300}[“”]|«[^»\n]{1,300}»|「[^」\n]{1,300}」"
)
_STOP = re.compile(
    rf'(?P<quote>{QUOTATION})|\n|[。！？]++|(?<![.!?])[.!?]++(?=[\s*_"”)]|$)'
    r"(?=(?:[ \t]{1,9}(?P<next>\w{1,12}))?)"
)
_MARKUP = re.compile(r"```(?i:json)|~~[^~\n]{1,200}~~|[*`]|(?<!\w)_+|(?<!_)_++(?!\w)")
_BREAK = re.compile(rf"[,;](?!\d)|\)|{pattern('breaks')}", re.IGNORECASE)


@dataclass(frozen=True)
class Sentence:
    text: str
    """Without its full stop, and with spaces for the marks of emphasis."""
    start: int = 0
    is_question: bool = False

    def place(self, span: Span) -> Span:
        """A span of `text`, as a span of the whole."""
        return self.start + span[0], self.start + span[1]

    @property
    def span(self) -> Span:
        return self.place((0, len(self.text)))

    @property
    def is_table_row(self) -> bool:
        return self.text.count("|") >= 2

    def after(self, at: int) -> "Sentence":
        rest = self.text[at:].lstrip()
        return Sentence(rest, self.span[1] - len(rest), self.is_question)


def without_markup(text: str) -> str:
    """With spaces for code, struck words, emphasis, and the numbers and bullets of a list."""
    return blank(_MARKUP, blank(LIST_MARK, without_code(text)))


def sentences(text: str, offset: int = 0) -> list[Sentence]:
    text = without_markup(text)
    return [
        Sentence(text[start:end].rstrip(".!?。！？ \t\r"), offset + start, text[end - 1] in "?？")
        for start, end in sentence_spans(text)
    ]


def sentence_spans(text: str) -> Iterator[Span]:
    """Each with its full stop. One that holds no word is left out."""
    start = 0
    for stop in _STOP.finditer(text + "\n"):
        if _is_an_end(text, start, stop):
            if any(map(str.isalnum, part := text[start : stop.end()])):
                yield start + len(part) - len(part.lstrip()), start + len(part.rstrip())
            start = stop.end()


def _is_an_end(text: str, start: int, stop: re.Match[str]) -> bool:
    if stop["quote"]:
        after = text[stop.end() : stop.end() + 2]
        return stop[0][-2] == "." and after[:1] == " " and after[1:].isupper()
    if stop[0] != "." or not (after := stop["next"]):
        return True
    *earlier, last = text[max(start, stop.start() - 12) : stop.start()].split() or [""]
    is_initials = last[-2:-1] == "." and last.replace(".", "").isalpha()
    if is_initials or ends(last, "abbreviations"):  # "In the U.S. There is", "the U.S. Senate".
        return after.istitle() and after.lower() in words_of("en", "function")
    if last.isdecimal():  # "am 5. März"
        return len(last) > 2 or after.lower() not in months("de")
    return not (after.islower() and earlier and last.istitle() and len(last) <= 4)  # "Jan. and"


def clauses(text: str, whole: Sequence[Span]) -> list[Span]:
    """No cut falls inside one of the `whole` spans."""
    cuts = [
        match.start() + (match[0] in ",;)")
        for match in _BREAK.finditer(text)
        if not any(start <= match.start() < end for start, end in whole)
    ]
    return list(zip([0, *cuts], [*cuts, len(text)], strict=True))
