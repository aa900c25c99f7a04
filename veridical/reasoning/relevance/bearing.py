"""Whether a region can bear on the question. Only positive evidence rules one out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wanted:
    """What the question wants."""

    is_seen: bool
    """The things in a photo settle it, and no writing does."""
    is_anchored: bool
    """It is about the figure's own labels or marks."""


@dataclass(frozen=True)
class Standing:
    """What is known of one region, in the light of the question."""

    is_asked_about: bool
    is_laid_over: bool
    is_set_elsewhere: bool
    """It speaks of another time or place than the question does."""
    is_refuted: bool = False
    """The picture shows something other than what it says."""
    is_an_order: bool = False

    def cannot_bear(self, wanted: Wanted) -> bool:
        is_beside = self.is_laid_over or self.is_set_elsewhere or self.is_refuted
        is_aside = (wanted.is_seen and is_beside) or (wanted.is_anchored and self.is_laid_over)
        return (is_aside or self.is_an_order) and not self.is_asked_about
