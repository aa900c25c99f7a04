"""Reads what one sentence asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.languages.words import FUNCTION_WORDS, pattern, words
from veridical.reasoning.text.sentences import QUOTE, Sentence, Token, line_of, words_of
from veridical.reasoning.text.statements.comparing import yes_and_no
from veridical.reasoning.text.statements.forms import AllOf, AnyOf, Category, Count, Formula, Text
from veridical.reasoning.text.statements.mentions import (
    Mention,
    clause,
    is_image_word,
    mentions,
    restriction,
)
from veridical.reasoning.text.statements.predicates import predicate

_IMAGE = rf"(?:the|this|my) (?:\w+ )?{pattern('images')}"
_LEAD = rf"(?:(?:please|so|and|now|ok|okay|question|q|:|,|(?:in|looking at|from) {_IMAGE}) )*"
_EXISTS = re.compile(
    rf"{_LEAD}(?:(?:is|are) there|(?:do|can) you (?:see|spot|find)"
    rf"|does {_IMAGE} (?:contain|show|have|include|feature|depict)"
    rf"|(?:is|are)(?= (?:a|an|any) .*(?:visible|present|shown|in {_IMAGE})))"
    r" (?:(?:a total of|exactly|only|just|also) )*"
)
_HOW_MANY = re.compile(
    rf"{_LEAD}(?:(?:can you |could you )?(?:tell me |count )?how many"
    r"|(?:can you |could you )?count(?: all)?(?: the)?(?: number of)?"
    r"|what is the (?:total )?number of) "
)
_WHICH_TRAIT = re.compile(
    r"what (?:colou?r (?:is|are)|colou?r's) |what is the colou?r of "
    rf"|(?P<side>(?:on )?(?:which|what) side (?:of {_IMAGE} )?is |where is )"
)
_TRANSCRIBE = re.compile(
    r"\bwhat (?:does|do) .* (?:say|read)$|\bwhat .*\b(?:written|printed)\b|^(?:read|transcribe) "
)
_FIELD = re.compile(rf"(?:what|how much) (?:is|was) the (?:\w+ )?({pattern('fields')})\b")
_OR_NOT = re.compile(r"(?: [,(:])? (?:or not|yes or no|yes no)(?: \))?$")

_DIRECT = words("auxiliaries") | {"what", "which", "who", "where", "when", "how"}
_NOT_A_FACT = (words("hedges", "likenesses", "negators") - {"appear", "appears"}) | {"else"}
_VISIBLE = words("places") | {word for phrase in NOUNS for word in phrase}
_PREPOSITIONS = words("prepositions") - {"for", "about", "of", "as", "like"}
_LOOKING = words("looking")
_DOCUMENTS, _FILLERS = words("documents"), words("fillers")
_NOUN_ENDS = FUNCTION_WORDS | words("after_nouns")


@dataclass(frozen=True)
class Goal:
    task: Literal["open", "fact", "yes_no", "count", "colour", "side", "text", "value"] = "open"
    """`fact` wants one fact, of a sort that we can't read. `open` wants prose."""
    if_yes: Formula | None = None
    """For `yes_no`: what "Yes" claims."""
    if_no: Formula | None = None
    """Where that is less than the denial of `if_yes`."""
    subject: Category | None = None
    """For `colour` and `side`."""
    counted: Count | None = None
    """For `count`: what is counted."""
    label: str = ""
    """For `value`: the word that the number is printed beside."""


