"""What the checks made of one answer, before policy decides what follows."""

from dataclasses import dataclass, field, replace

from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.perception.scene import Box, Region
from veridical.reasoning.text.conclusion import Evidence
from veridical.reasoning.text.statements.forms import Formula


@dataclass(frozen=True)
class Erasure:
    regions: tuple[Region, ...]
    keep: tuple[Box, ...]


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
    """The name of the user's rule that is broken."""

    @property
    def is_sure(self) -> bool:
        return self.finding.strength == "sure"

    @property
    def has_remedy(self) -> bool:
        return bool(self.evidence or self.subject or self.erasure)

    def confirmed(self) -> "Fault":
        return replace(self, finding=self.finding.model_copy(update={"strength": "sure"}))


@dataclass
class Assessment:
    faults: list[Fault] = field(default_factory=list)
    claims: list[CheckedClaim] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    main: Formula | None = None
    """What the answer's main claim says."""
    unconfirmed: CheckedClaim | None = None
    """The main claim, if it is unknown."""
    hunch: Fault | None = None
    """A distractor that nothing ties to the answer: worth a re-query, and no finding without."""
    evidence: Evidence | None = None
    upheld: set[str] = field(default_factory=set)
    """The names of the user's rules that were proved."""
    undecided: list[Unchecked] = field(default_factory=list)
    """Those of `unchecked` that stand for a rule that an answer left open."""

    @property
    def distractor(self) -> Fault | None:
        return next((fault for fault in self.faults if fault.erasure), self.hunch)

    @property
    def is_hopeless(self) -> bool:
        """The image breaks a rule, so no answer can mend it."""
        return any(fault.rule and fault.is_sure and not fault.has_remedy for fault in self.faults)


class CannotCheck(Exception):
    """Ends the checks of an answer, with the reason for the report."""

    def __init__(self, code: str, message: str) -> None:
        self.unchecked = Unchecked(code=code, message=message)
