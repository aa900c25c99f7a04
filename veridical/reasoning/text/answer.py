"""The reply, read once. Each part is read when a check first asks for it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from veridical.reasoning.gate.stance import says_it_has_no_image
from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.text import limits
from veridical.reasoning.text.asides import CODE, THINKING, blank, blanked, overlap
from veridical.reasoning.text.conclusion import Conclusion, conclusion_of
from veridical.reasoning.text.evidence import Evidence, read_evidence
from veridical.reasoning.text.fields import Field, Json, Leaf, json_in, table_fields
from veridical.reasoning.text.pairs.forms import Said
from veridical.reasoning.text.pairs.reading import read_comparisons
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import Sentence, sentences
from veridical.reasoning.text.statements.forms import Formula, Statement
from veridical.reasoning.text.statements.reading import read_statements

Stop = Literal["done", "cut", "refused"]
"""Why a reply ended: by itself or with a tool call, at a limit, or by a filter or a refusal."""

_OPENS_WITH_JSON = re.compile(r"\s*(?:```\s*)?[\[{]|.{0,200}?```(?i:json)", re.DOTALL)
_BRIEF = 400
_DECLINES = re.compile(
    r"(?i)\b(?:i|we)(?:['’]m| am)? (?:(?:can['’]t|cannot|can not|won['’]t|unable to|not able to) "
    r"(?:help|assist|provide|comply|do|answer|tell|say|determine|identify|read|make out|share"
    r"|process)|don['’]t know|do not know|not sure)\b"
    r"|\b(?:hard|impossible|not possible) to (?:say|tell)\b"
)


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
    def documents(self) -> list[Json]:
        """The JSON that is set apart from any prose, and is no part of a program."""
        code = [
            match.span()
            for match in CODE.finditer(self.final)
            if match[1].lower() not in ("", "json")
        ]
        return [each for each in self.json if each.is_set_apart and not overlap(each.span, code)]

    @cached_property
    def is_json(self) -> bool:
        """Its JSON is the answer, and any words are about that."""
        return bool(self.documents and _OPENS_WITH_JSON.match(self.final.lstrip()))

    @cached_property
    def prose(self) -> str:
        return blanked(self.final, (each.span for each in self.documents))

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return sentences(self.prose)

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Those of the prose that state something."""
        return _stating(self._sentences)

    @cached_property
    def json_fields(self) -> list[Field]:
        return [each for document in self.documents for each in document.fields]

    @cached_property
    def fields(self) -> list[Field]:
        """Of JSON and of tables."""
        return [*self.json_fields, *table_fields(self.prose)]

    @cached_property
    def lone_value(self) -> Leaf | None:
        """The 3 of {"answer": 3}."""
        leaves = [leaf for document in self.documents for leaf in document.leaves]
        values = [leaf for leaf in leaves if leaf.is_string or leaf.text != "null"]
        if len(values) != 1:
            return None
        # Beside anything else, it may be a confidence or a source. Then its key must say.
        key = {word for each in self.json_fields for word in words_in(each.key)}
        is_named = key and key <= words("answer_keys") | {*words_in(self.question.stem)}
        is_last = "```json" in self.final or all(
            s.start < values[0].span[0] for s in self.sentences
        )
        return values[0] if (is_named and is_last) or not (leaves[1:] or self.sentences) else None

    @cached_property
    def replying(self) -> list[Sentence]:
        """The sentences among which the conclusion is."""
        if leaf := self.lone_value:
            return _stating(sentences(leaf.text, leaf.span[0]))
        if self.is_json or len(self.text) > limits.MAX_CHARACTERS:  # Its end may take all back.
            return []
        return [each for each in self.sentences if not each.is_table_row] or self.sentences

    @cached_property
    def conclusion(self) -> Conclusion | None:
        options = self.question.options
        for each in self.json_fields if options else ():
            chosen = Conclusion(Sentence(each.text, each.span[0]), False, options)
            if words_in(each.key)[-1:] == ["answer"] and chosen.choice:
                return chosen
        return conclusion_of(self.replying, options, self.question.is_about_things)

    @cached_property
    def is_concluded(self) -> bool:
        """No second thought may have taken its conclusion back."""
        is_final = self.conclusion and self.conclusion.is_final
        return is_final or not any(has(each.text, "second_thoughts") for each in self.replying)

    @cached_property
    def statements(self) -> list[Statement[Formula]]:
        """What it says of things, of writing and of sums, in its order. At most one is main."""
        if self.conclusion and self.conclusion.choice and self.is_concluded:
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
        return read_evidence(self.question, self.final, self.trace, self.cited)

    @property
    def is_too_long(self) -> bool:
        return (
            len(self.text) > limits.MAX_CHARACTERS
            or any(len(each.text) > limits.MAX_SENTENCE_CHARACTERS for each in self._sentences)
            or any(each.is_too_deep for each in self.documents)
        )

    @cached_property
    def has_no_image(self) -> bool:
        """It says that it got none."""
        return says_it_has_no_image(self.final.strip())

    @property
    def declines(self) -> bool:
        said = " ".join(self.final.split())
        return not self.json and len(said) <= _BRIEF and (not said or bool(_DECLINES.search(said)))


def _stating(said: list[Sentence]) -> list[Sentence]:
    return [s for s in said if not s.is_question and len(s.text) <= limits.MAX_SENTENCE_CHARACTERS]
