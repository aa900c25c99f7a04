"""What the check of claims made of an answer's fields, for `supported`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from veridical.reasoning.rules.answers.parts import Part
from veridical.reasoning.solver.decision import Status
from veridical.reasoning.text.quoting import quoted


@dataclass(frozen=True)
class Confirmed:
    statuses: Mapping[str, Status] = field(default_factory=dict)
    """By JSON pointer."""
    seen: Mapping[str, str] = field(default_factory=dict)
    """What was read in a value's place."""
    why_unread: str = "it wasn't held to the image"
    """Empty if the check ran to its end. Only then is an open field an unconfirmed one."""

    def of(self, part: Part) -> bool | None:
        """Whether it has a value, and each of its values is supported."""
        found = {self._of(value) for value in part.values()}
        return False if False in found or not found else None if None in found else True

    def failures(self, part: Part) -> Iterator[tuple[Part, str]]:
        """A refuted value has its own finding, which says how sure that is."""
        if not any(part.values()):
            yield part, f"{part.path} is {'missing' if part.data is None else 'empty'}"
        for value in (each for each in part.values() if self._of(each) is False):
            seen = self.seen.get(value.pointer)
            read = f" (the page seems to read {quoted(seen)})" if seen else ""
            yield value, f"{value.path} is {value.shown}, which couldn't be confirmed{read}"

    def _of(self, value: Part) -> bool | None:
        status = self.statuses.get(value.pointer, "unknown")
        return None if status == "unknown" and self.why_unread else status == "supported"
