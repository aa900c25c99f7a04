"""Where a value stands on the pages, before any second look."""

from dataclasses import dataclass
from typing import Literal

from veridical.reasoning.layout.spots import Spot

State = Literal["found", "differs", "absent", "no_row", "open"]


@dataclass(frozen=True)
class Binding:
    state: State
    spot: Spot | None = None
    """Where it is printed, or what is printed in its place."""
    label: str = ""
    fit: float = 0
    """That the spot is the place for its key."""
    reason: str = "not_found"
    """For an open one, and for any other that comes to nothing."""
    alike: tuple[Spot, ...] = ()
    """What OCR may have made of the answer's value. Each must be ruled out."""
    elsewhere: Spot | None = None
    """The other place that the answer's value is from."""
    is_only: bool = True
    """No other printed value fits its key nearly as well."""
    is_misplaced: bool = False
    """That other place is plainly something else's."""
    words: str = ""
    """What speaks against it, where no other value is printed in its place."""

    @property
    def is_a_slip(self) -> bool:
        return self.spot in self.alike
