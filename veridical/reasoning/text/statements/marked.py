"""What the marks on a thing come to: how many of it there are, and what it is like."""

from collections.abc import Sequence

from veridical.reasoning.languages.nouns import (
    UNCOLOURED_LABELS,
    UNCOUNTED_LABELS,
    colour_of,
    kind_of,
)
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark, Tagged
from veridical.reasoning.text.numbers import count_in
from veridical.reasoning.text.statements.forms import Category, Count, More, Trait

Bounds = tuple[int, int | None]

TRAITS = ("colour", *labels.SIDES, "bigger", "smaller")


def bounds_of(number: Mark, languages: Sequence[str]) -> Bounds | None:
    if (n := count_in(number.text, *languages)) is None:
        return None
    return {
        "n": (n, n),
        "about": ((n + 1) // 2 - (n > 0), 2 * n + 1),
        "least": (n, None),
        "over": (n + 1, None),
        "most": (0, n),
        "under": (0, n - 1),
    }[number.role]


def count_of(
    kind: Category, bounds: Bounds, qualifier: str = "", trait: Trait | None = None
) -> Count:
    """A count that says no more than a detector's way of counting can be held to."""
    low, high = bounds
    if kind.labels & UNCOUNTED_LABELS and (low > 1 or high):
        return Count(kind, min(low, 1), None, f"{low} to {high} {qualifier}", trait)
    return Count(kind, low, high, qualifier, trait)


def has_colour(kind: Category) -> bool:
    """Said of a person, for one, a colour is of their clothes or their descent."""
    return kind.labels.isdisjoint(UNCOLOURED_LABELS)


def trait_of(mark: Mark, kind: Category, tagged: Tagged, languages: Sequence[str]) -> Trait | None:
    """None for one that can't be checked."""
    if mark.role == "colour":
        name = colour_of(mark.text, *languages)
        return Trait(name) if name and has_colour(kind) else None
    if not (others := tagged.with_role("other")):
        return Trait(mark.role) if mark.role in labels.SIDES else None
    other = kind_of(others[0].text, *languages) if len(others) == 1 else None
    name = "larger" if mark.role == "bigger" else mark.role
    return Trait(name, other) if other and other != kind else None


def comparison(thing: Mark, tagged: Tagged, languages: Sequence[str]) -> More | None:
    """ "More cats than dogs", either way round."""
    signs, others = tagged.with_role("higher", "lower"), tagged.with_role("other")
    if len(signs) != 1 or len(others) != 1 or tagged.with_role(*TRAITS, *labels.NUMBERS):
        return None
    own, other = kind_of(thing.text, *languages), kind_of(others[0].text, *languages)
    if not (own and other) or own == other:
        return None
    return More(own, other) if signs[0].role == "higher" else More(other, own)
