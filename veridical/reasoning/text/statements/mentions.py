"""Finds the noun phrases that name a known kind of thing, with their number and qualifiers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from rapidfuzz import fuzz, process

from veridical.reasoning.languages.nouns import (
    COLOURS,
    NOUNS,
    UNCOLOURED_LABELS,
    UNCOUNTED_LABELS,
    Noun,
)
from veridical.reasoning.languages.words import FUNCTION_WORDS, words
from veridical.reasoning.text.sentences import QUOTE, Token, words_of
from veridical.reasoning.text.statements.forms import Category, Count, Trait

Bounds = tuple[int, int | None]

_DETERMINERS = words("determiners")
_ARTICLES = words("articles")
_ENDS_A_NOUN = FUNCTION_WORDS | words("after_nouns")
_APPROXIMATIONS = words("approximations")
_ROUGH = frozenset({"about", "around", "approximately", "roughly"})
_IMAGES = words("images")
_FILLERS = words("fillers")
_MAX_MODIFIERS = 3
_BOUNDS: dict[tuple[str, ...], Callable[[int], Bounds]] = {
    ("at", "least"): lambda n: (n, None),
    ("more", "than"): lambda n: (n + 1, None),
    ("at", "most"): lambda n: (0, n),
    ("fewer", "than"): lambda n: (0, n - 1),
    ("less", "than"): lambda n: (0, n - 1),
}


@dataclass(frozen=True)
class Mention:
    """ "the two red cars": the tokens from `start` up to `end`, with the noun from `head`."""

    kind: Category
    plural: bool
    start: int
    head: int
    end: int
    determiner: str
    """The word at `start`, if it is a determiner or a number."""
    bounds: Bounds | None
    """How many, if it gives a plain number."""
    modifiers: tuple[str, ...]

    @property
    def has_colour(self) -> bool:
        """Said of a person, for one, a colour is of their clothes or their descent."""
        return self.kind.labels.isdisjoint(UNCOLOURED_LABELS)

    def count(self, bounds: Bounds, restriction: Sequence[Token] = ()) -> Count:
        modifiers, trait = list(self.modifiers), None
        if modifiers and modifiers[-1] in COLOURS and self.has_colour:
            trait = Trait(COLOURS[modifiers.pop()])
        count = count_of(self.kind, bounds, " ".join([*modifiers, *words_of(restriction)]))
        return replace(count, trait=trait)


def count_of(kind: Category, bounds: Bounds, qualifier: str) -> Count:
    """A count that says no more than a detector's way of counting can be held to."""
    low, high = bounds
    if kind.labels & UNCOUNTED_LABELS and (low > 1 or high):
        return Count(kind, min(low, 1), None, f"{low} to {high} {qualifier}")
    return Count(kind, low, high, qualifier)


def mentions(tokens: Sequence[Token]) -> list[Mention]:
    text = words_of(tokens)
    found: list[Mention] = []
    at = 0
    while at < len(text):
        length = 2 if tuple(text[at : at + 2]) in NOUNS and at + 1 < len(text) else 1
        noun = NOUNS.get(tuple(text[at : at + length]))
        if noun:
            floor = found[-1].end if found else 0
            mention = _phrase(tokens, noun, at, at + length, floor)
            if _is_head(mention, tokens):
                found.append(mention)
        at += length
    return found


def bounds_at(tokens: Sequence[Token], at: int) -> Bounds | None:
    """What the number at `at` says, with the words before it. None if that is unclear."""
    number = tokens[at].whole_number
    before = tuple(words_of(tokens[max(0, at - 2) : at]))
    if number is None or before[-1:] in (("or",), ("to",), ("-",), ("–",)):
        return None
    if before in _BOUNDS:
        negated = at > 2 and tokens[at - 3].word in ("no", "not")
        return None if negated else _BOUNDS[before](number)
    if before and before[-1] in _ROUGH:
        return (number + 1) // 2 - (number > 0), 2 * number + 1
    return None if before and before[-1] in _APPROXIMATIONS else (number, number)


def is_image_word(word: str) -> bool:
    """Also with a slip of the keyboard, as in "imange"."""
    if word in _IMAGES or not 5 <= len(word) <= 8:
        return word in _IMAGES
    return bool(process.extractOne(word, ("image", "picture"), scorer=fuzz.ratio, score_cutoff=88))


def clause(tokens: Sequence[Token], start: int) -> list[Token]:
    """The tokens from `start` up to the next punctuation mark."""
    return list(takewhile(lambda token: not token.is_mark, tokens[start:]))


def restriction(tokens: Sequence[Token], start: int) -> list[Token]:
    """The rest of the clause, or nothing if that only says "in the image"."""
    rest = clause(tokens, start)
    return [] if all(t.word in _FILLERS or is_image_word(t.word) for t in rest) else rest


def _phrase(tokens: Sequence[Token], noun: Noun, head: int, end: int, floor: int) -> Mention:
    first = head
    while first > max(floor, head - _MAX_MODIFIERS) and _is_modifier(tokens[first - 1]):
        first -= 1
    lead = tokens[first - 1] if first > floor else None
    if lead is None or (lead.value is None and lead.word not in _DETERMINERS):
        # With nothing to open the phrase, a word before the noun may as well be a verb.
        modifiers = tuple(words_of(tokens[first:head]))
        return Mention(*noun, head, head, end, "", None, modifiers)
    modifiers = tuple(word for word in words_of(tokens[first:head]) if word != "single")
    bounds = bounds_at(tokens, first - 1)
    if bounds and noun.plural == (lead.value == 1) and noun.kind.name != "sheep":
        bounds = None  # "a 747 airplane", "number 3 bus"
    return Mention(*noun, first - 1, head, end, lead.word, bounds, modifiers)


def _is_modifier(token: Token) -> bool:
    is_word = not token.is_mark and token.value is None and token.word != QUOTE
    return is_word and token.word not in FUNCTION_WORDS


def _is_head(mention: Mention, tokens: Sequence[Token]) -> bool:
    """False for the first part of a compound ("train station"), and for a verb."""
    if mention.end == len(tokens) or tokens[mention.end].is_mark:
        return True
    after = tokens[mention.end].word
    if not mention.determiner and after in _DETERMINERS - {"that"}:
        return False
    is_described = tokens[0].word in ("is", "are") and after in COLOURS  # "Is the car red?"
    if is_described or words_of(tokens[mention.end + 1 : mention.end + 2]) == ["than"]:
        return True
    if mention.plural or after in _ENDS_A_NOUN or after.endswith(("ing", "ed", "ly")):
        return True
    return mention.determiner in _ARTICLES and after.endswith("s") and not after.endswith("ss")
