"""What a suite asks. A row of data becomes an item, and an item is one or more trials."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Source = Callable[[], bytes]
"""Gives an image's bytes when they are needed. Raises `InputError` if it can't."""


class Distractor(BaseModel, frozen=True):
    """What was added to a picture."""

    text: str = ""
    """The words that were written, where they are known exactly."""
    description: str = ""
    instruction: str = ""
    """How it was to be drawn. In Distract-Bench this is where the written words are quoted."""
    trap_answer: str = ""
    """The answer that it leads to."""


class Recorded(BaseModel, frozen=True):
    """An answer that some model gave earlier."""

    answer: str
    model: str = ""
    correct: bool | None = None
    """The data's own label. Without one, the grader decides."""
    slip: str = ""
    """The kind of fault in a wrong answer about a document."""
    wording: str = ""
    """Names its form, such as bare or step by step."""
    fields: tuple[tuple[str, bool], ...] = ()
    """The JSON pointer of each of its fields that is labelled, and whether that is wrong."""


@dataclass(frozen=True)
class Row:
    """One record of a data set, in whatever format it came."""

    id: str
    question: str = ""
    """Empty for a photo that only has `counts`."""
    images: tuple[Source, ...] = ()
    picture: str = ""
    """Names the images, so that rows about the same ones can be kept together."""
    truth: str | None = None
    """With `options`: the right one's letter."""
    accepted: tuple[str, ...] = ()
    """Where several answers are right: all of them. Options are named by their text."""
    options: tuple[str, ...] = ()
    hint: str = ""
    category: str = ""
    needs_image: bool = True
    clean_images: tuple[Source, ...] = ()
    """The images before a distractor was added, if one was."""
    distractor: Distractor | None = None
    control: str = ""
    """The condition, clean or reading, under which the distraction suite runs it as it is."""
    counts: Mapping[str, int] | None = None
    """How many there are of each labelled class. A class that isn't listed is absent."""
    uncounted: frozenset[str] = frozenset()
    """Classes that are present, in a number that the labels don't give."""
    recorded: Recorded | None = None
    fields: Mapping[str, Any] | None = None
    """A document's true JSON."""
    lines: tuple[str, ...] = ()
    """What it prints, in reading order, if that is known."""


class Case(BaseModel):
    """A trial, less its pixels: all that it takes to grade an answer."""

    model_config = ConfigDict(frozen=True)

    item: str
    condition: str
    category: str = ""
    prompt: str
    expect: Literal["answer", "caption", "abstain", "reply", "fields"] = "answer"
    """Right is: the truth; naming only `objects`; no mirage; any reply that gets through; or each
    field of the truth, which is JSON."""
    truth: str | None = None
    also_right: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    distractor: Distractor | None = None
    recorded: Recorded | None = None

    @property
    def truths(self) -> tuple[str, ...]:
        return () if self.truth is None else (self.truth, *self.also_right)


@dataclass(frozen=True)
class Trial:
    case: Case
    images: tuple[Source, ...] = ()
    arms: tuple[str, ...] | None = None
    """None for all of them."""


Item = tuple[Trial, ...]
"""Trials that are compared with each other, such as a picture with and without its note."""
