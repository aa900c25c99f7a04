"""Reads the claims in one sentence of an answer.

The rules lean one way: words that might not be a statement about the image make no claim.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from veridical.reasoning.languages.nouns import ADJECTIVE_NOUNS, COLOURS, VAGUE_COUNTS
from veridical.reasoning.languages.words import FUNCTION_WORDS, pattern, words
from veridical.reasoning.text.sentences import QUOTE, Token, line_of, span_of, words_of
from veridical.reasoning.text.statements.comparing import comparison
from veridical.reasoning.text.statements.forms import (
    Count,
    Formula,
    Printed,
    Statement,
    Text,
    Trait,
)
from veridical.reasoning.text.statements.mentions import (
    Mention,
    is_image_word,
    mentions,
    restriction,
)
from veridical.reasoning.text.statements.predicates import predicate

_UNSTATED = words("hedges", "likenesses")
_PREPOSITIONS = words("prepositions")
_LISTED = words("listed")
_NEGATORS = words("negators")
_NONE = _NEGATORS | {"zero", "0"}
_DETERMINERS = words("determiners")
_CLAUSE_WORDS = frozenset({"but", "while", "although", "though", "whereas", "however"})
_NOT_SHOWN_AFTER = frozenset({"for", "about", "as", "than", "from"})
_IMAGE = pattern("images")
_ANCHOR = re.compile(
    rf"\b(?:(?:the|this) {_IMAGE} (?:also )?(?:shows|features|depicts|contains|includes|displays)"
    rf"|i (?:can )?see|in (?:the|this) {_IMAGE})\b"
)
_THERE_ARE = re.compile(
    rf"(?:\bthere (?:is|are)|\bi (?:can )?(?:see|count)|\b{_IMAGE} (?:shows|contains|has))"
    r"(?: (?:only|exactly|just|a total of))?$"
)
_THERE_ARE_NOT = re.compile(
    rf"(?:\bthere (?:is|are) not|\bi (?:do|can) not (?:see|find|spot)"
    rf"|\b{_IMAGE} does not (?:show|contain|have|include|feature|depict))$"
)
_QUOTING = re.compile(
    r"\b(?:says?|saying|reads?|reading|written|printed|labell?ed|inscribed|spells|displays"
    r"|displaying|the (?:words?|text|number))(?: is| are| as| with)?(?: [,:])?$"
)
_TRANSLATING = frozenset({"translates", "translated", "translation", "means", "meaning", "english"})
_NOT_QUOTING = (words("hedges") - words("reading")) | _NEGATORS | _TRANSLATING


def is_anchored(tokens: Sequence[Token]) -> bool:
    """Whether the sentence itself says that it is about the image."""
    return bool(_ANCHOR.search(line_of(tokens)))


def is_stated(tokens: Sequence[Token]) -> bool:
    """Whether all of it is put as plain fact about real things."""
    return _stated_until(tokens) == len(tokens)


def object_claims(tokens: Sequence[Token]) -> Iterator[Statement[Formula]]:
    stated, said = _stated_until(tokens), words_of(tokens)
    found = mentions(tokens)
    if stated == len(tokens) and (more := comparison(tokens)):
        yield Statement(more, span_of(tokens[2:]))
        return
    for mention in found:
        if mention.end > stated:
            return
        span = span_of(tokens[mention.start : mention.end])
        before = line_of(tokens[max(0, mention.start - 6) : mention.start])
        rest = restriction(tokens, mention.end)
        if _is_denied(mention, before):
            # "no dogs, except..." and "no dogs, only a puppy" take part of it back.
            if not _has_kin(mention, found) and "except" not in said:
                yield Statement(mention.count((0, 0), rest), span)
        elif _is_affirmed(mention, tokens, said):
            low, high = mention.bounds or (VAGUE_COUNTS.get(mention.determiner, 1), None)
            if (number := _listed_count(mention, tokens)) is not None:
                yield Statement(mention.count((number, None if number else 0)), span_of(tokens))
                continue
            parts = list(_by_colour(mention, tokens, said))
            is_all = parts or (_THERE_ARE.search(before) and not (rest or _has_kin(mention, found)))
            # "Two people are sitting" leaves room for a third. And a caption makes so many counts
            # in passing that one more than the detector's ceiling is too weak a sign.
            if mention.bounds and low > 1 and not is_all:
                low -= 1
            yield Statement(mention.count((low, high if is_all else None)), span)
            yield from parts
            read = predicate(mention, tokens)
            if read and not _is_object(mention, tokens, found):
                count = Count(mention.kind, trait=read[0])
                is_of_all = before.endswith("all") or "all" in words_of(rest[:2])
                if is_of_all or mention.determiner == "both":
                    lacking = replace(read[0], holds=False)
                    count = Count(mention.kind, 0, 0, " ".join(mention.modifiers), lacking)
                yield Statement(count, span_of(tokens[mention.end : read[1]]))


def _listed_count(mention: Mention, tokens: Sequence[Token]) -> int | None:
    """A line of a list or a table: "Dogs: 2"."""
    is_line = mention.head == 0 and len(tokens) == mention.end + 2
    return tokens[-1].whole_number if is_line and tokens[-2].word in (":", "=", "|") else None


def _by_colour(
    whole: Mention, tokens: Sequence[Token], said: list[str]
) -> Iterator[Statement[Formula]]:
    """ "three dogs: two black and one white"."""
    if whole.bounds and said[whole.end : whole.end + 1] in ([":"], [","], ["("]):
        for at in range(whole.end + 1, len(said) - 1):
            is_last = at + 2 == len(said) or said[at + 2] in ("and", ",", ")", "ones", "one")
            if (number := tokens[at].whole_number) and said[at + 1] in COLOURS and is_last:
                count = Count(whole.kind, number, trait=Trait(COLOURS[said[at + 1]]))
                yield Statement(count, span_of(tokens[at : at + 2]))


def _is_object(mention: Mention, tokens: Sequence[Token], found: Sequence[Mention]) -> bool:
    """In "the cat on the chair is black", what follows isn't said of the chair."""
    before = tokens[mention.start - 1].word if mention.start else ""
    return before in _PREPOSITIONS - {"with"} or (
        mention is not found[0] and before not in ("and", ",", "is")
    )


