"""Reads an answer against its question: the main claim, and the side claims."""

import re
from collections.abc import Sequence
from dataclasses import replace

from veridical.reasoning.languages.nouns import COLOURS, SIDES
from veridical.reasoning.languages.words import FUNCTION_WORDS, words
from veridical.reasoning.text.asides import CODE, THINKING, blank
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import QUOTE, Token, line_of, sentences, span_of, words_of
from veridical.reasoning.text.statements.extraction import json_claims
from veridical.reasoning.text.statements.forms import (
    AnyOf,
    Claim,
    Count,
    Formula,
    Kind,
    Not,
    Number,
    Text,
    Trait,
    Unread,
    atoms,
)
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

_MAX_CLAIMS = 200
_MAX_CHARACTERS = 50_000
_MAX_SENTENCE_TOKENS = 200
_MAX_BARE_WORDS = 6

_YES, _NO, _NEGATORS = words("yes"), words("no"), words("negators")
_LIKENESSES = words("likenesses")
_VERDICT = re.compile(
    r"(?:(?:so|therefore|thus|,|the|my|final|correct) )*(?:answer|boxed)(?: is)?(?: :)? "
)
_ASIDE = re.compile(f"{THINKING}|{CODE}")
_SECOND_THOUGHTS = frozenset({"wait", "actually", "correction"})
_CHOICE = re.compile(r"^\W*([A-H])(?:[.):]|\W*$)|[Aa]nswer(?: is)?\W{1,6}([A-H])\b(?! [a-z])")
_JSON = re.compile(r'\s*(?:\{|\[\s*["{])|(?:.{0,200}\n)?\s*```json', re.DOTALL)
_ONE_JSON_VALUE = re.compile(
    r'\s*(?:```json\s*)?\{\s*"[^"]*"\s*:\s*+"?([^"{}\[\],]*+)"?\s*\}[\s`]*'
)


def read_claims(question: Question, answer: str) -> list[Claim]:
    """The claims in the order of the answer. At most one is main."""
    if len(answer) > _MAX_CHARACTERS:  # Its conclusion lies past what is read.
        question, answer = replace(question, form="open", options={}), answer[:_MAX_CHARACTERS]
    if (letter := _CHOICE.search(answer[-200:] if "nswer" in answer[-200:] else answer)) and (
        option := question.options.get(letter[1] or letter[2])
    ):
        start = letter.start(letter.lastindex or 0) + len(answer) - len(letter.string)
        chosen = read_claims(replace(question, options={}), option)
        meant = [claim for claim in chosen if claim.main or len(chosen) == 1][:1]
        return [replace(claim, span=(start, start + 1), main=True) for claim in meant]
    if (value := _ONE_JSON_VALUE.fullmatch(answer)) and question.form not in ("open", "direct"):
        answer = " " * value.start(1) + value[1]
    elif _JSON.match(answer):
        return json_claims(answer)[:_MAX_CLAIMS] if question.may_list_things else []
    stated = [
        part.tokens
        for part in sentences(answer)
        if not part.is_question and len(part.tokens) <= _MAX_SENTENCE_TOKENS
    ]
    if not stated:
        return []

    claims: list[Claim] = []
    for tokens in stated:
        if question.wants_description or is_anchored(tokens):
            claims += object_claims(tokens)
        if question.wants_description or question.concerns_text or is_anchored(tokens):
            claims += text_claims(tokens)
        if len(claims) >= _MAX_CLAIMS:
            break

    claims += step_claims(blank(_ASIDE, answer))
    if main := _main_claim(question, stated, claims):
        start, end = main.span
        others = [claim for claim in claims if claim.span[1] <= start or claim.span[0] >= end]
        if isinstance(main.formula, Unread):
            others = claims
        claims = [replace(main, main=True), *others[: _MAX_CLAIMS - 1]]
    return sorted(claims[:_MAX_CLAIMS], key=lambda claim: claim.span)


