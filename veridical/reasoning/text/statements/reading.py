"""Reads an answer against its question: the main claim, and the side claims."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from veridical.reasoning.languages.nouns import COLOURS, SIDES
from veridical.reasoning.languages.words import FUNCTION_WORDS, words
from veridical.reasoning.text.asides import CODE, blank, overlap
from veridical.reasoning.text.conclusion import Conclusion
from veridical.reasoning.text.limits import MAX_CLAIMS
from veridical.reasoning.text.sentences import QUOTE, Token, span_of, words_of
from veridical.reasoning.text.statements.extraction import json_claims
from veridical.reasoning.text.statements.forms import (
    AnyOf,
    Category,
    Count,
    Formula,
    Not,
    Printed,
    Statement,
    Text,
    Trait,
    Unread,
    atoms,
)
from veridical.reasoning.text.statements.goal import Goal
from veridical.reasoning.text.statements.mentions import (
    bounds_at,
    clause,
    count_of,
    mentions,
    restriction,
)
from veridical.reasoning.text.statements.prose import (
    is_anchored,
    is_stated,
    object_claims,
    text_claims,
)
from veridical.reasoning.text.statements.steps import step_claims

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

_MAX_BARE_WORDS = 6
_NEGATORS = words("negators")

_Statements = Sequence[Statement[Formula]]


def read_statements(answer: "Answer") -> list[Statement[Formula]]:
    question = answer.question
    is_bare = answer.lone_value and question.goal.task not in ("open", "fact")
    found: list[Statement[Formula]] = []
    if question.may_list_things and answer.is_json and not is_bare:
        found += [each for document in answer.documents for each in json_claims(document.tree)]
    for sentence in answer.replying if is_bare else answer.sentences:
        if len(found) > 2 * MAX_CLAIMS:  # So far past it that the report is sure to say so.
            break
        is_seen = question.wants_description or is_anchored(sentence.tokens)
        found += object_claims(sentence.tokens) if is_seen else ()
        found += text_claims(sentence.tokens) if is_seen or question.concerns_text else ()
    found += step_claims(blank(CODE, answer.prose))
    if (is_bare or not answer.lone_value) and (main := _main_claim(answer, found)):
        if not isinstance(main.formula, Unread):
            found = [each for each in found if not overlap(each.span, [main.span])]
        found.insert(0, replace(main, main=True))
    return sorted(found, key=lambda each: each.span)


def _main_claim(answer: "Answer", side: _Statements) -> Statement[Formula] | None:
    goal, conclusion = answer.question.goal, answer.conclusion
    if goal.task == "open" or conclusion is None:
        return None
    tokens = conclusion.sentence.tokens
    start, end = span_of(tokens)
    inside = [claim for claim in side if start <= claim.span[0] and claim.span[1] <= end]
    claim = None
    if goal.task == "text":
        claim = _transcription(tokens, inside)
    elif is_stated(tokens) and answer.is_concluded:
        if goal.task == "value":
            claim = _value(goal.label, tokens)
        elif any(words("likenesses") & {*words_of(each.tokens)} for each in answer.replying):
            pass  # "Yes. It is a toy." The model and the detector may both be right.
        elif goal.if_yes:
            claim = _yes_or_no(goal.if_yes, goal.if_no, conclusion, inside)
        elif goal.subject:
            claim = _which_trait(goal, goal.subject, tokens)
        elif goal.counted:
            claim = _how_many(goal.counted, tokens, inside)
        elif len(inside) == 1 and tokens[0].word not in words("yes", "no"):
            claim = inside[0]
    return claim or Statement(Unread(), (start, end))


def _yes_or_no(
    if_yes: Formula, if_no: Formula | None, conclusion: Conclusion, inside: _Statements
) -> Statement[Formula] | None:
    match conclusion.polarity:
        case False, span:
            return Statement(if_no or Not(if_yes), span)
        case True, span if _NEGATORS.isdisjoint(words_of(clause(conclusion.sentence.tokens, 2))):
            return Statement(if_yes, span)
    asked = {atom.kind for atom in atoms(if_yes) if isinstance(atom, Count)}
    return next(
        (c for c in inside if isinstance(c.formula, Count) and c.formula.kind in asked), None
    )


def _which_trait(
    goal: Goal, subject: Category, tokens: Sequence[Token]
) -> Statement[Formula] | None:
    """Of "red and white", one will do."""
    table = COLOURS if goal.task == "colour" else SIDES
    named = [token for token in tokens if token.word in table]
    if goal.task == "side" and named:  # "On the left of the road" is no side of the image.
        after = [token for token in tokens if token.span > named[-1].span and token.word != "side"]
        if restriction(after, 0) or {"top", "bottom"} & {*words_of(named)}:
            return None
    if not named or not _NEGATORS.isdisjoint(words_of(tokens)):
        return None
    options = tuple(Count(subject, trait=Trait(table[token.word])) for token in named)
    # If the detector misses the thing, that says nothing against its colour.
    return Statement(AnyOf((*options, Not(Count(subject)))), span_of(named))


def _how_many(
    counted: Count, tokens: Sequence[Token], inside: _Statements
) -> Statement[Formula] | None:
    said = words_of(tokens)
    if said == ["none"]:
        return Statement(replace(counted, low=0, high=0), tokens[0].span)
    for claim in inside:
        if isinstance(claim.formula, Count) and claim.formula.high == 0:
            return claim if claim.formula.kind == counted.kind else None
    numbers = [at for at, token in enumerate(tokens) if token.value is not None]
    if not numbers or not _NEGATORS.isdisjoint(said[: numbers[0]]):
        return None
    at = numbers[0]
    kin = [found for found in mentions(tokens) if found.kind.labels & counted.kind.labels]
    own = next((found for found in kin if found.start == at), None)
    end = own.end if own else at + 1
    if own and own.kind != counted.kind:
        return None  # "two men and a woman"
    if not own and end < len(said) and not tokens[end].is_mark:
        names_it = " ".join(said[end:]).startswith(counted.kind.name)
        if not (names_it or said[end] in FUNCTION_WORDS) or said[end] in ("or", "to", "of"):
            return None
    # A breakdown may follow the whole ("3 dogs: two black..."), but a part isn't the whole.
    opens_breakdown = not restriction(tokens, end) and not (own and own.modifiers)
    is_alone = len(numbers) == 1 and not any(found.start > at for found in kin)
    bounds = bounds_at(tokens, at)
    if not bounds or not (is_alone or (opens_breakdown and "and" not in said[end : end + 2])):
        return None
    count = replace(count_of(counted.kind, bounds, counted.qualifier), trait=counted.trait)
    return Statement(count, span_of(tokens[at:end]))


def _value(label: str, tokens: Sequence[Token]) -> Statement[Formula] | None:
    numbers = [token for token in tokens if token.value is not None]
    if len(numbers) != 1 or numbers[0].value is None or not _NEGATORS.isdisjoint(words_of(tokens)):
        return None
    is_exact = words("approximations").isdisjoint(words_of(tokens))
    return Statement(Printed(numbers[0].value, label), numbers[0].span) if is_exact else None


def _transcription(tokens: Sequence[Token], inside: _Statements) -> Statement[Formula] | None:
    quoted = [claim for claim in inside if isinstance(claim.formula, Text | Printed)]
    if quoted:
        return quoted[0]
    said = words_of(tokens)
    start = said.index("says") + 1 if "says" in said else 0
    rest = [token for token in tokens[start:] if not token.is_mark]
    if not rest or len(rest) > _MAX_BARE_WORDS:
        return None
    # Unquoted words may be a paraphrase, unless they stand alone or in capitals.
    is_verbatim = words_of(rest) == [QUOTE] or all(t.text == t.text.upper() for t in rest)
    is_word = len(tokens) == 1 and said[0] not in _NEGATORS | {"nothing", "unknown", "unreadable"}
    if not (is_verbatim or is_word) or not _NEGATORS.isdisjoint(said[:start]):
        return None
    if len(rest) == 1 and rest[0].value is not None and rest[0].word[0].isdigit():
        return Statement(Printed(rest[0].value), rest[0].span)
    return Statement(Text(" ".join(token.text for token in rest)), span_of(rest))
