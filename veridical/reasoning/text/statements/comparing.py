"""Questions on what things are like: "Is the cat black?", "Are there more cats than dogs?"."""

from collections.abc import Sequence
from dataclasses import replace

from veridical.reasoning.text.sentences import Token, words_of
from veridical.reasoning.text.statements.forms import AnyOf, Count, Formula, More, Not
from veridical.reasoning.text.statements.mentions import mentions, restriction
from veridical.reasoning.text.statements.predicates import predicate


def yes_and_no(tokens: Sequence[Token]) -> tuple[Formula, Formula] | None:
    """What each reply claims. Both are weak: "the cat" may be any of several, or none."""
    said, found = words_of(tokens), mentions(tokens)
    if more := comparison(tokens):
        return (more, Not(more)) if said[:2] == ["are", "there"] else None
    if (
        not found
        or said[0] not in ("is", "are")
        or found[0].determiner not in ("the", "this", "these")
    ):
        return None
    first, is_all = found[0], said[1] in ("all", "both")
    read = predicate(first, tokens)
    if first.start != 1 + is_all or not read or read[1] != len(tokens):
        return None
    has, lacks = (
        Count(first.kind, trait=read[0]),
        Count(first.kind, trait=replace(read[0], holds=False)),
    )
    if first.modifiers:  # "No" may then mean that no such thing is there.
        return replace(has, qualifier=" ".join(first.modifiers)), Not(AnyOf(()))
    return Not(lacks) if is_all else has, AnyOf((lacks, Not(Count(first.kind))))


def comparison(tokens: Sequence[Token]) -> More | None:
    """ "there are more cats than dogs", either way round."""
    said, found = words_of(tokens), mentions(tokens)
    if len(found) != 2 or sorted(said[:2]) != ["are", "there"] or restriction(tokens, found[1].end):
        return None
    a, b = found
    if a.head != 3 or said[a.end : b.head] != ["than"] or said[2] not in ("more", "fewer", "less"):
        return None
    return More(a.kind, b.kind) if said[2] == "more" else More(b.kind, a.kind)
