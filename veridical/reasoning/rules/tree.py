"""A rule, as a typed tree. Plain data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal

from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.text.statements.forms import Category

Type = Literal["truth", "number", "text", "date", "value", "object", "shape", "numeral", "list"]
"""A `value` is the answer or a part of its JSON. Its use says what it is read as."""

SOURCES: dict[str, Type] = {"objects": "object", "shapes": "shape", "numbers": "numeral"}
"""The lists that the picture gives, and what each holds."""


@dataclass(frozen=True)
class Node:
    """Equal for expressions that differ only in spacing and in their variables' names."""

    op: str
    type: Type
    parts: tuple["Node", ...] = ()
    value: str | Fraction | int | None = None
    source: str = field(default="", compare=False, repr=False)

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


TRUE = Node("constant", "truth", value=True)


@dataclass(frozen=True)
class Rule:
    name: str
    line: int
    require: Node
    when: Node = TRUE
    questions: tuple[str, ...] = ()
    """Phrases, in the form that `plain` gives. Empty for a rule on every question."""

    def applies_to(self, question: str) -> bool:
        """`question` is in the form that `plain` gives."""
        return not self.questions or any(
            phrase in question
            and re.search(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", question)
            for phrase in self.questions
        )

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return (*self.when.walk(), *self.require.walk())

    def uses(self, *ops: str) -> bool:
        return any(node.op in ops for node in self.nodes)

    @cached_property
    def reads_things(self) -> bool:
        """They are those of one picture."""
        return self.uses(*SOURCES, "ask")

    @cached_property
    def reads_print(self) -> bool:
        return self.uses("supported", "printed")

    @property
    def reads_picture(self) -> bool:
        return self.reads_things or self.reads_print

    @cached_property
    def reads_answer(self) -> bool:
        return self.uses("answer", "says")

    @cached_property
    def _on_answer(self) -> list[Node]:
        return [node for node in self.nodes if any(part.op == "answer" for part in node.parts)]

    @cached_property
    def reads_prose(self) -> bool:
        """It wants more of the answer than the fields of its JSON."""
        return self.uses("says") or any(n.op not in ("field", "supported") for n in self._on_answer)

    @cached_property
    def fields(self) -> frozenset[str]:
        """The outermost keys that it names."""
        return frozenset(str(node.value) for node in self._on_answer if node.op == "field")

    @cached_property
    def kinds(self) -> tuple[Category, ...]:
        return tuple(kind_of(str(node.value)) for node in self.nodes if node.op == "objects")


def plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def kind_of(noun: str) -> Category:
    """A noun that we don't know may still be a label of the user's detector."""
    return NOUNS.get(noun) or Category(noun, (noun,), (noun,))
