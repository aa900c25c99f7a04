"""How the claims of one answer about two images qualify each other."""

import re
from dataclasses import replace

from veridical.reasoning.text.pairs.forms import Differs, Happened, Said
from veridical.reasoning.text.pairs.wording import BOTH, FIRST, SECOND, WORDS, marked, sentences
from veridical.reasoning.text.statements.forms import Statement

EXCEPTION = re.compile(r"(?:except|apart from|aside from|other than|save for|besides)\b")
SAME_WORD = re.compile(r"\b(?:same|identical|match|unchanged)\b")
OF_BOTH = re.compile(rf"(?:yes )?(?:{BOTH}|they|both|these)(?!\w)")
RESERVATION = re.compile(
    rf"\b(?:{EXCEPTION.pattern}|but|however|although|though|otherwise|whereas|almost|nearly"
    r"|essentially|virtually|basically|mostly|largely|practically|only difference|else|no other)\b"
)
_BUT_FOR = re.compile(
    r"\b(?:same|identical|copy|duplicate)(?: \S+){0,3} (?:with(?! (?:no|zero|the same|identical)\b)"
    r"|without(?! any\b)|plus|minus|just|only|save|barring|until|yet|(?<!no )different"
    r"|one(?! another))\b|\b(?:vs|versus|rather than|instead(?! of an?\b))\b(?! [①②])"
    r"|\b(?:is|are) (?:\w+ )?now\b|\b(?:change|difference)s? there\b(?! (?:is|are))"
)


def in_context(claims: list[Statement[Said]], text: str) -> list[Statement[Said]]:
    """The claims, each weakened to what it must mean in this text."""
    return _with_swaps(_with_reservations(claims, text))


def is_event(said: Said) -> bool:
    return said.holds and isinstance(said.atom, Happened)


def _with_reservations(claims: list[Statement[Said]], text: str) -> list[Statement[Said]]:
    """One part of an answer may say how another is meant: "the same, but for the lamp"."""
    whole = marked(text)
    words = set(whole.split())
    saids = [claim.formula for claim in claims if claim.formula.atom]
    singles_out = (FIRST in words) != (SECOND in words) and len(list(sentences(text))) > 1
    is_reserved = (
        singles_out
        or bool(RESERVATION.search(whole) or _BUT_FOR.search(whole) or words & WORDS["turns"])
        or any(said.holds and isinstance(said.atom, Differs | Happened) for said in saids)
    )
    is_of_looks = bool(words & (WORDS["looks"] - WORDS["shades"] | WORDS["sizes"]))
    is_of_things = re.search(r"\bsame (?!image|picture|photo|in |as |and |with )\w", whole)

    # "A discount was added. The screenshots match" may tell of what both show.
    ends_same = claims and _says_same(claims[-1], text) and not RESERVATION.search(whole)

    def meant(claim: Statement[Said]) -> Said:
        said = claim.formula
        is_named = said.holds and isinstance(said.atom, Differs) and said.says_more
        if ends_same and (is_event(said) or is_named):
            return said if {FIRST, SECOND} & set(marked(text[slice(*claim.span)])) else Said()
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
    words = marked(text[slice(*claim.span)])
    return bool(OF_BOTH.match(words) and SAME_WORD.search(words))


def _with_swaps(claims: list[Statement[Said]]) -> list[Statement[Said]]:
    """One thing gone and another come may be how an answer tells of a move or a new colour."""
    told = [claim.formula.atom for claim in claims if is_event(claim.formula)]
    if not {"added", "removed"} <= {atom.events[0] for atom in told if isinstance(atom, Happened)}:
        return claims

    def widened(said: Said) -> Said:
        atom = said.atom
        if said.holds and isinstance(atom, Happened) and atom.events[0] in ("added", "removed"):
            return Said(Happened((*atom.events, "moved", "recoloured")), says_more=True)
        return said

    return [replace(claim, formula=widened(claim.formula)) for claim in claims]
