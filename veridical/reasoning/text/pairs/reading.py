"""Reads an answer about two images into claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark, Reader, Tagged
from veridical.reasoning.text.asides import Span, overlap
from veridical.reasoning.text.fields import Leaf, Node, key_words
from veridical.reasoning.text.pairs import asking
from veridical.reasoning.text.pairs.asking import DOUBT, EVENTS, SAMENESS, PairQuestion
from veridical.reasoning.text.pairs.forms import (
    SOMETHING_DIFFERS,
    CameraMoved,
    Differs,
    Happened,
    Said,
)
from veridical.reasoning.text.statements.forms import Statement

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

_MOST_PARTS = 60
_JOINTS = ",;，、；"
_NEEDS_NO_QUESTION = ("only", "more", "fewer", *asking.QUALITIES)

Part = tuple[Tagged, Span]


def read_comparisons(answer: "Answer") -> list[Statement[Said]]:
    """In the order of the answer. If the question compares, one of them is main."""
    asked, read = answer.question.of_a_pair, answer.question.reader.read
    texts = [(each.text, each.span) for each in answer.sentences]
    texts += [member for each in answer.documents for member in _members("", each.tree)]
    if not 0 < len(texts) <= _MOST_PARTS:
        return []
    parts = [(read(text, labels.COMPARISON), at) for text, at in sorted(texts, key=lambda t: t[1])]
    found = list(_prose(asked, parts, answer.final))
    if reply := _reply(asked, answer, found, len(parts) == 1) if asked.compares else None:
        others = [] if answer.question.options else found
        found = [reply, *(claim for claim in others if not overlap(claim.span, [reply.span]))]
    elif asked.is_whole and not found:
        found = [
            Statement(
                _contrast(asked, parts, answer.question.reader), (parts[0][1][0], parts[-1][1][1])
            )
        ]
    found = _in_context(asked, sorted(found, key=lambda claim: claim.span), parts)
    if reply or not (found and asked.compares):
        return found
    # Where a narrower question was asked, a remark on the pictures isn't the answer to it.
    narrow = [claim for claim in found if not isinstance(claim.formula.atom, Differs | None)]
    fitting = found if asked.is_whole else narrow
    main = next((claim for claim in fitting if claim.formula.atom), (fitting or found)[0])
    return [replace(claim, main=claim is main) for claim in found]


def _members(key: str, node: Node) -> Iterator[tuple[str, Span]]:
    """Each value of JSON after its key, `true` and `false` among them."""
    if isinstance(node, Leaf):
        yield f"{key_words(key)}: {node.text}", node.span
    else:
        for own, member in node.members:
            yield from _members(own or key, member)


def _reply(
    asked: PairQuestion, answer: "Answer", found: list[Statement[Said]], is_alone: bool
) -> Statement[Said] | None:
    """A letter, a yes or a bare word, which takes its meaning from the question."""
    if not (reply := answer.conclusion):
        return None
    if reply.choice:
        return Statement(
            _option(asked, reply.choice[0], answer.question.reader), reply.choice[1], True
        )
    # The "no" of "no differences", or of {"different": false}, doesn't answer the question.
    is_own = reply.polarity and overlap(reply.polarity[1], (claim.span for claim in found))
    if reply.polarity and not is_own and (said := asked.replied(reply.polarity[0])):
        return Statement(said, reply.polarity[1], True)
    said = asked.completed(
        answer.question.reader.read(reply.sentence.text, labels.COMPARISON), is_alone
    )
    return Statement(said, reply.sentence.span, True) if said else None


def _option(asked: PairQuestion, option: str, reader: Reader) -> Said:
    read = reader.read
    text = read(option, labels.COMPARISON)
    polar = read(option, labels.ANSWER).with_role("yes", "no") if text.kind == "bare" else []
    if len(polar) == 1 and (said := asked.replied(polar[0].role == "yes")):
        return said
    parts = [(text, (0, len(option)))]
    saids = (each.formula for each in _in_context(asked, [*_prose(asked, parts, option)], parts))
    return asked.completed(text, True) or next((said for said in saids if said.atom), Said())


def _contrast(asked: PairQuestion, parts: list[Part], reader: Reader) -> Said:
    """Asked for the difference, an answer may give each image a sentence, and compare nothing."""
    if len(parts) != 2 or asked.text.kind == "open":
        return Said()
    text = reader.read(". ".join(part.text for part, _ in parts), labels.COMPARISON)
    marks = text.with_role(*labels.RELATIONS)
    return asking.meaning(text, marks[0]) if [m.role for m in marks] == ["change"] else Said()


def _prose(asked: PairQuestion, parts: list[Part], whole: str) -> Iterator[Statement[Said]]:
    """Under the heading "Background", "identical" isn't said of the whole pictures."""
    is_under = is_heading = False
    for at, (text, span) in enumerate(parts):
        is_under &= is_heading or "\n\n" not in whole[parts[at - 1][1][1] : span[0]]
        gap = whole[span[1] : parts[at + 1][1][0]] if at + 1 < len(parts) else None
        is_heading = gap is not None and _is_heading(text, "\n" in gap and not is_under)
        is_under |= is_heading
        for mark in text.with_role(*labels.RELATIONS) if text.kind == "states" else ():
            is_of_pair = bool(text.with_role("pics")) or (
                mark.role in (*SAMENESS, *_NEEDS_NO_QUESTION) and asking.names_images(text)
            )
            if not is_heading and (asked.compares or is_of_pair):
                is_in_scope = is_of_pair or (asked.is_whole and not is_under)
                yield Statement(_stated(asked, text, mark, is_in_scope), _clause(text, mark, span))


