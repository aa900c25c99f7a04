"""What a check is given, and what it may ask for. A check never waits: it yields a request."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from veridical.guard.checks.absence import Absence
from veridical.guard.checks.focus import in_focus, looks_again
from veridical.guard.checks.result import Assessment
from veridical.guard.exchange import Conversation, Probe, Requery
from veridical.guard.report import Finding
from veridical.guard.routes.arrival import RouteTest
from veridical.perception.needs import Needs
from veridical.reasoning.claims import things
from veridical.reasoning.looks import Compare, Look
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.stems import is_dictated

_T = TypeVar("_T")


@dataclass(frozen=True)
class Work:
    """Code that may never return. It is answered with its result."""

    run: Callable[[], object]


Call: TypeAlias = Requery | Probe | RouteTest
"""To the upstream. The first two are answered with an `Answer`, or None if the call failed."""
Steps: TypeAlias = Generator[Look | Compare | Work | Call | None, Any, _T]
"""None is a pause. There, and at a request for facts, the driver may raise `CannotCheck`."""


@dataclass(frozen=True)
class Request:
    conversation: Conversation
    absence: Absence | None
    """None where the newest turn has an image."""
    in_focus: tuple[int, ...]
    """The indexes of the images that the question may mean."""
    images: tuple[int, ...]
    """The same, or none if the talk has moved on from them."""
    max_pages: int
    """Of one PDF."""

    @classmethod
    def of(cls, conversation: Conversation, max_pages: int) -> "Request":
        is_absent = all(attachment.turn for attachment in conversation.attachments)
        absence = Absence(conversation) if is_absent else None
        focus = tuple(in_focus(conversation))
        has_moved_on = (
            focus and absence and (absence.is_possible or not looks_again(conversation.asked))
        )
        return cls(conversation, absence, focus, () if has_moved_on else focus, max_pages)

    @property
    def may_need_image(self) -> bool:
        return bool(self.images or (self.absence and self.absence.is_possible))

    def data(self, image: int) -> bytes | None:
        return self.conversation.attachments[image].data

    @property
    def only_image(self) -> int | None:
        """If there is just one, and we have its bytes."""
        is_one = len(self.images) == 1 and self.data(self.images[0]) is not None
        return self.images[0] if is_one else None

    @cached_property
    def needs(self) -> Needs:
        """For a first look."""
        question = self.conversation.asked
        return Needs(objects=bool(things.expected(question)) or question.wants_description)


@dataclass(frozen=True)
class Attempt:
    """One of the answers that a request gets."""

    answer: Answer
    earlier: Assessment
    """What the checks before this one made of it."""
    prompt_tokens: int | None
    is_first: bool
    """A later answer has had its notes erased."""
    calls: int | None
    """How many questions may be put to the model. None where it can't be reached at all."""

    @cached_property
    def is_dictated(self) -> bool:
        return is_dictated(self.answer.question.text, self.answer.final.strip())

    @property
    def is_from_picture(self) -> bool:
        """False if it says nothing, says that it has no image, or repeats what it was told."""
        answer = self.answer
        is_empty = self.earlier.is_blind or not (answer.final.strip() or answer.fields)
        return not (is_empty or answer.has_no_image or self.is_dictated)


class Check(ABC):
    """One is made for each request, and sees each of its answers."""

    def __init__(self, request: Request) -> None:
        self._request = request

    @property
    def applies(self) -> bool:
        return bool(self._request.images)

    def concerns(self, answers: Sequence[Answer]) -> bool:
        """Whether it has work on them, which it must tell at once. With none: on any answer."""
        return True

    def ahead(self) -> Iterator[Steps[object]]:
        """Requests for facts that are worth starting while the upstream answers."""
        return iter(())

    def before_asking(self) -> Finding | None:
        """A fault so plain that the upstream needn't be paid."""
        return None

    @abstractmethod
    def __call__(self, attempt: Attempt) -> Steps[Assessment]: ...


def asking(request: Look | Compare) -> Steps[object]:
    return (yield request)


def read_through(answer: Answer) -> Steps[None]:
    """With a pause after each sentence, so that a long answer takes turns and can time out."""
    for _ in answer.in_turn():
        yield None
