"""Reads an answer about two images into claims."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from veridical.reasoning.languages.words import pattern
from veridical.reasoning.text.asides import Span, overlap, without_code
from veridical.reasoning.text.conclusion import Conclusion, marked
from veridical.reasoning.text.pairs.asking import PairQuestion
from veridical.reasoning.text.pairs.contrasts import across, contrast
from veridical.reasoning.text.pairs.forms import (
    SOMETHING_DIFFERS,
    CameraMoved,
    Differs,
    Happened,
    Said,
)
from veridical.reasoning.text.pairs.statements import Topic, statement
from veridical.reasoning.text.pairs.wording import (
    BOTH,
    FIRST,
    SECOND,
    TAGS,
    WORDS,
    as_prose,
    clause_spans,
    is_heading,
    segments,
    tagged,
    trimmed,
)
from veridical.reasoning.text.sentences import sentences
from veridical.reasoning.text.statements.forms import Statement

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

_MOST_WORDS_APART = 4
_JSON_ANSWER = re.compile(r'(?i)"(?:answer|result|choice|response)"\s*:\s*"?$')
# "They are actually the same" takes nothing back.
_SECOND_THOUGHT = re.compile(rf"(?i)(?!actually){pattern('second_thoughts')}")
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
    WORDS["plain"] | WORDS["asking"] | TAGS | {"differences", "changes", "analysis", "findings"}
)
_NEW_SUBJECT = re.compile(r"(?:the|it|they|one|someone|something)\b")
_EXCEPTION = re.compile(r"(?:except|apart from|aside from|other than|save for|besides)\b")
_SAME_WORD = re.compile(r"\b(?:same|identical|match|unchanged)\b")
_OF_BOTH = re.compile(rf"(?:yes )?(?:{BOTH}|they|both|these)(?!\w)")
_RESERVATION = re.compile(
    rf"\b(?:{_EXCEPTION.pattern}|but|however|although|though|otherwise|whereas|almost|nearly"
    r"|essentially|virtually|basically|mostly|largely|practically|only difference|else|no other)\b"
)
_BUT_FOR = re.compile(
    r"\b(?:same|identical|copy|duplicate)(?: \S+){0,3} (?:with(?! (?:no|zero|the same|identical)\b)"
    r"|without(?! any\b)|plus|minus|just|only|save|barring|until|yet|(?<!no )different"
    r"|one(?! another))\b|\b(?:vs|versus|rather than|instead(?! of an?\b))\b(?! [①②])"
    r"|\b(?:is|are) (?:\w+ )?now\b|\b(?:change|difference)s? there\b(?! (?:is|are))"
)


def read_comparisons(answer: "Answer") -> list[Statement[Said]]:
    """In the order of the answer. If the question compares, one of them is main."""
    asked, text, lone = answer.question.of_a_pair, without_code(answer.final), answer.lone_value
    if lone and _JSON_ANSWER.search(text[: lone.span[0]][-40:]):
        text = " " * lone.span[0] + lone.text
    text = as_prose(text)
    for thought in list(_SECOND_THOUGHT.finditer(text))[-1:]:
        text = " " * thought.end() + text[thought.end() :]
    options = answer.question.options
    reply = _reply(asked, options, text) if asked.topic.compares else None
    found = [reply] if reply else []
    if not (reply and options):
        taken = [claim.span for claim in found]
        found += [claim for claim in _prose(text, asked.topic) if not overlap(claim.span, taken)]
    found = sorted(_in_context(found, text), key=lambda claim: claim.span)
    if asked.is_turned_round:
        found = [replace(claim, formula=_undirected(claim.formula)) for claim in found]
    if not asked.topic.compares or reply:
        return found
    if not found:
        return _implied(asked, text)
    # Where a narrower question was asked, a remark on the pictures isn't the answer to it.
    narrow = [claim for claim in found if not isinstance(claim.formula.atom, Differs | None)]
    fitting = found if asked.topic.is_whole else narrow
    main = next((claim for claim in fitting if claim.formula.atom), (fitting or found)[0])
    return [replace(claim, main=claim is main) for claim in found]


def _implied(asked: PairQuestion, text: str) -> list[Statement[Said]]:
    """Asked for the difference, an answer may name one with no word that compares."""
    spans = list(segments(text))
    said = asked.named(tagged(text))
    if asked.topic.is_whole and not said:
        halves = [tagged(text[a:b]) for a, b in spans]
        is_sought = re.search(r"differ|chang|same|identical", asked.text)  # "Compare" asks less.
        said = (contrast(halves, _MOST_WORDS_APART) if is_sought else None) or Said()
    if not (said and spans):
        return []
    return [Statement(said, trimmed(text, (spans[0][0], spans[-1][1])), True)]


def _reply(asked: PairQuestion, options: dict[str, str], text: str) -> Statement[Said] | None:
    """A letter, a yes or a bare word, which takes its meaning from the question."""
    said_in = sentences(text)
    opening = Conclusion(said_in[0], False, options) if said_in else None
    if not (reply := marked(said_in, options) or opening):
        return None
    if reply.choice:
        return Statement(_option(asked, reply.choice[0]), reply.choice[1], True)
    if reply.polarity and (said := asked.if_yes()):
        return Statement(said if reply.polarity[0] else said.negated(), reply.polarity[1], True)
    start, line = reply.sentence.start, reply.sentence.text[:400]
    first = re.split(r"[.,;!](?!\d)| because | since ", line)[0]
    span = trimmed(text, (start, start + len(first)))
    worded = {tagged(each).removeprefix("the ") for each in (line, first)}
    for option in options.values():
        if tagged(option).removeprefix("the ") in worded:
            return Statement(_option(asked, option), span, True)
    if first.strip() and (said := asked.completed(tagged(first))):
        return Statement(said, span, True)
    return None


def _option(asked: PairQuestion, option: str) -> Said:
    text = tagged(option)
    if text in ("yes", "no", "true", "false") and (said := asked.if_yes()):
        return said if text in ("yes", "true") else said.negated()
    if said := asked.completed(text):
        return said
    claims = _in_context(list(_prose(option, asked.topic)), option)
    return next((claim.formula for claim in claims if claim.formula.atom), Said())


def _under_headings(text: str, topic: Topic) -> Iterator[tuple[Span, Topic]]:
    """Under the heading "Background", "identical" isn't said of the whole pictures."""
    own, last_end, is_first = topic, 0, False
    for start, end in segments(text):
        if "\n\n" in text[last_end:start] and not is_first:
            own = topic
        if is_first := is_heading(text, (start, end)):
            is_part = set(tagged(text[start:end]).split()) - _OF_NO_PART
            own = replace(topic, is_whole=False) if is_part else topic
        last_end = end
        yield (start, end), own


