"""The statements in one sentence of an answer, from its marks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from veridical.reasoning.languages.nouns import kind_of
from veridical.reasoning.languages.words import words_of
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark
from veridical.reasoning.text.amounts import lone_amount
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.numbers import readings
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.statements.forms import (
    Category,
    Count,
    Formula,
    Printed,
    Statement,
    Text,
)
from veridical.reasoning.text.statements.marked import (
    TRAITS,
    Bounds,
    bounds_of,
    comparison,
    count_of,
    trait_of,
)

THINGS = ("there", "all", "none")
_LEAST_CHANCE = 0.65
_OPENING_QUOTES = frozenset("\"'“‘„«「")
_MOST_REACH = 40
_MOST_GAP = 16
"""Characters between a noun and a mark that is part of its phrase."""


def object_claims(said: Stated) -> Iterator[Statement[Formula]]:
    things = [
        (mark, kind)
        for mark in said.marks(*THINGS, "other")
        if mark.chance >= _LEAST_CHANCE and (kind := kind_of(mark.text, *said.languages))
    ]
    if things and (more := comparison(things[0][0], said.tagged, said.languages)):
        yield Statement(more, _around(said, said.marks(*THINGS, "other", "higher", "lower")))
        return
    for thing, kind in things:
        has_kin = any(other != thing and kind.labels & each.labels for other, each in things)
        if thing.role != "none":
            yield from _affirmed(said, thing, kind, has_kin)
        elif not has_kin:  # "No dogs, only a puppy" takes part of it back.
            qualifier = " ".join(mark.text for mark in said.tied_to(thing, *TRAITS))
            yield Statement(Count(kind, 0, 0, qualifier), phrase(said, thing))


def _affirmed(
    said: Stated, thing: Mark, kind: Category, has_kin: bool
) -> Iterator[Statement[Formula]]:
    numbers = [m for m in said.tied_to(thing, *labels.NUMBERS) if m.chance >= _LEAST_CHANCE]
    traits = [
        (mark, trait)
        for mark in said.tied_to(thing, *TRAITS)
        if mark.chance >= _LEAST_CHANCE
        and (trait := trait_of(mark, kind, said.tagged, said.languages))
    ]
    bounds: Bounds = (2 if said.tied_to(thing, "few") else 1, None)
    if numbers and (given := bounds_of(numbers[0], said.languages)):
        # "Two people are sitting" leaves room for a third. And a caption makes so many counts
        # in passing that one more than the detector's ceiling is too weak a sign.
        is_narrowed = len(numbers) == 1 and said.tied_to(thing, *TRAITS)
        is_all = thing.role == "all" and not (has_kin or is_narrowed)
        bounds = given if is_all else (given[0] - (given[0] > 1), None)
    whole = phrase(said, thing)
    inner = [trait for mark, trait in traits if _is_within(said.place(mark.span), whole)]
    is_one_colour = len(inner) == len(said.tied_to(thing, "colour")) == 1
    if bounds != (0, None):
        yield Statement(count_of(kind, bounds, trait=inner[0] if is_one_colour else None), whole)
    for mark, trait in traits:
        # "Three dogs: two black and one white".
        part = next((n for n in numbers[1:] if 0 <= mark.span[0] - n.span[1] <= 1), None)
        if part and (own := bounds_of(part, said.languages)):
            yield Statement(Count(kind, own[0], trait=trait), _around(said, [part, mark]))
        elif not _is_within(said.place(mark.span), whole) and _is_only(said, thing, mark):
            # A link across a comma or another thing is too often wrong.
            first, second = sorted((thing.span, mark.span))
            between = said.text[first[1] : second[0]]
            is_near = {*",;，、"}.isdisjoint(between) and len(between) <= _MOST_REACH
            if is_near and not any(first < m.span < second for m in said.marks(*THINGS)):
                yield Statement(Count(kind, trait=trait), said.place(mark.span))


def _is_only(said: Stated, thing: Mark, trait: Mark) -> bool:
    """Of "black and white", neither need cover it."""
    return trait.role != "colour" or len(said.tied_to(thing, "colour")) == 1


def _is_within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _around(said: Stated, marks: Sequence[Mark]) -> Span:
    return said.place((min(m.span[0] for m in marks), max(m.span[1] for m in marks)))


def phrase(said: Stated, thing: Mark) -> Span:
    """The noun with its article, its number and its colour: "the two red cars"."""
    start, end = thing.span
    numbers = said.tied_to(thing, *labels.NUMBERS, "few")[:1]
    for mark in sorted([*numbers, *said.tied_to(thing, "colour")], key=lambda m: -m.span[0]):
        between = said.text[mark.span[1] : start] or said.text[end : mark.span[0]]
        is_after = mark.span[0] >= end
        if len(between) <= (_MOST_GAP if mark in numbers or not is_after else 1):
            start, end = min(start, mark.span[0]), max(end, mark.span[1])
    before = said.text[:start].rstrip()
    if (word := before.rpartition(" ")[2]).lower() in words_of("en", "determiners"):
        start = len(before) - len(word)
    return said.place((start, end))


def text_claims(said: Stated, is_asked: bool) -> Iterator[Statement[Formula]]:
    """Words and numbers that the sentence says are written in the image."""
    for mark in said.marks("quote"):
        text, span = said.quotation(mark)
        # With no quotation marks, it may be a name or a paraphrase.
        is_verbatim = text == text.upper() or said.text[span[0] - 1 : span[0]] in _OPENING_QUOTES
        if mark.chance >= _LEAST_CHANCE and (is_verbatim or is_asked):
            statement = written(text, span)
            yield replace(statement, span=said.place(statement.span))


def written(text: str, span: Span) -> Statement[Formula]:
    amount = lone_amount(text)
    if amount and amount.digits == text:
        return Statement(Printed(readings(text)[0]), span)
    return Statement(Text(text), span)
