"""Reads an answer about two images into claims."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from veridical.reasoning.text import conclusion
from veridical.reasoning.text.asides import Span, without_code
from veridical.reasoning.text.conclusion import Conclusion
from veridical.reasoning.text.pairs.asking import PairQuestion
from veridical.reasoning.text.pairs.context import (
    EXCEPTION,
    OF_BOTH,
    RESERVATION,
    SAME_WORD,
    in_context,
    is_event,
)
from veridical.reasoning.text.pairs.contrasts import across, contrast
from veridical.reasoning.text.pairs.forms import CameraMoved, Differs, Happened, Said
from veridical.reasoning.text.pairs.statements import Topic, statement
from veridical.reasoning.text.pairs.wording import (
    MARKS,
    SECOND,
    WORDS,
    as_prose,
    clauses,
    is_heading,
    marked,
    sentences,
    trimmed,
)
from veridical.reasoning.text.sentences import sentences as whole_sentences
from veridical.reasoning.text.statements.forms import Statement

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

_MOST_WORDS_APART = 4
_JSON_ANSWER = re.compile(r'(?i)"(?:answer|result|choice|response)"\s*:\s*"?$')
_SECOND_THOUGHT = re.compile(r"\b(?:wait|on second thought|correction|scratch that)\b", re.I)
_BUT = re.compile(r"\b(?:while|whereas|but)\b")
_OWN_VERB = re.compile(r"\b(?:is|are|was|were|has|have|only|just|except|apart|aside|other than)\b")
# What follows these was sought, supposed or said by someone else, and isn't what was found.
_NOT_FOUND = re.compile(
    r"\b(?:(?:check|look|search|scann?|watch|test|inspect)(?:ed|ing)?(?: \S+){0,3} for(?! me\b)"
    r"|you (?:said|say|mention\w*|told|think|thought|claim\w*|expect\w*|can|could)|for example"
    r"|common(?:ly)? (?:differences|changes)|typical\w*|usually|often|normally|in case)\b"
    r"|\b(?:(?:can not|unable to) (?:compare|(?:tell|say) what)|tell me|let me know)\b"
    r"|^to (?!me\b|my\b|sum|conclude|answer|be\b|the\b)"
)
_IN_BOTH = re.compile(r"\b(?:in|from) (?:both|each)\b|^\W*(?:both|each)\b", re.I)
_OF_NO_PART = (
    WORDS["plain"] | WORDS["asking"] | MARKS | {"differences", "changes", "analysis", "findings"}
)
_NEW_SUBJECT = re.compile(r"(?:the|it|they|one|someone|something)\b")


def read_comparisons(answer: "Answer") -> list[Statement[Said]]:
    """In the order of the answer. If the question compares, one of them is main."""
    asked, text, lone = answer.question.of_a_pair, without_code(answer.final), answer.lone_value
    if lone and _JSON_ANSWER.search(text[: lone.span[0]][-40:]):
        text = " " * lone.span[0] + lone.text
    text = as_prose(text)
    for thought in list(_SECOND_THOUGHT.finditer(text))[-1:]:
        text = " " * thought.end() + text[thought.end() :]
    reply = _reply(asked, text) if asked.topic.compares else None
    found = [reply] if reply else []
    if not (reply and asked.options):
        found += [
            claim
            for claim in _prose(text, asked.topic)
            if not reply or claim.span[1] <= reply.span[0] or reply.span[1] <= claim.span[0]
        ]
    found = in_context(found, text)
    found.sort(key=lambda claim: claim.span)
    if asked.is_turned_round:
        found = [replace(claim, formula=_undirected(claim.formula)) for claim in found]
    if not asked.topic.compares or reply:
        return found
    if not found:
        return _implied(asked, text)
    # Where a narrower question was asked, a remark on the pictures isn't the answer to it.
    fitting = [
        claim
        for claim in found
        if asked.topic.is_whole or not isinstance(claim.formula.atom, Differs | None)
    ]
    main = next((claim for claim in fitting if claim.formula.atom), (fitting or found)[0])
    return [replace(claim, main=claim is main) for claim in found]


def _implied(asked: PairQuestion, text: str) -> list[Statement[Said]]:
    """PairQuestion for the difference, an answer may name one with no word that compares."""
    spans = list(sentences(text))
    said = asked.named(marked(text))
    if asked.topic.is_whole and not said:
        halves = [marked(text[a:b]) for a, b in spans]
        is_sought = re.search(r"differ|chang|same|identical", asked.text)  # "Compare" asks less.
        said = (contrast(halves, _MOST_WORDS_APART) if is_sought else None) or Said()
    return (
        [Statement(said, trimmed(text, (spans[0][0], spans[-1][1])), True)]
        if said and spans
        else []
    )


def _reply(asked: PairQuestion, text: str) -> Statement[Said] | None:
    """A letter, a yes or a bare word, which takes its meaning from the question."""
    said_in = whole_sentences(text)
    opening = Conclusion(said_in[0], False, asked.options) if said_in else None
    if not (reply := conclusion.marked(said_in, asked.options) or opening):
        return None
    if reply.choice:
        return Statement(_option(asked, reply.choice[0]), reply.choice[1], True)
    if reply.polarity and (said := asked.if_yes()):
        return Statement(said if reply.polarity[0] else said.negated(), reply.polarity[1], True)
    start, line = reply.sentence.start, reply.sentence.text[:400]
    first = re.split(r"[.,;!](?!\d)| because | since ", line)[0]
    span = trimmed(text, (start, start + len(first)))
    worded = {marked(each).removeprefix("the ") for each in (line, first)}
    for option in asked.options.values():
        if marked(option).removeprefix("the ") in worded:
            return Statement(_option(asked, option), span, True)
    if first.strip() and (said := asked.completed(marked(first))):
        return Statement(said, span, True)
    return None


def _option(asked: PairQuestion, option: str) -> Said:
    text = marked(option)
    if text in ("yes", "no", "true", "false") and (said := asked.if_yes()):
        return said if text in ("yes", "true") else said.negated()
    if said := asked.completed(text):
        return said
    claims = in_context(list(_prose(option, asked.topic)), option)
    return next((claim.formula for claim in claims if claim.formula.atom), Said())


def _under_headings(text: str, topic: Topic) -> Iterator[tuple[Span, Topic]]:
    """Under the heading "Background", "identical" isn't said of the whole pictures."""
    own, last_end, is_first = topic, 0, False
    for start, end in sentences(text):
        if "\n\n" in text[last_end:start] and not is_first:
            own = topic
        if is_first := is_heading(text, (start, end)):
            is_part = set(marked(text[start:end]).split()) - _OF_NO_PART
            own = replace(topic, is_whole=False) if is_part else topic
        last_end = end
        yield (start, end), own


