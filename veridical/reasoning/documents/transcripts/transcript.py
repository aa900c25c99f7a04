"""An answer as words and passages, less its markup. All spans are the answer's own."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from veridical.reasoning.languages.scripts import UNSPACED
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span, blank
from veridical.reasoning.text.fields import Field, unescaped
from veridical.reasoning.text.sentences import sentence_spans

_FILL = "\u00ad"
"""Keeps the rest in its place where an escape is undone."""
_RAISED = "⁰¹²³⁴-⁹₀-₉"
WORD = re.compile(
    rf"\d+|[{_RAISED}]+|[{UNSPACED}]|(?:[^\W\d_{_RAISED}{UNSPACED}]|[{_FILL}\u0300-\u036f])+"
)
_ESCAPE = re.compile(r"(?:\\u[\da-fA-F]{4})++|\\.")
_ENTITY = re.compile(r"&#?\w{2,8};")
_BREAKS = re.compile(r"</(?:tr|p|h\d|li|div|title|caption)>|<br ?/?>|<nl>", re.IGNORECASE)
_CELLS = re.compile(r"</t[dh]>|<[fe]cel>", re.IGNORECASE)
_MARKUP = re.compile(
    r"\A\s*(?:```\w*\n)?---\r?\n(?:[\w -]{1,40}:.*\n){1,20}---|```\w*|<\|det\|>[^<]{0,400}"
    r"|<!--.{0,400}?-->|</?[a-zA-Z|][\w|/-]*(?:\s+[\w-]+=[^<>]{0,300}| ?/)?>"
    r"|(?<=\])\([^\s()]{0,300}\)|\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]+\})?|\\[a-zA-Z]+"
)
_FORMULA = re.compile(
    r"\\\((?:(?!\\[()]).){1,500}\\\)|\\\[(?:(?!\\[\[\]]).){1,2000}\\\]|\$\$[^$]{1,2000}\$\$"
    r"|\$(?!\s)[^$\n]{1,300}(?<![\s|>])\$(?!\d)|<math\b(?:(?!</?math).){0,2000}"
    r"|\\begin\{(?:equation|align|gather)(?:(?!\\(?:begin|end)\{(?:equation|align|gather)).){0,2000}",
    re.DOTALL,
)
_ASIDE = re.compile(
    r"\[[^\[\]]{1,600}\]|<(img|figure|sup|watermark|signature)>(?:(?!</?\1>).){0,2000}"
    r"|```mermaid[^`]{0,4000}|^[ \t>]*\d{1,3}[.)](?= )|\^\{?\w{1,3}\}?",
    re.DOTALL | re.MULTILINE,
)
_LINE = re.compile(r"[^\n]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MOST_FIELD_WORDS = 30

Sort = Literal["text", "formula", "aside"]


@dataclass(frozen=True, eq=False)
class Part:
    """The answer's text, or a string in its JSON."""

    text: str
    """With spaces for its markup."""
    start: int = 0
    field: Field | None = None


@dataclass(frozen=True, eq=False)
class Passage:
    """A sentence, a line, or a row of a table."""

    part: Part
    place: Span
    """In the part."""
    line: Span
    words: range

    @property
    def span(self) -> Span:
        return self.part.start + self.place[0], self.part.start + self.place[1]

    @cached_property
    def text(self) -> str:
        return " ".join(self.part.text[slice(*self.place)].replace(_FILL, "").split())

    @cached_property
    def is_row(self) -> bool:
        return self.part.text.count("|", *self.place) >= 2

    @cached_property
    def is_heading(self) -> bool:
        """Or a lead-in."""
        is_bold = self.text.startswith("**") and self.text.endswith("**")
        return is_bold or self.text.startswith("#") or self.text.rstrip("* ").endswith((":", "："))


@dataclass(frozen=True, slots=True)
class Word:
    """A run of letters or of digits. In a script without spaces, a letter."""

    letters: str
    place: Span
    passage: Passage
    sort: Sort
    """Only text is held against the page. An aside, such as "[illegible]", needn't be printed."""


class Transcript:
    def __init__(self, answer: Answer) -> None:
        self.words: list[Word] = []
        self.passages: list[Passage] = []
        strings = [each for each in answer.json_fields if each.is_string]
        if not answer.is_json:
            self._add(answer.final, 0, None)
            strings = [each for each in strings if each.tool_call is not None]
        for field in strings:
            raw = answer.source(field.tool_call)[slice(*field.span)]
            self._add(_ESCAPE.sub(lambda m: _padded(unescaped(m[0]), m), raw), field.span[0], field)
        sizes = Counter(word.passage.part for word in self.words).items()
        self.sizes = Counter({p: size for p, size in sizes if not p.field or _is_long(p.field)})
        """Of each part that may be a transcript, in words. The others only account for print."""

    def _add(self, raw: str, start: int, field: Field | None) -> None:
        sorts: list[Sort] = ["text"] * len(raw)
        patterns: dict[Sort, re.Pattern[str]] = {"aside": _ASIDE, "formula": _FORMULA}
        for sort, pattern in patterns.items():
            for match in pattern.finditer(raw):
                sorts[slice(*match.span())] = [sort] * len(match[0])
        text = _BREAKS.sub(lambda match: "\n".ljust(len(match[0])), raw)
        text = blank(_MARKUP, _CELLS.sub(lambda match: "|".ljust(len(match[0])), text))
        text = _ENTITY.sub(lambda match: _padded(html.unescape(match[0]), match), text)
        part = Part(text, start, field)
        for place, line in _places(text):
            own = (word for word in WORD.finditer(text, *place) if not _is_a_tick(word))
            found = [(folded(word[0]), word.span()) for word in own]
            if found := [each for each in found if each[0]]:
                first = len(self.words)
                passage = Passage(part, place, line, range(first, first + len(found)))
                self.passages.append(passage)
                self.words += [Word(said, at, passage, sorts[at[0]]) for said, at in found]


def _is_a_tick(word: re.Match[str]) -> bool:
    return word.string[word.start() - 1 : word.end() + 1].lower() in ("[x]", "(x)")


def _is_long(field: Field) -> bool:
    """A shorter one is checked as a value, by its key."""
    return len(field.text.split()) + len(_UNSPACED.findall(field.text)) // 2 > _MOST_FIELD_WORDS


def _padded(text: str, escape: re.Match[str]) -> str:
    """The filling goes first, so that a backslash stays beside its command."""
    return text.rjust(len(escape[0]), _FILL if text.isalpha() else " ")


def _places(text: str) -> Iterator[tuple[Span, Span]]:
    """Of each passage and its line."""
    for line in _LINE.finditer(text):
        said = line[0]
        whole = [(len(said) - len(said.lstrip()), len(said.rstrip()))]
        for start, end in whole if said.count("|") >= 2 else sentence_spans(said):
            yield (line.start() + start, line.start() + end), line.span()