def _prose(text: str, whole: Topic) -> Iterator[Statement[Said]]:
    for span, topic in _under_headings(text, whole):
        sentence = tagged(text[slice(*span)])
        if text[span[1] - 1] == "?" or not WORDS["intents"].isdisjoint(sentence.split()[:6]):
            continue
        if not _NOT_FOUND.search(sentence) and (said := across(sentence)):
            yield Statement(said, trimmed(text, span))
            continue
        found = _by_clause(text, span, sentence, topic)
        is_unread = topic.compares and not any(claim.formula.atom for claim in found)
        said = contrast(_BUT.split(sentence)) if is_unread else None
        yield from [Statement(said, trimmed(text, span))] if said else found


def _by_clause(text: str, whole: Span, sentence: str, topic: Topic) -> list[Statement[Said]]:
    """A hedge, a denial or "in both" carries on to the next clauses."""
    found: list[Statement[Said]] = []
    is_hedged = is_denied = is_in_both = False
    for span in clause_spans(text, whole):
        clause = tagged(text[slice(*span)])
        is_hedged |= bool(WORDS["hedges"] & {*clause.split()} or _NOT_FOUND.search(clause))
        is_in_both = is_in_both and not _RESERVATION.search(sentence)
        is_in_both |= bool(_IN_BOTH.search(text[slice(*span)]))
        is_negative = len(clause) > 2 and not WORDS["negators"].isdisjoint(clause.split())
        is_listed = is_denied and not is_negative and not _OWN_VERB.search(clause)
        is_listed = is_listed and not _NEW_SUBJECT.match(clause)
        is_denied = is_negative or is_listed
        if is_listed and not _SAME_WORD.search(clause):  # "Nothing was added, moved or changed"
            clause = f"nothing {clause}"
        # "... and are the same" is said of whatever the sentence began with.
        has_subject = not re.match(r"(?:is|are|looks?)\b", clause) or _OF_BOTH.match(sentence)
        said = statement(clause, topic if has_subject else replace(topic, is_whole=False))
        if said is None and topic.is_whole and found and _is_exception(clause):
            said = SOMETHING_DIFFERS
        if said and _is_event(said) and SECOND not in clause:
            said = Said() if is_in_both or is_heading(text, whole) else said
        if said:
            found.append(Statement(Said() if is_hedged else said, trimmed(text, span)))
    return found


