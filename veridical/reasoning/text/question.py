"""The request, read once. Each part is read when a check first asks for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import NO_READER, Reader, Tagged
from veridical.reasoning.text.excerpts import asking_part
from veridical.reasoning.text.pairs.asking import PairQuestion
from veridical.reasoning.text.statements.goal import Goal, read_goal

_END_CHARACTERS = 4000
"""What is asked stands at an end of a pasted document."""
_OPTION = re.compile(r"(?:^|\s)\(?([A-H])[.):]\s+(.+?)(?=\s+\(?[A-H][.):]\s|$)", re.MULTILINE)
_SURE_LANGUAGE = 0.8
_OF_PRINT = ("text", "value", "which", "extract", "act")


@dataclass(frozen=True)
class Question:
    text: str = ""
    """The newest user turn."""
    instructions: str = ""
    """The system prompt."""
    schema: Mapping[str, Any] | None = None
    has_brief: bool = False
    """A system prompt, a schema or earlier turns may say what form the answer takes."""
    reader: Reader = field(default=NO_READER, compare=False, repr=False)
    tools: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False)
    """The JSON Schema of each tool's arguments, by its name."""
    earlier: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The earlier turns and the tools' results, from which a value may come too."""

    @cached_property
    def options(self) -> dict[str, str]:
        """By letter."""
        found = dict(_OPTION.findall(self.text[-_END_CHARACTERS:]))
        return {k: text.strip(" ,;\r") for k, text in found.items()} if {*"AB"} <= {*found} else {}

    @cached_property
    def stem(self) -> str:
        """The text, less its options, and less the middle of a long one."""
        head, tail = self.text[:-_END_CHARACTERS], self.text[-_END_CHARACTERS:]
        head = head if len(head) <= _END_CHARACTERS else f"{head[:_END_CHARACTERS]}\n"
        return head + (_OPTION.sub(" ", tail) if self.options else tail)

    def without_options(self) -> "Question":
        return replace(self, text=self.stem)

    @cached_property
    def asking(self) -> str:
        """The part that asks, which leaves out pasted data."""
        return asking_part(self.stem)

    @cached_property
    def tagged(self) -> Tagged:
        return self.reader.read(self.asking, labels.QUESTION)

    @property
    def is_empty(self) -> bool:
        return not any(map(str.isalnum, self.stem))

    @property
    def task(self) -> str:
        """One of `labels.QUESTION.classes`, or empty where the reader is unsure."""
        return "describe" if self.is_empty else self.tagged.kind

    @property
    def language(self) -> str:
        """One of `labels.LANGUAGES`."""
        return "en" if self.is_empty else self.tagged.language

    @property
    def sure_language(self) -> str:
        """To speak to the asker in. English where the reader is unsure, or it is none of ours."""
        is_sure = not self.is_empty and self.tagged.chance(self.language) >= _SURE_LANGUAGE
        return self.language if is_sure and self.language != "other" else "en"

    @property
    def is_foreign(self) -> bool:
        return not self.is_empty and self.tagged.chance("other") >= _SURE_LANGUAGE

    @cached_property
    def goal(self) -> Goal:
        return read_goal(self.tagged)

    @cached_property
    def of_a_pair(self) -> PairQuestion:
        return PairQuestion(self.reader.read(self.asking, labels.COMPARISON))

    @property
    def invents(self) -> bool:
        """It wants more than the image shows, so what its answer names may not be there."""
        return self.task == "invent"

    @property
    def concerns_text(self) -> bool:
        return self.task == "text" or (not self.is_empty and self.tagged.has("writing"))

    @property
    def may_list_things(self) -> bool:
        """Whether a thing that an answer in JSON names is thereby said to be in the image."""
        return not (self.invents or self.concerns_text)

    @property
    def wants_description(self) -> bool:
        """The same, for prose. What a page or a chart names isn't in view."""
        return self.may_list_things and self.task not in (*_OF_PRINT, "none")