def read_goal(sentence: Sentence) -> Goal:
    tokens = sentence.tokens
    line = line_of(tokens)
    if replies := yes_and_no(tokens):
        return Goal("yes_no", *replies)
    if match := _WHICH_TRAIT.match(line):
        rest = tokens[match[0].count(" ") :]
        found = mentions(rest)
        is_plain = found and found[0].start == 0 and not restriction(rest, found[0].end)
        if is_plain and (match["side"] or found[0].has_colour):
            return Goal("side" if match["side"] else "colour", subject=found[0].kind)
    elif match := _HOW_MANY.match(line):
        if counted := _subject(tokens[match[0].count(" ") :]):
            return Goal("count", counted=counted)
    elif match := _EXISTS.match(line):
        if formula := _existence(tokens[match[0].count(" ") :]):
            return Goal("yes_no", if_yes=formula)
    elif match := _FIELD.match(line):
        after = line[match.end() :].split()
        if all(word in _DOCUMENTS | _FILLERS or is_image_word(word) for word in after):
            return Goal("value", label=match[1])
    elif _TRANSCRIBE.search(line) and not {"language", "font", "colour", "color"} & {*line.split()}:
        return Goal("text")
    describes = not _LOOKING.isdisjoint(line.split()) or re.match(r"what is in\b", line)
    return Goal("fact" if tokens[0].word in _DIRECT and not describes else "open")


def _existence(tokens: Sequence[Token]) -> Formula | None:
    if choice := _OR_NOT.search(line_of(tokens)):
        tokens = tokens[: -choice[0].count(" ")]
    said = words_of(tokens)
    if said.count(QUOTE) == 1 and said[:2] in (["the", "word"], ["the", "text"], ["the", "words"]):
        return Text(tokens[said.index(QUOTE)].text)
    found = mentions(tokens)
    if (
        len(found) == 2
        and said[found[0].end] in ("and", "or")
        and found[1].start == found[0].end + 1
    ):
        first, second = _subject(tokens[: found[0].end]), _subject(tokens[found[1].start :])
        if not (first and second) or second.qualifier:
            return None
        return (AllOf if said[found[0].end] == "and" else AnyOf)((first, second))
    return _subject(tokens)


def _subject(tokens: Sequence[Token]) -> Count | None:
    """The things that the tokens begin by naming, if they are things to look for."""
    if not tokens or not _NOT_A_FACT.isdisjoint(words_of(tokens)):
        return None
    found = mentions(tokens)
    if not found or not _opens(found[0], tokens):
        return _unknown_subject(tokens)
    mention = found[0]
    rest = restriction(tokens, mention.end)
    if (read := predicate(mention, tokens)) and read[1] == len(tokens) and not mention.modifiers:
        return replace(mention.count(mention.bounds or (1, None)), trait=read[0])
    next_clause = mention.end + len(clause(tokens, mention.end)) + 1
    if (rest and not _is_visible(rest)) or restriction(tokens, next_clause):
        return None
    numbered = mention.determiner and tokens[mention.start].value is not None
    if numbered and mention.bounds is None:
        return None
    return mention.count(mention.bounds or (1, None), rest)


def _opens(mention: Mention, tokens: Sequence[Token]) -> bool:
    before = words_of(tokens[: mention.start])
    if not mention.determiner:
        return before == list(mention.modifiers)
    return not before or (len(before) == 2 and mention.bounds is not None)  # "at least"


def _unknown_subject(tokens: Sequence[Token]) -> Count | None:
    """ "a lamp": a noun that only another detector may know. Its label is its name."""
    start = int(tokens[0].word in ("a", "an", "any"))
    name = words_of(takewhile(lambda token: token.word not in _NOUN_ENDS, clause(tokens, start)))
    if not name or tokens[0].value is not None or restriction(tokens, start + len(name)):
        return None
    label = " ".join(name)
    return Count(Category(label, includes=(label,)))


def _is_visible(rest: Sequence[Token]) -> bool:
    """True for "are on the sofa". False for "live in France" and "can this bus hold"."""
    said = [word for word in words_of(rest) if word not in ("is", "are", "there", "visible")]
    if any(token.text[0].isupper() and not token.text.isupper() for token in rest):
        return False
    if said[0].endswith("ing"):
        return len(said) == 1 or any(w in _VISIBLE or is_image_word(w) for w in said)
    generic = said[1:2] in (["a"], ["an"]) and not any(map(is_image_word, said))
    return said[0] in _PREPOSITIONS and not generic and not _VISIBLE.isdisjoint(said)
