"""The requests for facts that reasoning yields. It never waits for them itself."""

from dataclasses import dataclass

from veridical.perception.needs import Needs


@dataclass(frozen=True)
class Look:
    """A request for facts. It is answered with the image's `Scene`."""

    image: int
    """Its index in the request."""
    needs: Needs
    may_be_empty: bool = False
    """Out of time, it is answered with an empty partial scene, and the check goes on."""


@dataclass(frozen=True)
class Compare:
    """A request for facts. It is answered with the `Comparison` of the two."""

    images: tuple[int, int]