def _main_claim(
    question: Question, stated: Sequence[Sequence[Token]], side: Sequence[Claim]
) -> Claim | None:
    if question.form == "open":
        return None
    tokens, is_final = _reply(stated)
    start, end = span_of(tokens)
    said = {token.word for sentence in stated for token in sentence}
    inside = [claim for claim in side if start <= claim.span[0] and claim.span[1] <= end]
    claim = None
    if question.form == "text":
        claim = _transcription(tokens, inside)
    elif is_stated(tokens) and (is_final or _SECOND_THOUGHTS.isdisjoint(said)):
        if question.form == "value":
            claim = _value(question.label, tokens)
        elif not _LIKENESSES.isdisjoint(said):
            pass  # "Yes. It is a toy." The model and the detector may both be right.
        elif question.if_yes:
            claim = _yes_or_no(question.if_yes, question.if_no, tokens, inside)
        elif question.subject:
            claim = _which_trait(question, question.subject, tokens)
        elif question.counted:
            claim = _how_many(question.counted, tokens, inside)
        elif len(inside) == 1 and tokens[0].word not in _YES | _NO:
            claim = inside[0]
    return claim or Claim(Unread(), (start, end))


def _reply(stated: Sequence[Sequence[Token]]) -> tuple[Sequence[Token], bool]:
    """The words after the last "Answer:" or a closing "So", with True. Else the first sentence."""
    for tokens in reversed(stated):
        if lead := _VERDICT.match(line_of(tokens)):
            return tokens[lead[0].count(" ") :], True
    if len(stated) > 2 and stated[-1][0].word in ("so", "therefore", "thus"):
        last = stated[-1]
        start = 2 if len(last) > 1 and last[1].is_mark else 1
        return last[start:] or last, True
    return stated[0], False


def _yes_or_no(
    if_yes: Formula, if_no: Formula | None, tokens: Sequence[Token], inside: Sequence[Claim]
) -> Claim | None:
    first = tokens[0]
    stands_alone = len(tokens) == 1 or tokens[1].is_mark or tokens[1].word in ("there", "i", "it")
    if first.word in _YES | {"true"} and _NEGATORS.isdisjoint(words_of(clause(tokens, 2))):
        return Claim(if_yes, first.span)
    if first.word in _NO | {"false"} and stands_alone:
        return Claim(if_no or Not(if_yes), first.span)
    asked = {atom.kind for atom in atoms(if_yes) if isinstance(atom, Count)}
    return next(
        (c for c in inside if isinstance(c.formula, Count) and c.formula.kind in asked), None
    )


def _which_trait(question: Question, subject: Kind, tokens: Sequence[Token]) -> Claim | None:
    """Of "red and white", one will do."""
    table = COLOURS if question.form == "colour" else SIDES
    named = [token for token in tokens if token.word in table]
    if question.form == "side" and named:  # "On the left of the road" is no side of the image.
        after = [token for token in tokens if token.span > named[-1].span and token.word != "side"]
        if restriction(after, 0) or {"top", "bottom"} & {*words_of(named)}:
            return None
    if not named or not _NEGATORS.isdisjoint(words_of(tokens)):
        return None
    options = tuple(Count(subject, trait=Trait(table[token.word])) for token in named)
    # If the detector misses the thing, that says nothing against its colour.
    return Claim(AnyOf((*options, Not(Count(subject)))), span_of(named))


def _how_many(counted: Count, tokens: Sequence[Token], inside: Sequence[Claim]) -> Claim | None:
    said = words_of(tokens)
    if said == ["none"]:
        return Claim(replace(counted, low=0, high=0), tokens[0].span)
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
    return Claim(count, span_of(tokens[at:end]))


def _value(label: str, tokens: Sequence[Token]) -> Claim | None:
    numbers = [token for token in tokens if token.value is not None]
    if len(numbers) != 1 or numbers[0].value is None or not _NEGATORS.isdisjoint(words_of(tokens)):
        return None
    is_exact = words("approximations").isdisjoint(words_of(tokens))
    return Claim(Number(numbers[0].value, label), numbers[0].span) if is_exact else None


def _transcription(tokens: Sequence[Token], inside: Sequence[Claim]) -> Claim | None:
    quoted = [claim for claim in inside if isinstance(claim.formula, Text | Number)]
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
        return Claim(Number(rest[0].value), rest[0].span)
    return Claim(Text(" ".join(token.text for token in rest)), span_of(rest))
