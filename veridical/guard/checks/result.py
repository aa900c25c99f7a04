"""What a check made of one answer, before policy decides what follows."""

import logging
from collections.abc import Hashable
from dataclasses import dataclass, replace

from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.perception.scene import Box, Region
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.text.answer import Answer


@dataclass(frozen=True)
class Erasure:
    regions: tuple[Region, ...]
    keep: tuple[Box, ...]


@dataclass(frozen=True)
class Pair:
    images: tuple[int, ...]
    places: tuple[tuple[Box, Box], ...]
    """Worth showing again, each as a box in both images."""
    retold: str
    """The evidence in other words, for a second try."""


@dataclass(frozen=True)
class Fault:
    finding: Finding
    is_main: bool = True
    """False when the answer to the question may be right all the same."""
    evidence: str = ""
    """For a sure fault: what speaks against the answer, in words fit for a re-query."""
    subject: str = ""
    """For a doubt: what to look at again, in words that take no side."""
    may_go: bool = False
    """The image seems to lack what is named, so an answer may mend it by leaving it out."""
    erasure: Erasure | None = None
    """For a distractor that was surely added."""
    rule: str | None = None
    """The name of the user's rule, or of their own check, that is broken."""
    pair: Pair | None = None

    @property
    def is_sure(self) -> bool:
        return self.finding.strength == "sure"

    @property
    def has_remedy(self) -> bool:
        return bool(self.evidence or self.subject or self.erasure)

    def confirmed(self) -> "Fault":
        return replace(self, finding=self.finding.model_copy(update={"strength": "sure"}))


@dataclass(frozen=True)
class Reading:
    """What the claims of an answer came to."""

    answer: Answer
    claims: tuple[CheckedClaim, ...]
    main: Claim | None
    is_proved: bool
    """They are all supported, and leave nothing out."""
    is_a_copy: bool = False
    """It copies several values from a document, all of whose print is its own."""


@dataclass(frozen=True)
class Assessment:
    faults: tuple[Fault, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    reading: Reading | None = None
    suspected: Fault | None = None
    """A distractor that nothing ties to the answer: worth a re-query, and no finding without."""
    upheld: frozenset[str] = frozenset()
    """The names of the user's rules and checks that were met."""
    undecided: tuple[Unchecked, ...] = ()
    """Those of `unchecked` that stand for a rule that an answer left open."""
    is_blind: bool = False
    """There is no picture to hold the answer to, so the checks that need one stand down."""
    is_ruled: bool = False
    """A rule held the answer's values to the picture, so it wasn't left unread."""
    calls: int = 0
    """The questions that were put to the model."""

    def then(self, later: "Assessment") -> "Assessment":
        """A note that the answer cites is the cause of its main claim, and stands for it."""
        notes = [fault for fault in later.faults if fault.finding.kind == "distractor"]
        is_explained = any(fault.erasure for fault in notes)
        earlier = [fault for fault in self.faults if not (fault.is_main and is_explained)]
        unchecked = [u for u in self.unchecked if not (later.is_ruled and u.code == "nothing_read")]
        return Assessment(
            (*notes, *earlier) if notes else (*earlier, *later.faults),
            tuple(dict.fromkeys((*unchecked, *later.unchecked))),
            self.reading or later.reading,
            self.suspected or later.suspected,
            self.upheld | later.upheld,
            self.undecided + later.undecided,
            self.is_blind or later.is_blind,
            self.is_ruled or later.is_ruled,
            self.calls + later.calls,
        )

    @property
    def claims(self) -> tuple[CheckedClaim, ...]:
        return self.reading.claims if self.reading else ()

    @property
    def meaning(self) -> Hashable:
        """What the main claim says. None if there is none, or it couldn't be read."""
        return self.reading and self.reading.main and self.reading.main.meaning

    @property
    def distractor(self) -> Fault | None:
        return next((fault for fault in self.faults if fault.erasure), self.suspected)

    @property
    def is_hopeless(self) -> bool:
        """A rule is broken that no answer can mend."""
        return any(fault.rule and fault.is_sure and not fault.has_remedy for fault in self.faults)


def blind(finding: Finding | None) -> Assessment:
    return Assessment((Fault(finding),) if finding else (), is_blind=True)


class CannotCheck(Exception):
    """Ends a check, with the reason for the report."""

    def __init__(self, code: str, message: str) -> None:
        self.unchecked = Unchecked(code=code, message=message)


def why_not(error: Exception) -> Unchecked:
    if isinstance(error, CannotCheck):
        return error.unchecked
    logging.getLogger("veridical").error("A check crashed: %r", error)
    return Unchecked(code="check_failed", message=f"A check crashed with {type(error).__name__}.")
