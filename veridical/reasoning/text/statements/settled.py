"""Whether a claim is surely what the answer means, or we may have misread its wording."""

from veridical.reasoning.languages.words import words
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.sentences import sentences

_REACH = 2000
_TURNS = words("yes", "no", "negators", "turns")


def is_settled(answer: str, span: Span) -> bool:
    """Nothing that follows may take it back: no other number, and no "but" or "no"."""
    if len(answer) - span[1] > _REACH:
        return False
    start = max(0, span[0] - _REACH)
    first, last = span[0] - start, span[1] - start
    own, *later = [
        sentence.tokens
        for sentence in sentences(answer[start:])
        if sentence.tokens[-1].span[1] > first
    ] or [()]
    said = {token.value for token in own if token.span[0] < last}
    rest = [token for token in own if token.span[0] >= last]
    following = [token for tokens in later for token in tokens]
    return (
        all(token.value in said | {None} for token in rest + following)
        and words("turns").isdisjoint(token.word for token in rest)
        and _TURNS.isdisjoint(token.word for token in following)
    )
