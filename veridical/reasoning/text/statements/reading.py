"""Reads an answer against its question: the main claim, and the side claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from veridical.reasoning.languages.nouns import colour_of, kind_of
from veridical.reasoning.languages.words import words_in
from veridical.reasoning.reader import labels
from veridical.reasoning.text.asides import CODE, blank, blanked, overlap
from veridical.reasoning.text.conclusion import Conclusion
from veridical.reasoning.text.limits import MAX_CLAIMS
from veridical.reasoning.text.numbers import count_in
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.statements.extraction import listed_claims
from veridical.reasoning.text.statements.forms import (
    AnyOf,
    Category,
    Count,
    Equation,
    Formula,
    Not,
    Printed,
    Statement,
    Text,
    Trait,
    Unread,
    atoms,
)
from veridical.reasoning.text.statements.marked import bounds_of, count_of
from veridical.reasoning.text.statements.prose import (
    THINGS,
    object_claims,
    phrase,
    text_claims,
    written,
)
from veridical.reasoning.text.statements.steps import step_claims

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

OPEN_TASKS = ("describe", "extract", "act", "invent", "several", "none", "")
"""They want no one fact, so no claim of their answers is the main one."""
_MAX_BARE_WORDS = 6

_Statements = Sequence[Statement[Formula]]


def read_statements(answer: "Answer") -> list[Statement[Formula]]:
    question = answer.question
    is_bare = answer.lone_value and question.task not in (*OPEN_TASKS, "fact", "kind", "place")
    found = list(listed_claims(answer)) if question.may_list_things and not is_bare else []
    for sentence in answer.replying if is_bare else answer.sentences:
        if len(found) > 2 * MAX_CLAIMS:  # So far past it that the report is sure to say so.
            break
        found += () if sentence.is_table_row else _side_claims(sentence, answer)
    found += step_claims(blanked(blank(CODE, answer.prose), answer.taken_back), answer.language)
    if (is_bare or not answer.lone_value) and (main := _main_claim(answer, found)):
        if not isinstance(main.formula, Unread):
            found = [
                each
                for each in found
                if not overlap(each.span, [main.span])
                or (isinstance(each.formula, Equation) and each is not main)
            ]
        found.insert(0, replace(main, main=True))
    return sorted(found, key=lambda each: each.span)


def _side_claims(sentence: Stated, answer: "Answer") -> Iterator[Statement[Formula]]:
    question = answer.question
    is_seen = question.wants_description or bool(sentence.marks("pic"))
    # "How many people can it hold?" is answered with people who aren't there.
    is_supposed = question.task == "fact" and question.tagged.with_role("only")
    if is_seen and sentence.tagged.kind == "sees" and (sentence.marks("pic") or not is_supposed):
        yield from object_claims(sentence)
    if is_seen or question.concerns_text:
        yield from text_claims(sentence, question.task == "text")


def _main_claim(answer: "Answer", side: _Statements) -> Statement[Formula] | None:
    task, goal, conclusion = answer.question.task, answer.question.goal, answer.conclusion
    if task in OPEN_TASKS or conclusion is None:
        return None
    said = conclusion.sentence
    inside = [claim for claim in side if overlap(claim.span, [said.span])]
    claim = None
    if task == "text":
        claim = _transcription(said, inside)
    elif goal.if_yes and any(each.tagged.has("caveat") for each in answer.replying):
        pass  # "Yes. It is a toy." The model and the detector may both be right.
    elif goal.if_yes:
        claim = _yes_or_no(goal.if_yes, goal.if_no, conclusion, side)
    elif goal.subject:
        claim = _which_trait(task, goal.subject, said)
    elif goal.counted:
        is_of_a_letter = any(word.upper() in answer.question.options for word in said.text.split())
        claim = None if is_of_a_letter else _how_many(goal.counted, said)
    elif task in ("kind", "fact") and len(inside) == 1 and not said.marks("yes", "no"):
        claim = inside[0]
    return claim or Statement(Unread(), said.span)


def _yes_or_no(
    if_yes: Formula, if_no: Formula | None, conclusion: Conclusion, side: _Statements
) -> Statement[Formula] | None:
    asked = {atom.kind for atom in atoms(if_yes) if isinstance(atom, Count)}
    named = [
        (c, c.formula) for c in side if isinstance(c.formula, Count) and c.formula.kind in asked
    ]
    denied = [claim for claim, count in named if count.high == 0]
    match conclusion.polarity:
        case False, span:
            return Statement(if_no or Not(if_yes), span)
        case True, span:  # In "Certo! There is no dog" the first word is a courtesy.
            return denied[0] if denied else Statement(if_yes, span)
    return next((c for c, _ in named if overlap(c.span, [conclusion.sentence.span])), None)


def _which_trait(task: str, subject: Category, said: Stated) -> Statement[Formula] | None:
    """Of "red and white", one will do."""
    own = [
        mark
        for mark in (said.marks("colour") if task == "colour" else said.marks("left", "right"))
        if not mark.owner or kind_of(mark.owner.text, *said.languages) == subject
    ]
    names = [colour_of(m.text, *said.languages) if task == "colour" else m.role for m in own]
    if not own or None in names or said.marks("other"):
        return None
    options = tuple(Count(subject, trait=Trait(str(name))) for name in names)
    # If the detector misses the thing, that says nothing against its colour.
    span = said.place((own[0].span[0], own[-1].span[1]))
    return Statement(AnyOf((*options, Not(Count(subject)))), span)


def _how_many(counted: Count, said: Stated) -> Statement[Formula] | None:
    if said.text.isdecimal() and (number := count_in(said.text)) is not None:
        return Statement(
            count_of(counted.kind, (number, number), counted.qualifier, counted.trait), said.span
        )
    kinds = {mark: kind_of(mark.text, *said.languages) for mark in said.marks(*THINGS)}
    own = [m for m, kind in kinds.items() if kind == counted.kind or m.text == counted.kind.name]
    kin = [m for m, kind in kinds.items() if kind and kind.labels & counted.kind.labels]
    numbers = [m for m in said.marks(*labels.NUMBERS) if m.owner in (None, *own, *kin)]
    if not numbers:
        none = [phrase(said, mark) for mark in own if mark.role == "none"]
        none = none or [
            said.place(mark.span) for mark in said.marks("no") if mark.is_sure and not kinds
        ]
        return (
            Statement(replace(counted, low=0, high=0), none[0]) if none and len(kin) < 2 else None
        )
    first, thing = numbers[0], numbers[0].owner
    if not (bounds := bounds_of(first, said.languages)) or (thing and thing not in own):
        return None  # "Two men and a woman."
    if not (thing and thing.role == "all") or len(kin) > 1:
        # A breakdown may follow the whole ("3: two black..."), but a part isn't the whole.
        is_whole = not thing and said.text[first.span[1] :].lstrip()[:1] in ",:(—–-，：（"
        if not is_whole and (len(numbers) > 1 or len(kin) > 1):
            return None
        if thing and not (counted.qualifier or counted.trait or said.tagged.has("plain")):
            bounds = bounds[0], None  # "Two dogs are asleep" leaves room for a third.
    count = count_of(counted.kind, bounds, counted.qualifier, counted.trait)
    return Statement(count, phrase(said, thing) if thing else said.place(first.span))


def _transcription(said: Stated, inside: _Statements) -> Statement[Formula] | None:
    if quoted := [claim for claim in inside if isinstance(claim.formula, Text | Printed)]:
        return quoted[0]
    # Unquoted words may be a paraphrase, unless they stand alone or in capitals.
    text, said_words = said.text.strip(' "“”'), words_in(said.text)
    is_verbatim = text == text.upper() != text.lower() or text != said.text.strip()
    is_word = len(said_words) == 1 and said.tagged.kind == "sees" and not said.marks("no")
    if len(said_words) > _MAX_BARE_WORDS or not (is_verbatim or is_word):
        return None
    start = said.text.index(text)
    return written(text, said.place((start, start + len(text))))