def _prose(text: str, whole: Topic) -> Iterator[Statement[Said]]:
    for (start, end), topic in _under_headings(text, whole):
        sentence = marked(text[start:end])
        if text[start:end].endswith("?") or not WORDS["intents"].isdisjoint(sentence.split()[:6]):
            continue
        if _NOT_FOUND.search(sentence) is None and (said := across(sentence)):
            yield Statement(said, trimmed(text, (start, end)))
            continue
        found: list[Statement[Said]] = []
        is_hedged = is_denied = is_in_both = False
        for span in clauses(text, (start, end)):
            clause = marked(text[slice(*span)])
            is_hedged = is_hedged or not WORDS["hedges"].isdisjoint(clause.split())
            is_hedged = is_hedged or bool(_NOT_FOUND.search(clause))
            is_in_both = bool(_IN_BOTH.search(text[slice(*span)])) or (
                is_in_both and not RESERVATION.search(sentence)
            )
            is_negative = len(clause) > 2 and not WORDS["negators"].isdisjoint(clause.split())
            is_listed = is_denied and not is_negative and not _OWN_VERB.search(clause)
            is_listed = is_listed and not _NEW_SUBJECT.match(clause)
            is_denied = is_negative or is_listed
            if is_listed and not SAME_WORD.search(clause):  # "Nothing was added, moved or changed"
                clause = f"nothing {clause}"
            # "... and are the same" is said of whatever the sentence began with.
            has_subject = not re.match(r"(?:is|are|looks?)\b", clause) or OF_BOTH.match(sentence)
            said = statement(clause, topic if has_subject else replace(topic, is_whole=False))
            if said is None and topic.is_whole and found and _is_exception(clause):
                said = Said(Differs("look"), says_more=True)
            if said and is_event(said) and not clause.count(SECOND):
                said = Said() if is_in_both or is_heading(text, (start, end)) else said
            if said:
                found.append(Statement(Said() if is_hedged else said, trimmed(text, span)))
        if not any(claim.formula.atom for claim in found) and (
            said := contrast(_BUT.split(sentence))
        ):
            found = [Statement(said, trimmed(text, (start, end)))] if topic.compares else found
        yield from found


def _is_exception(clause: str) -> bool:
    words = set(clause.split())
    return bool(EXCEPTION.match(clause)) and not words & (WORDS["unseen"] | {"that", "this"})


def _undirected(said: Said) -> Said:
    if isinstance(said.atom, Happened | CameraMoved):
        return Said(Differs("look"), says_more=True) if said.holds else Said()
    return said