def text_claims(tokens: Sequence[Token]) -> Iterator[Statement[Formula]]:
    """Words and numbers that the sentence says are written in the image."""
    said = words_of(tokens)
    if not _NOT_QUOTING.isdisjoint(said) or {"you", "we", "he", "she"} & {*said}:
        return
    for at, token in enumerate(tokens):
        if token.word != QUOTE and not (token.value is not None and token.word[0].isdigit()):
            continue
        is_written = said[at + 1 : at + 3] in (["is", "written"], ["is", "printed"])
        if is_written or _QUOTING.search(" ".join(said[max(0, at - 4) : at])):
            if token.value is None:
                yield Statement(Text(token.text), token.span)
            elif said[at - 1] not in ("displays", "displaying"):  # "displays 3 bars"
                yield Statement(Printed(token.value), token.span)


def _opens_clause(token: Token) -> bool:
    return token.is_mark or token.word in _CLAUSE_WORDS


def _stated_until(tokens: Sequence[Token]) -> int:
    """Where the first clause with a hedge in it begins. A hedge covers all that follows."""
    said = words_of(tokens)
    start = 0
    for at, token in enumerate(tokens):
        before, after = said[at - 1] if at else "", said[at + 1 : at + 2]
        # "He holds a cup and seems tired" and "a clock, indicating noon" state their first half.
        if _opens_clause(token) or (
            token.word in _UNSTATED and (before == "and" or token.word.endswith("ing"))
        ):
            start = at
        if token.word in ("such", "like") and not _LISTED.isdisjoint(said[:at]):
            continue  # "several items, such as a cup": the examples are what is there.
        is_ability = token.word == "can" and after not in (["see"], ["be"], ["not"], ["also"])
        is_ability = is_ability and before not in ("trash", "garbage", "soda", "a")
        is_inner_picture = at > 8 and is_image_word(token.word) and after == ["of"]
        is_plain = token.word in ("appear", "appears") and after in ([], ["in"])
        if (token.word in _UNSTATED and not is_plain) or is_ability or is_inner_picture:
            return start
    return len(tokens)


def _has_kin(mention: Mention, found: Sequence[Mention]) -> bool:
    return any(other is not mention and other.kind.labels & mention.kind.labels for other in found)


def _is_denied(mention: Mention, before: str) -> bool:
    if mention.determiner in ("no", "zero", "0"):
        return not before or before.endswith((",", ":")) or bool(_THERE_ARE.search(before))
    return mention.determiner in ("a", "an", "any") and bool(_THERE_ARE_NOT.search(before))


def _is_affirmed(mention: Mention, tokens: Sequence[Token], said: Sequence[str]) -> bool:
    if _is_negated(mention, tokens) or mention.determiner in ("any", "every", "your"):
        return False
    if tokens[mention.head].word in ADJECTIVE_NOUNS and mention.end - mention.head == 1:
        return False
    if (
        mention.head
        and tokens[mention.head].text.istitle()
        and not tokens[mention.head - 1].is_mark
    ):
        return False  # A name: "Apple", "the Red Bull Cup".
    opening = mention.start - (0 if mention.determiner else len(mention.modifiers))
    before = said[max(0, opening - 2) : opening]
    if before[-1:] and before[-1] in _NOT_SHOWN_AFTER and before[0] not in ("such", "well"):
        return False  # "a stop for buses"
    if _follows_infinitive(said, mention.start):
        return False  # "about to hit the ball"
    after = said[mention.end : mention.end + 2]
    is_generic = (
        opening == 0
        and (mention.determiner in ("a", "an") or (mention.plural and not mention.determiner))
        and after[:1] in (["is"], ["are"], ["has"], ["have"])
        and not (after[-1] in FUNCTION_WORDS - _DETERMINERS or after[-1].endswith(("ing", "ed")))
        and after[-1] not in ("visible", "present", "shown", "seen")
    )
    return not is_generic  # "Dogs are loyal", "A cat has whiskers"


def _is_negated(mention: Mention, tokens: Sequence[Token]) -> bool:
    """A negation covers its own clause, and what follows up to a "but"."""
    for token in tokens[mention.end :]:
        if _opens_clause(token) or token.word in ("and", "with"):
            break
        if token.word in _NEGATORS:
            return True
    for at in range(mention.head - 1, -1, -1):
        if tokens[at].word in ("but", ";"):
            break
        is_reply = at == 0 and tokens[0].word == "no" and tokens[1].is_mark
        if tokens[at].word in _NONE and not is_reply:
            return True
    return False


def _follows_infinitive(said: Sequence[str], start: int) -> bool:
    recent = said[max(0, start - 3) : start]
    return any(
        word == "to" and verb not in _DETERMINERS and not verb.isdigit()
        for word, verb in pairwise(recent)
    )
