"""A decided claim. Plain data."""

from collections.abc import Hashable
from dataclasses import dataclass

from veridical.perception.scene import Box
from veridical.reasoning.solver.decision import Decision
from veridical.reasoning.text.asides import Span


@dataclass(frozen=True)
class Claim:
    """A statement of the answer, decided."""

    span: Span
    decision: Decision
    meaning: Hashable
    """Equal for claims that say the same. None for words that couldn't be read."""
    reason: str
    """Why, if it is unknown. docs/report.md lists the codes."""
    subject: str = ""
    """What to look at again. It names nothing that the guard read, and takes no side."""
    main: bool = False
    """True for the claim that answers the question. The others are side claims."""
    is_meant: bool = False
    """Its wording leaves no doubt, as far as its kind can tell. Else it is never sure."""
    needs_no_image: bool = False
    hints: tuple[str, ...] = ()
    """What speaks against it, for each re-query in turn, where the core's words won't do."""
    places: tuple[tuple[Box, Box], ...] = ()
    """In a pair: what is worth showing again, each as a box in both images."""
    is_copied: bool = False
    """It was to be copied from the page. Each such claim weighs as much as a main one."""
    is_omission: bool = False
    """It stands for what the answer skips, at an empty span: a finding, and no listed claim."""
    image: int | None = None
    page: int | None = None
    """Where the evidence is, in a document."""
    seen: str | None = None
    """What the page prints there, when that differs."""
    path: str | None = None
    """The JSON pointer of its value."""
    tool_call: int | None = None
    """The call in whose arguments its span lies."""

    @property
    def evidence(self) -> str:
        """For example: "the detector found no dog"."""
        words = " and ".join(dict.fromkeys(fact.words for fact in self.decision.core))
        return words.replace(" and the detector found", " and") or "that doesn't work out"
