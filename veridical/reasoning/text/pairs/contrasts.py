"""Reads a tagged sentence that sets one image against the other."""

import re
from collections.abc import Sequence

from veridical.perception.sources.pairs.data import Event
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.text.pairs.forms import SOMETHING_DIFFERS, Happened, Said
from veridical.reasoning.text.pairs.wording import (
    EITHER,
    FIRST,
    SECOND,
    SHADE,
    TAGS,
    UNCHECKABLE,
    WORDS,
)

_ONLY_IN = re.compile(
    rf"\b(?:present|visible|appears?|exists?|seen|there (?:is|are)(?: \w+){{1,6}}?|is|are)"
    rf" (?:only in ({EITHER})$|in ({EITHER}) (?:only$|(?:but|and|that|which)(?: \w+){{0,2}}? "
    rf"(?:not|absent|missing)(?: present| visible| there)? (?:in|from) {EITHER}$))"
    rf"|\bonly (?:present|visible|appears?|exists?) in ({EITHER})$"
    rf"|^only ({EITHER}) (?:has|contains)"
    rf"|^(?:in )?({EITHER}) (?:has|contains|shows|includes|there is) (?:\w+ ){{1,8}}?"
    rf"(?:but|while|whereas|that|which) (?:{EITHER} (?:does not(?: have"
    r"| contain| show)?(?: it| one)?"
    rf"|lacks(?: it| one)?)|(?:is |are )?(?:not|absent|missing)(?: present| visible| there)? "
    rf"(?:in|from) {EITHER})$"
)
_IN_EACH = re.compile(
    rf"\b(?:is|was|are|were) {SHADE} in ({EITHER}) (?:and|but|while|whereas) "
    rf"(?:it |they )?(?:is |are )?{SHADE} in (?!\2){EITHER}$"
)


def across(text: str) -> Said | None:
    """What takes a whole sentence to say: it is so in one image, and not in the other."""
    words = set(text.split())
    if words & UNCHECKABLE:
        return None
    if found := _ONLY_IN.search(text):
        if words & {"no", "nothing"} or "not" in text[: found.start()].split():
            return None
        # A thing that was recoloured or moved is also, as it was, in one image only.
        event: Event = "added" if SECOND in found.groups() else "removed"
        return Said(Happened((event, "moved", "recoloured")), says_more=True)
    if (found := _IN_EACH.search(text)) and found[1] != found[3]:
        names = COLOURS[found[1]], COLOURS[found[3]]
        colours = names if found[2] == FIRST else names[::-1]
        return Said(Happened(("recoloured",), colours=colours), says_more=True)
    return None


def contrast(halves: Sequence[str], most_words: int = 99) -> Said | None:
    """ "The first shows a cat, while the second shows a dog"."""
    if sorted("".join(re.findall(EITHER, half)) for half in halves) != [FIRST, SECOND]:
        return None
    one, other = (set(half.split()) - TAGS - (WORDS["plain"] - {"no", "not"}) for half in halves)
    words = set(" ".join(halves).split())
    if not 0 < len(one ^ other) <= most_words:
        return None
    if words & {"also", "same", "too", "similar", "similarly", "identical", "well"}:
        return None
    if words & (UNCHECKABLE | WORDS["sizes"]):
        return Said()
    return SOMETHING_DIFFERS
