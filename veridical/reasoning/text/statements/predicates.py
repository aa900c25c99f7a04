"""Reads what is said of a thing: its colour, its place, or how it compares with another."""

from collections.abc import Sequence

from veridical.reasoning.languages.nouns import COLOURS, RELATIONS, SIDES
from veridical.reasoning.languages.words import words
from veridical.reasoning.text.sentences import Token, words_of
from veridical.reasoning.text.statements.forms import Trait
from veridical.reasoning.text.statements.mentions import Mention, clause, is_image_word, mentions

_LINKS = words("links")
_FILLERS = words("fillers") | {"side", "hand", "half", "part", "edge", "colour", "color"}


def predicate(mention: Mention, tokens: Sequence[Token]) -> tuple[Trait, int] | None:
    """The trait that the rest of the clause gives the mention, and where it ends.

    All of the rest must be read: "on the left side of the road" is no place in the image.
    """
    rest = clause(tokens, mention.end)
    said = words_of(rest)
    if "and" in said:
        rest, said = rest[: said.index("and")], said[: said.index("and")]
    at = next((at for at, word in enumerate(said) if word not in _LINKS), len(said))
    trait = _trait(mention, rest[at:], is_linked=at > 0 or tokens[0].word in ("is", "are"))
    return (trait, mention.end + len(rest)) if trait else None


def _trait(mention: Mention, rest: Sequence[Token], is_linked: bool) -> Trait | None:
    said = words_of(rest)
    if said and said[0] in COLOURS and is_linked and _is_all(said[1:]):
        return Trait(COLOURS[said[0]]) if mention.has_colour else None
    for phrase, name in RELATIONS:
        if tuple(said[: len(phrase)]) == phrase:
            after = rest[len(phrase) :]
            other = next(iter(mentions(after)), None)
            if other and other.start == 0 and _is_all(words_of(after[other.end :])):
                return Trait(name, other.kind) if other.kind != mention.kind else None
    if len(said) >= 3 and said[0] in ("on", "at", "in", "to", "towards") and said[1] == "the":
        # "On the top" alone may be the top of anything.
        is_of_image = said[2] in ("left", "right") or any(map(is_image_word, said))
        if said[2] in SIDES and is_of_image and _is_all(said[3:]):
            return Trait(SIDES[said[2]])
    return None


def _is_all(said: Sequence[str]) -> bool:
    return all(word in _FILLERS or is_image_word(word) for word in said)
