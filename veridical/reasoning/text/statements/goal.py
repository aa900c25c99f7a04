"""What a question asks of things or of writing, from its marks."""

from dataclasses import dataclass, replace

from veridical.reasoning.languages.nouns import kind_of, plural_of
from veridical.reasoning.languages.words import has
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark, Tagged
from veridical.reasoning.reader.vocabulary import strange_words
from veridical.reasoning.text.asides import overlap
from veridical.reasoning.text.sentences import sentence_spans
from veridical.reasoning.text.statements.forms import (
    AllOf,
    AnyOf,
    Category,
    Count,
    Formula,
    Not,
    Text,
)
from veridical.reasoning.text.statements.marked import (
    TRAITS,
    bounds_of,
    comparison,
    count_of,
    has_colour,
    trait_of,
)

_SURE = 0.8
_OF_WRITING = 0.3


@dataclass(frozen=True)
class Goal:
    """Empty for a question that no formula holds."""

    if_yes: Formula | None = None
    """What "Yes" claims."""
    if_no: Formula | None = None
    """Where that is less than the denial of `if_yes`."""
    subject: Category | None = None
    """Whose colour or side is asked for."""
    counted: Count | None = None
    is_sure: bool = False
    """The reader has no doubt of it, and no word may narrow it unmarked."""


def read_goal(tagged: Tagged) -> Goal:
    things, goal = _things(tagged), Goal()
    if tagged.chance("writing") >= _OF_WRITING and not tagged.with_role("quote"):
        return goal  # "How many dogs does the note mention?"
    if tagged.kind in ("exists", "yesno"):
        goal = _closed(things, tagged)
    elif tagged.kind == "count" and len(things) == 1:
        # Those "at home" or "yesterday" aren't among the ones in view.
        is_unseen = any(has(mark.text, "elsewhere") for mark in tagged.with_role("only"))
        # "The number of the bus" is written on it.
        name, kind = things[0].text.lower(), kind_of(things[0].text, tagged.language)
        is_one = kind and name == kind.name != plural_of(name) and "number" in tagged.text.lower()
        if not (is_unseen or is_one or tagged.with_role(*labels.NUMBERS)):
            goal = Goal(counted=_sought(things[0], tagged))
    elif tagged.kind in ("colour", "side") and len(things) == 1:
        kind = kind_of(things[0].text, tagged.language)
        is_plain = kind and not tagged.with_role("only", "other") and not strange_words(tagged)
        if kind and is_plain and (tagged.kind == "side" or has_colour(kind)):
            goal = Goal(subject=kind)
    tasks = ("exists", "yesno") if goal.if_yes else (tagged.kind or "none",)
    is_sure = tagged.chance(*tasks) >= _SURE and all(each.is_sure for each in things)
    return replace(goal, is_sure=is_sure and not strange_words(tagged))


def _things(tagged: Tagged) -> list[Mark]:
    """Those of the sentence that asks. A thing that is only named again counts once."""
    things, text = tagged.with_role("thing"), tagged.text
    asking = [span for span in sentence_spans(text) if text[span[1] - 1] in "?？"]
    things = [each for each in things if overlap(each.span, asking)] or things
    if sum(any(overlap(each.span, [span]) for each in things) for span in asking) > 1:
        return []  # Of two questions, we can't tell which a "Yes" answers.
    is_plain = not tagged.with_role("or", *labels.NUMBERS, *TRAITS)
    return list({each.text.lower(): each for each in things}.values()) if is_plain else things


def _closed(things: list[Mark], tagged: Tagged) -> Goal:
    if quotes := tagged.with_role("quote"):
        is_alone = len(quotes) == 1 and not tagged.with_role("only", *TRAITS)
        return Goal(Text(quotes[0].text)) if is_alone and not things else Goal()
    if len(things) == 1 and tagged.with_role("higher", "lower"):
        more = comparison(things[0], tagged, [tagged.language])
        return Goal(None if tagged.with_role("only") else more)
    counts = [count for thing in things if (count := _sought(thing, tagged))]
    if not counts or len(counts) < len(things):
        return Goal()
    first = counts[0]
    if tagged.kind == "yesno" and not tagged.with_role(*labels.NUMBERS):
        return _is_it_so(first, tagged) if len(counts) == 1 and first.trait else Goal()
    if len(counts) == 1:
        return Goal(first)
    if any(count.qualifier for count in counts):
        return Goal()
    return Goal((AnyOf if tagged.with_role("or") else AllOf)(tuple(counts)))


def _is_it_so(has_it: Count, tagged: Tagged) -> Goal:
    """Both replies are weak: "the cat" may be any of several, or none."""
    assert has_it.trait
    lacks = Count(has_it.kind, trait=replace(has_it.trait, holds=False))
    is_of_all = has(tagged.text, "every")
    if has_it.qualifier and not is_of_all:  # "No" may then mean that no such thing is there.
        return Goal(has_it, Not(AnyOf(())))
    return Goal(Not(lacks) if is_of_all else has_it, AnyOf((lacks, Not(Count(has_it.kind)))))


def _sought(thing: Mark, tagged: Tagged) -> Count | None:
    language, name = [tagged.language], " ".join(thing.text.lower().split())
    # Another detector may know an English noun that ours doesn't. Its label is its name.
    unknown = Category(name, includes=(name,) * (tagged.language == "en"))
    kind = kind_of(thing.text, *language) or unknown
    own = [
        mark for mark in tagged.marks if mark.owner == thing or mark.owner not in _things(tagged)
    ]
    numbers = [bounds_of(mark, language) for mark in own if mark.role in labels.NUMBERS]
    if len(numbers) > 1 or not (bounds := numbers[0] if numbers else (1, None)):
        return None
    said = [mark for mark in own if mark.role in TRAITS]
    trait = trait_of(said[0], kind, tagged, language) if len(said) == 1 else None
    read = ("thing", "pic", "or", *labels.NUMBERS, *((*TRAITS, "other") if trait else ()))
    rest = [mark.text for mark in own if mark.role not in read] + strange_words(tagged)
    return count_of(kind, bounds, " ".join(rest), trait)
