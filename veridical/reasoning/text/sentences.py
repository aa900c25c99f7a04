"""Cuts text into sentences, and those into tokens and clauses. Each remembers its place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from veridical.reasoning.languages.words import FUNCTION_WORDS, NUMBER_WORDS, pattern
from veridical.reasoning.text.asides import LIST_MARK, Span, blank, without_code
from veridical.reasoning.text.numbers import PLAIN_NUMERAL, readings

QUOTE = "<quote>"

_QUOTATION = r""""[^"\n]{1,300}"|“[^”\n]{1,300}”|(?<!\w)['‘][^'’\n]{1,80}['’](?!\w)"""
_STOP = re.compile(rf'(?P<quote>{_QUOTATION})|\n|(?<![.!?])[.!?]++(?=[\s*_"”)]|$)')
_SHORTENED = re.compile(rf"(?i)(?:\b[a-z]\.[a-z]|{pattern('abbreviations')})$")
_NEXT_WORD = re.compile(r"[ \t]{1,9}(\w{1,12})")
_SHORT_NAME = re.compile(r"\S\s+[A-Z][a-z]{1,3}$")
_MARKUP = re.compile(r"```(?i:json)|~~[^~\n]{1,200}~~|[*`]|(?<!\w)_+|(?<!_)_++(?!\w)")
_TOKEN = re.compile(
    rf"""
      (?P<quote> {_QUOTATION} )
    | (?P<number> {PLAIN_NUMERAL} ) (?![^\W_]|[-:/.,]\d|-[^\W\d])
    | [^\W_]+ (?:(?:[-'’]|(?<=\d)[:/.,](?=\d))[^\W_]+)*
    | [,;:()%=—–] | (?<=[^\s|])[ \t]*\|(?=[ \t]*[^\s|]) | \s-\s
    """,
    re.VERBOSE,
)
_BREAK = re.compile(rf"[,;](?!\d)|\)|{pattern('breaks')}", re.IGNORECASE)
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_ENDINGS = {"n't": "not", "'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
_TAKE_IS = ("there", "it", "that", "here", "what", "he", "she", "who")


@dataclass(frozen=True)
class Token:
    word: str
    """In lower case. A whole quotation is one token, whose word is `QUOTE`."""
    text: str
    span: Span
    value: Decimal | None = None

    @property
    def is_mark(self) -> bool:
        return self.word != QUOTE and not self.word[0].isalnum()

    @property
    def whole_number(self) -> int | None:
        return int(self.value) if self.value is not None and "." not in self.word else None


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

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        tokens = []
        for match in _TOKEN.finditer(self.text):
            raw, (start, end) = match[0], self.place(match.span())
            if match["quote"]:
                tokens.append(Token(QUOTE, raw[1:-1], (start + 1, end - 1)))
            elif match["number"] and (values := readings(raw)):
                tokens.append(Token(raw, raw, (start, end), values[0]))
            else:
                for word in in_full(raw.strip().lower().replace("’", "'")):
                    value = Decimal(NUMBER_WORDS[word]) if word in NUMBER_WORDS else None
                    tokens.append(Token(word, raw, (start, end), value))
        return tuple(tokens)


def words_of(tokens: Iterable[Token]) -> list[str]:
    return [token.word for token in tokens]


def line_of(tokens: Iterable[Token]) -> str:
    return " ".join(words_of(tokens))


def span_of(tokens: Sequence[Token]) -> Span:
    return tokens[0].span[0], tokens[-1].span[1]


def sentences(text: str, offset: int = 0) -> list[Sentence]:
    """Code, struck words, and the numbers and bullets of a list, are no part of any."""
    text = blank(_MARKUP, blank(LIST_MARK, without_code(text)))
    return [
        Sentence(text[start:end].rstrip(".!? \t\r"), offset + start, text[end - 1] == "?")
        for start, end in sentence_spans(text)
    ]


def sentence_spans(text: str) -> Iterator[Span]:
    """Each with its full stop. One that holds no word is left out."""
    start = 0
    for stop in _STOP.finditer(text + "\n"):
        if stop[0] == "\n" or _is_an_end(text, start, stop):
            if re.search(r"[^\W_]", part := text[start : stop.end()]):
                yield start + len(part) - len(part.lstrip()), start + len(part.rstrip())
            start = stop.end()


def _is_an_end(text: str, start: int, stop: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, stop.end())
    if stop["quote"]:
        return bool(stop[0][-2] == "." and following and following[1][0].isupper())
    if stop[0] != "." or not following:
        return True
    before, after = text[max(start, stop.start() - 12) : stop.start()], following[1]
    if _SHORTENED.search(before):  # "In the U.S. There is", but "the U.S. Senate".
        return after.istitle() and after.lower() in FUNCTION_WORDS
    return not (after.islower() and _SHORT_NAME.search(before))  # "In Jan. and Feb."


def clauses(text: str, whole: Sequence[Span]) -> list[Span]:
    """No cut falls inside one of the `whole` spans."""
    cuts = [
        match.start() + (match[0] in ",;)")
        for match in _BREAK.finditer(text)
        if not any(start <= match.start() < end for start, end in whole)
    ]
    return list(zip([0, *cuts], [*cuts, len(text)], strict=True))


def in_full(word: str) -> list[str]:
    if word in _IRREGULAR:
        return _IRREGULAR[word].split()
    for ending, full in _ENDINGS.items():
        if word.endswith(ending) and word != ending:
            return [word.removesuffix(ending), full]
    return [word[:-2], "is"] if word.endswith("'s") and word[:-2] in _TAKE_IS else [word]
