"""The reply, read once. Each part is read when a check first asks for it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Literal

from veridical.reasoning.languages.nouns import kind_of
from veridical.reasoning.languages.words import words, words_in
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Tagged
from veridical.reasoning.text import limits
from veridical.reasoning.text.amounts import CURRENCY_SIGNS
from veridical.reasoning.text.asides import CODE, THINKING, Span, blank, blanked, overlap
from veridical.reasoning.text.conclusion import SET_OFF, Conclusion, conclusion_of
from veridical.reasoning.text.evidence import Evidence, read_evidence
from veridical.reasoning.text.fields import Field, Json, Leaf, json_in
from veridical.reasoning.text.pairs.forms import Said
from veridical.reasoning.text.pairs.reading import read_comparisons
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import Sentence, sentences
from veridical.reasoning.text.stated import Stated, standing
from veridical.reasoning.text.statements.forms import Formula, Statement
from veridical.reasoning.text.statements.reading import read_statements
from veridical.reasoning.text.tables import Table, tables_in

Stop = Literal["done", "cut", "refused"]
"""Why a reply ended: by itself or with a tool call, at a limit, or by a filter or a refusal."""

_OPENS_WITH_JSON = re.compile(r"\s*(?:```\s*)?[\[{]|.{0,200}?```(?i:json)", re.DOTALL)
_BRIEF = 400
_OPENING_SENTENCES = 3
_ADMITS, _DECLINES = 0.7, 0.85
_MOST_ECHOES = 3


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str = ""
    """JSON, unless the reply was cut or the tool takes free text."""


@dataclass(frozen=True)
class Answer:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    """The trace, where the API gives it apart from the text."""
    cited: tuple[str, ...] = ()
    """What the model says that it rests on, when it was asked."""
    stop: Stop = "done"
    used_hosted_tools: bool = False
    """The vendor ran a tool for it, which may have shown the model an image."""
    question: Question = field(default=Question(), compare=False, repr=False)
    """What gives a bare "Yes" or "3" its meaning."""

    def source(self, tool_call: int | None) -> str:
        """What the span of a claim lies in."""
        return self.text if tool_call is None else self.tool_calls[tool_call].arguments

    @cached_property
    def final(self) -> str:
        """The text, with spaces where the model only thinks. All spans are spans of both."""
        text = self.text[: limits.MAX_CHARACTERS]
        return blank(THINKING, text) if "think" in text else text

    @cached_property
    def trace(self) -> str:
        inline = THINKING.findall(self.text[: limits.MAX_CHARACTERS])
        return "\n".join([*inline, self.reasoning[: limits.MAX_CHARACTERS]])

    @cached_property
    def json(self) -> list[Json]:
        return list(json_in(self.final))

    @cached_property
    def _documents(self) -> list[Json]:
        """The JSON that is set apart from any prose, and is no part of a program."""
        code = [
            match.span()
            for match in CODE.finditer(self.final)
            if match[1].lower() not in ("", "json")
        ]
        return [each for each in self.json if each.is_set_apart and not overlap(each.span, code)]

    @cached_property
    def documents(self) -> list[Json]:
        """Those that it doesn't take back."""
        return [each for each in self._documents if each.span[0] >= self._anew]

    @cached_property
    def _anew(self) -> int:
        """Where the last of what it takes back ends."""
        return max((end for _, end in self.taken_back), default=0)

    @cached_property
    def is_json(self) -> bool:
        """Its JSON is the answer, and any words are about that."""
        return bool(self.documents and _OPENS_WITH_JSON.match(self.final.lstrip()))

    @cached_property
    def tables(self) -> list[Table]:
        return tables_in(blanked(self.final, (each.span for each in self._documents)))

    @cached_property
    def prose(self) -> str:
        coded = (each for each in self.tables if not each.is_markdown)
        return blanked(
            self.final, [each.span for each in self._documents] + [t.span for t in coded]
        )

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return sentences(self.prose)

    @cached_property
    def _tags(self) -> dict[str, Tagged | None]:
        """By text. None for one past the limit."""
        return {}

    def _read(self, said: Iterable[Sentence]) -> Iterator[Stated]:
        question, tags = self.question, self._tags
        for each in said:
            if each.is_question or len(each.text) > limits.MAX_SENTENCE_CHARACTERS:
                continue
            if each.text not in tags:
                has_room = len(tags) < limits.MAX_SENTENCES
                tags[each.text] = (
                    question.reader.read(each.text, labels.ANSWER) if has_room else None
                )
            if tagged := tags[each.text]:
                yield Stated(each.text, each.start, tagged=tagged, asked_in=question.language)

    def in_turn(self) -> Iterator[Stated]:
        """Each sentence of the prose that is no question, read only when its turn comes."""
        rows = [each for each in self._sentences if each.is_table_row]
        is_tabled = len(rows) > 2  # Its cells are fields.
        return self._read(s for s in self._sentences if not (is_tabled and s.is_table_row))

    @property
    def questions(self) -> list[Stated]:
        """Those that it asks back."""
        asked = (Sentence(f"{s.text}?", s.start) for s in self._sentences if s.is_question)
        return list(self._read(asked))

    def within(self, leaf: Leaf) -> list[Stated]:
        """The sentences of a value in its JSON."""
        return standing(list(self._read(sentences(leaf.text, leaf.span[0]))))[0]

    @cached_property
    def _standing(self) -> tuple[list[Stated], list[Span]]:
        data = [
            *(each.span for each in self._documents),
            *(s.span for s in self._sentences if s.is_table_row),
        ]
        return standing(list(self.in_turn()), min(data)[0] if data else math.inf)

    @property
    def sentences(self) -> list[Stated]:
        """Those of the prose that state something, and aren't taken back."""
        return self._standing[0]

    @property
    def taken_back(self) -> list[Span]:
        return self._standing[1]

    @cached_property
    def language(self) -> str:
        """That of most of its words, or else the question's."""
        letters = Counter({self.question.language: 3})
        for each in self.sentences:
            letters[each.tagged.language] += sum(map(str.isalpha, each.text))
        return letters.most_common(1)[0][0]

    @property
    def is_foreign(self) -> bool:
        """Most of its prose is in a language that we don't read."""
        return self.language == "other" and any(each.is_foreign for each in self.sentences)

    @cached_property
    def calls(self) -> list[list[Json]]:
        """The JSON in each tool call's arguments."""
        texts = (call.arguments[: limits.MAX_CHARACTERS] for call in self.tool_calls)
        return [list(json_in(text)) for text in texts]

    @cached_property
    def slots(self) -> list[Field]:
        """Each leaf of its JSON and of its tool calls, and each cell: also the empty ones."""
        slots = [each for document in self.documents for each in document.fields()]
        if len(self.documents) > 1:  # Their lists are different ones.
            slots = [
                replace(each, table=each.table and f"{document.span}{each.table}")
                for document in self.documents
                for each in document.fields()
            ]
        slots += [cell for t in self.tables if t.span[0] >= self._anew for cell in t.cells]
        for at, documents in enumerate(self.calls):
            slots += [each for document in documents for each in document.fields(at)]
        return slots

    @cached_property
    def fields(self) -> list[Field]:
        """Those that hold a string or a number."""
        return [each for each in self.slots if each.is_value]

    @cached_property
    def json_fields(self) -> list[Field]:
        return [each for each in self.fields if each.path is not None]

    @cached_property
    def cells(self) -> list[Field]:
        return [each for each in self.fields if each.path is None]

    @cached_property
    def written(self) -> list[Field]:
        """The fields of its text, without those of its tool calls."""
        return [each for each in self.fields if each.tool_call is None]

    @cached_property
    def lone_value(self) -> Leaf | None:
        """The 3 of {"answer": 3}."""
        leaves = [leaf for document in self.documents for leaf in document.leaves]
        if len(leaves) <= _MOST_ECHOES:  # {"month": "March", "orders": 72}
            leaves = [leaf for leaf in leaves if not self.is_an_echo(leaf)] or leaves
        values = [leaf for leaf in leaves if leaf.is_string or leaf.text != "null"]
        if len(values) != 1:
            return None
        # Beside anything else, it may be a confidence or a source. Then its key must say.
        own = (each for each in self.written if each.span == values[0].span)
        key = {word for each in own for word in words_in(each.key)}
        is_named = key and key <= words("answer_keys") | {*words_in(self.question.stem)}
        is_last = "```json" in self.final.lower() or all(
            s.start < values[0].span[0] for s in self.sentences
        )
        return values[0] if (is_named and is_last) or not (leaves[1:] or self.sentences) else None

    def is_an_echo(self, leaf: Leaf) -> bool:
        """A name from the question, or a currency. Not the "yes" of "Answer yes or no"."""
        said, language = leaf.text.lower(), self.question.language
        named = [mark.text.lower() for mark in self.question.tagged.with_role("label", "thing")]
        kinds = (kind_of(each, language) for each in named)
        is_named = said in named or ((kind := kind_of(said, language)) and kind in kinds)
        return leaf.is_string and bool(is_named or said in words("currencies") | CURRENCY_SIGNS)

    @cached_property
    def replying(self) -> list[Stated]:
        """The sentences among which the conclusion is."""
        if leaf := self.lone_value:
            return self.within(leaf)
        if self.is_json or self.is_too_long:  # Its end may take all back.
            return []
        return [each for each in self.sentences if each.span[1] > self._anew]

    @cached_property
    def conclusion(self) -> Conclusion | None:
        options, named = self.question.options, self.written if self.question.options else []
        spans = [each.span for each in named if each.path and words_in(each.key)[-1:] == ["answer"]]
        spans += [
            match.span(match.lastindex or 0) for match in SET_OFF.finditer(self.final, self._anew)
        ][-1:]
        for span in spans if not self.is_too_long else ():
            if said := self.within(Leaf(self.final[slice(*span)], span, True)):
                return Conclusion(said[0], True, options)
        return conclusion_of(self.replying, options, self.question.task)

    @cached_property
    def statements(self) -> list[Statement[Formula]]:
        """What it says of things, of writing and of sums, in its order. At most one is main."""
        if self.conclusion and self.conclusion.choice:
            option, span = self.conclusion.choice
            meant = Answer(option, question=self.question.without_options()).statements
            return [Statement(s.formula, span, True) for s in meant if s.main or len(meant) == 1]
        return read_statements(self)

    @cached_property
    def comparisons(self) -> list[Statement[Said]]:
        """What it says of two images, in its order."""
        return read_comparisons(self) if len(self.text) <= limits.MAX_CHARACTERS else []

    @cached_property
    def evidence(self) -> Evidence:
        return read_evidence(self)

    @property
    def is_too_long(self) -> bool:
        return (
            len(self.text) > limits.MAX_CHARACTERS
            or any(len(each.text) > limits.MAX_SENTENCE_CHARACTERS for each in self._sentences)
            or len({s.text for s in self._sentences if not s.is_table_row}) > limits.MAX_SENTENCES
            or None in self._tags.values()
            or any(each.is_too_deep for each in chain(self._documents, *self.calls))
            or any(len(call.arguments) > limits.MAX_CHARACTERS for call in self.tool_calls)
        )

    @cached_property
    def _opening(self) -> list[Tagged]:
        """With its questions: "Could you attach the image?"."""
        said = self._sentences[:_OPENING_SENTENCES]
        texts = (each.text[:_BRIEF] + "?" * each.is_question for each in said)
        return [self.question.reader.read(text, labels.ANSWER) for text in texts]

    @property
    def has_no_image(self) -> bool:
        """It says that it got none."""
        return any(each.chance("admits") >= _ADMITS for each in self._opening)

    @property
    def declines(self) -> bool:
        said = " ".join(self.final.split())
        if self.json or len(said) > _BRIEF:
            return False
        return not said or any(
            each.chance("declines", "admits") >= _DECLINES for each in self._opening
        )
