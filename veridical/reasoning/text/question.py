"""The request, read once. Each part is read when a check first asks for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from veridical.reasoning.languages.words import ENGLISH, pattern, words
from veridical.reasoning.text.language import is_foreign
from veridical.reasoning.text.pairs.asking import PairQuestion, read_pair_question
from veridical.reasoning.text.sentences import Sentence, sentences, words_of
from veridical.reasoning.text.statements.goal import Goal, read_goal
from veridical.reasoning.text.statements.mentions import is_image_word

_END_CHARACTERS = 4000
"""What is asked stands at an end of a pasted document."""
_OPTION = re.compile(r"(?:^|\s)\(?([A-H])[.):]\s+(.+?)(?=\s+\(?[A-H][.):]\s|$)", re.MULTILINE)
_ABOUT_THE_FORM = re.compile(rf"(?i)\W*(?:please )?{pattern('form_words')}")
_HOW_TO_WORK = re.compile(r",? (?:step[ -]by[ -]step|one by one|carefully)\b")
_POINTS = re.compile(r"\b(?:what|who) (?:\w+ ){0,4}?(?:is|are) (?:this|these|that|here|in it)\b")
_SORTS = {name: re.compile(text, re.VERBOSE) for name, text in ENGLISH["notes"]["patterns"].items()}


@dataclass(frozen=True)
class Question:
    text: str = ""
    """The newest user turn."""
    instructions: str = ""
    """The system prompt."""
    schema: Mapping[str, Any] | None = None
    has_brief: bool = False
    """A system prompt, a schema or earlier turns may say what form the answer takes."""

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
    def sentences(self) -> list[Sentence]:
        return sentences(_HOW_TO_WORK.sub("", self.stem))

    @cached_property
    def _substance(self) -> list[Sentence]:
        return [each for each in self.sentences if not _ABOUT_THE_FORM.match(each.text)]

    @cached_property
    def sole(self) -> str:
        """Its one sentence. Empty if another one may change what that means."""
        return self._substance[0].text if len(self._substance) == 1 else ""

    @property
    def is_bare(self) -> bool:
        """Nothing but that sentence says how to answer."""
        return not self.has_brief and self.text.strip().rstrip("?. ") == self.sole

    @cached_property
    def goal(self) -> Goal:
        """Of two questions, we can't tell which a "Yes" answers."""
        asked = [each for each in self.sentences if each.is_question] or self._substance
        return read_goal(asked[0]) if len(asked) == 1 and not self.invents else Goal()

    @cached_property
    def of_a_pair(self) -> PairQuestion:
        return read_pair_question(self.stem)

    @cached_property
    def _words(self) -> list[str]:
        return [word for sentence in self.sentences for word in words_of(sentence.tokens)]

    @cached_property
    def invents(self) -> bool:
        """It wants more than the image shows, so what its answer names may not be there."""
        supposes = re.search(r"\b(?:could|would) (?!you\b)", " ".join(self._words))
        return bool(supposes or words("inventing") & {*self._words} - {"could", "would"})

    @cached_property
    def names_image(self) -> bool:
        return any(map(is_image_word, self._words))

    @cached_property
    def concerns_text(self) -> bool:
        return not words("reading").isdisjoint(self._words) and "caption" not in self._words[:5]

    @property
    def is_about_things(self) -> bool:
        return self.goal.task in ("yes_no", "count", "colour", "side")

    @property
    def may_list_things(self) -> bool:
        """Whether a thing that an answer in JSON names is thereby said to be in the image."""
        return not (self.invents or self.concerns_text)

    @cached_property
    def wants_description(self) -> bool:
        """The same, for prose."""
        said = self._words
        looks = not said or words("looking") & {*said} or _POINTS.search(" ".join(said))
        return self.may_list_things and bool(looks or self.names_image or self.is_about_things)

    @cached_property
    def is_foreign(self) -> bool:
        return is_foreign(self.text)

    def asks(self, sort: str) -> bool:
        """Whether it is of a sort that the language's file has a pattern for."""
        return is_of_sort(self.stem, sort)


def is_of_sort(text: str, sort: str) -> bool:
    return bool(_SORTS[sort].search(" ".join(text[:2000].lower().split())))
