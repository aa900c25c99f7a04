"""Finds listed phrases among words, in scripts with and without spaces."""

from collections.abc import Iterator, Mapping, Sequence

from veridical.reasoning.languages.words import listed, words_in

Phrase = tuple[str, ...]

_LONGEST = 8


def phrase(text: str) -> Phrase:
    return tuple(words_in(text))


def phrases(text: str) -> frozenset[Phrase]:
    """Those of a list in a data file."""
    return frozenset(map(phrase, listed(text)))


def runs(said: Sequence[str]) -> set[Phrase]:
    """All that these words may hold."""
    return {tuple(said[at : at + n + 1]) for at in range(len(said)) for n in range(_LONGEST)}


def looked_up(said: Sequence[str], known: Mapping[Phrase, str]) -> Iterator[tuple[str, bool]]:
    """The meaning of each phrase, the longest first, or else the word. With whether it is known."""
    at = 0
    while at < len(said):
        tried = (tuple(said[at : at + n]) for n in range(_LONGEST, 0, -1))
        found = next((each for each in tried if each in known), ())
        yield (known[found], True) if found else (said[at], False)
        at += len(found) or 1
