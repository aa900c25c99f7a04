"""Splits text into sentences of tokens that remember their place."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from veridical.reasoning.languages.words import NUMBER_WORDS
from veridical.reasoning.text.asides import CODE_BUT_JSON, THINKING, blank
from veridical.reasoning.text.statements.forms import Span

QUOTE = "<quote>"
NUMERAL = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"

_TOKEN = re.compile(
    rf"""
      (?P<quote> "[^"\n]{{1,300}}" | “[^”\n]{{1,300}}” | (?<!\w)['‘][^'’\n]{{1,80}}['’](?!\w) )
    | (?P<number> {NUMERAL} ) (?![^\W_]|[-:/.,]\d|-[^\W\d])
    | (?P<word> [^\W_]+ (?:(?:[-'’]|(?<=\d)[:/.,](?=\d))[^\W_]+)* )
    | (?P<stop> (?<![.!?])[.!?]+(?=[\s*_"”)]|$) | \n )
    | (?P<mark> [,;:()%=—–] | (?<=[^\s|])[ \t]*\|(?=[ \t]*[^\s|]) | \s-\s )
    """,
    re.VERBOSE,
)
# Code, a model's private thinking, and the numbers of a list say nothing about the image.
_ASIDE = re.compile(rf"{CODE_BUT_JSON}|{THINKING}|^[ \t]*\d\d?[.)][ \t]+(?=\S)", re.MULTILINE)
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_ENDINGS = {"n't": "not", "'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
_TAKE_IS = ("there", "it", "that", "here", "what", "he", "she", "who")
_MAX_DIGITS = 30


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
    tokens: tuple[Token, ...]
    is_question: bool


def words_of(tokens: Iterable[Token]) -> list[str]:
    return [token.word for token in tokens]


def line_of(tokens: Iterable[Token]) -> str:
    return " ".join(words_of(tokens))


def span_of(tokens: Sequence[Token]) -> Span:
    return tokens[0].span[0], tokens[-1].span[1]


def sentences(text: str) -> list[Sentence]:
    found = []
    tokens: list[Token] = []
    for match in _TOKEN.finditer(blank(_ASIDE, text) + "\n"):
        raw, (start, end) = match[0], match.span()
        if match["stop"]:
            if tokens:
                found.append(Sentence(tuple(tokens), "?" in raw))
            tokens = []
        elif match["quote"]:
            tokens.append(Token(QUOTE, raw[1:-1], (start + 1, end - 1)))
        elif match["number"] and len(raw) <= _MAX_DIGITS:
            tokens.append(Token(raw, raw, (start, end), Decimal(raw.replace(",", ""))))
        else:
            for word in _expand(raw.strip().lower().replace("’", "'")):
                value = Decimal(NUMBER_WORDS[word]) if word in NUMBER_WORDS else None
                tokens.append(Token(word, raw, (start, end), value))
    return found


def _expand(word: str) -> list[str]:
    if word in _IRREGULAR:
        return _IRREGULAR[word].split()
    for ending, full in _ENDINGS.items():
        if word.endswith(ending) and word != ending:
            return [word.removesuffix(ending), full]
    return [word[:-2], "is"] if word.endswith("'s") and word[:-2] in _TAKE_IS else [word]