def _is_heading(text: Tagged, may_open: bool) -> bool:
    """ "Added" claims nothing, since the next line may say "none"."""
    labelling = text.with_role("thing", *EVENTS)
    is_label = any(mark.text == text.text.strip("#:： ") for mark in labelling)
    return is_label or text.chance("heading") >= DOUBT or (may_open and text.kind == "bare")


def _stated(asked: PairQuestion, text: Tagged, mark: Mark, is_of_wholes: bool) -> Said:
    said = asking.meaning(text, mark)
    if text.with_role("nothing"):
        return said.negated() if isinstance(said.atom, Happened) else Said()
    if not isinstance(said.atom, Differs):
        return said
    if not is_of_wholes:
        return Said()
    is_of_images = said.atom.is_of_images or asking.names_images(asked.text)
    return replace(said, atom=replace(said.atom, is_of_images=is_of_images))


def _clause(text: Tagged, mark: Mark, span: Span) -> Span:
    """The words round a relation and its marks. A field's key has no place, so its value stands."""
    words = text.text
    if len(words) != span[1] - span[0]:
        return span
    ends = [at for m in (mark, *text.tied_to(mark, *labels.COMPARISON.roles)) for at in m.span]
    start = max(words.rfind(joint, 0, min(ends)) for joint in _JOINTS) + 1
    end = min((at for j in _JOINTS if (at := words.find(j, max(ends))) >= 0), default=len(words))
    others = [each for each in text.with_role(*labels.RELATIONS) if each != mark]
    if any(start <= each.span[0] < end for each in others):  # Claims can't share their words.
        start, end = min(ends), max(ends)
    return span[0] + end - len(words[start:end].lstrip()), span[0] + len(words[:end].rstrip())


def _in_context(
    asked: PairQuestion, claims: list[Statement[Said]], parts: Sequence[Part]
) -> list[Statement[Said]]:
    """One part of an answer may say how another is meant: "the same, but for the lamp"."""
    texts, saids = [text for text, _ in parts], [claim.formula for claim in claims]
    is_limited, is_of_looks = (
        any(text.chance(flag) >= DOUBT for text in texts) for flag in ("but", "looks")
    )
    marks = [mark for text in texts for mark in text.marks]
    roles = {mark.role for mark in marks if not (mark.owner and mark.owner.role == "same")}
    singles_out = len(texts) > 1 and ("first" in roles) != ("second" in roles)
    told = [said.atom for said in saids if said.holds and isinstance(said.atom, Differs | Happened)]
    is_reserved = is_limited or is_of_looks or singles_out or asked.excepts or bool(told)
    # "A discount was added. The screenshots match" may tell of what both show.
    ends_same = bool(texts[-1].with_role("same")) and not (is_limited or "second" in roles)
    # One thing gone and another come may be how an answer tells of a move or a new colour.
    is_swap = {"added", "removed"} <= {a.events[0] for a in told if isinstance(a, Happened)}

    def meant(said: Said) -> Said:
        atom = said.atom
        if isinstance(atom, Differs | Happened) and not said.holds and is_reserved:
            return Said()
        if said.holds and ends_same and (isinstance(atom, Happened) or said.says_more):
            return Said()
        if isinstance(atom, Differs):
            if said.holds and is_of_looks:
                return Said()
            is_of_images = atom.is_of_images and "vague" not in roles  # "The same shoe"
            return replace(said, atom=replace(atom, is_of_images=is_of_images))
        if asked.is_turned_round and isinstance(atom, Happened | CameraMoved):
            return SOMETHING_DIFFERS if said.holds else Said()
        if is_swap and isinstance(atom, Happened) and atom.events[0] in ("added", "removed"):
            return Said(Happened((*atom.events, "moved", "recoloured")), says_more=True)
        return said

    return [replace(claim, formula=meant(claim.formula)) for claim in claims]