def _is_exception(clause: str) -> bool:
    words = set(clause.split())
    return bool(_EXCEPTION.match(clause)) and not words & (WORDS["unseen"] | {"that", "this"})


def _undirected(said: Said) -> Said:
    if isinstance(said.atom, Happened | CameraMoved):
        return SOMETHING_DIFFERS if said.holds else Said()
    return said


def _in_context(claims: list[Statement[Said]], text: str) -> list[Statement[Said]]:
    """The claims, each weakened to what it must mean in this text."""
    return _with_swaps(_with_reservations(claims, text))


def _is_event(said: Said) -> bool:
    return said.holds and isinstance(said.atom, Happened)


def _with_reservations(claims: list[Statement[Said]], text: str) -> list[Statement[Said]]:
    """One part of an answer may say how another is meant: "the same, but for the lamp"."""
    whole = tagged(text)
    words = set(whole.split())
    saids = [claim.formula for claim in claims if claim.formula.atom]
    singles_out = (FIRST in words) != (SECOND in words) and len(list(segments(text))) > 1
    is_reserved = (
        singles_out
        or bool(_RESERVATION.search(whole) or _BUT_FOR.search(whole) or words & WORDS["turns"])
        or any(said.holds and isinstance(said.atom, Differs | Happened) for said in saids)
    )
    is_of_looks = bool(words & (WORDS["looks"] - WORDS["shades"] | WORDS["sizes"]))
    is_of_things = re.search(r"\bsame (?!image|picture|photo|in |as |and |with )\w", whole)

    # "A discount was added. The screenshots match" may tell of what both show.
    ends_same = claims and _says_same(claims[-1], text) and not _RESERVATION.search(whole)

    def meant(claim: Statement[Said]) -> Said:
        said = claim.formula
        is_named = said.holds and isinstance(said.atom, Differs) and said.says_more
        if ends_same and (_is_event(said) or is_named):
            return said if {FIRST, SECOND} & set(tagged(text[slice(*claim.span)])) else Said()
        if not said.holds and isinstance(said.atom, Differs | Happened) and is_reserved:
            return Said()
        if not isinstance(said.atom, Differs):
            return said
        if said.holds and is_of_looks and not (said.says_more and said.atom.level != "look"):
            return Said()
        return replace(said, atom=replace(said.atom, is_of_images=False)) if is_of_things else said

    return [replace(claim, formula=meant(claim)) for claim in claims]


def _says_same(claim: Statement[Said], text: str) -> bool:
    if isinstance(claim.formula.atom, Differs):
        return not claim.formula.holds
    words = tagged(text[slice(*claim.span)])
    return bool(_OF_BOTH.match(words) and _SAME_WORD.search(words))


def _with_swaps(claims: list[Statement[Said]]) -> list[Statement[Said]]:
    """One thing gone and another come may be how an answer tells of a move or a new colour."""
    told = [claim.formula.atom for claim in claims if _is_event(claim.formula)]
    if not {"added", "removed"} <= {atom.events[0] for atom in told if isinstance(atom, Happened)}:
        return claims

    def widened(said: Said) -> Said:
        atom = said.atom
        if said.holds and isinstance(atom, Happened) and atom.events[0] in ("added", "removed"):
            return Said(Happened((*atom.events, "moved", "recoloured")), says_more=True)
        return said

    return [replace(claim, formula=widened(claim.formula)) for claim in claims]
