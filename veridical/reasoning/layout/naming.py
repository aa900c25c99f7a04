"""Finds a figure's labels in a sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from veridical.reasoning.languages.words import ALIASES, MONTHS, WORD, words
from veridical.reasoning.text.asides import Span

_LONGEST_LABEL = 12
_SHORT_MONTHS = {month: month[:3] for month in MONTHS} | {"sept": "sep"}


@dataclass(frozen=True)
class Mention:
    key: str
    span: Span


def key_of(label: str) -> str:
    """The same for the ways in which one label is written."""
    key = "".join(map(_stem, WORD.findall(label)))
    return _CANONICAL.get(key, key)


def _stem(word: str) -> str:
    word = word.casefold()
    word = _SHORT_MONTHS.get(word) or (word.removesuffix("s") if len(word) > 3 else word)
    return word.replace("i", "l")  # In most faces OCR can't tell I from l.


_CANONICAL = {
    "".join(map(_stem, name.split())): key for key, names in ALIASES.items() for name in names
}


class Names:
    def __init__(self, labels: Iterable[str]) -> None:
        """ "Paris, France" also goes by "Paris", if no other label does."""
        labels = list(labels)
        own = {key_of(label): key_of(label) for label in labels}
        short: dict[str, set[str]] = {}
        for label in labels:
            first = re.split(r", | ?\(", re.sub(r"(?i)^percent ", "", label))[0]
            short.setdefault(key_of(first), set()).add(key_of(label))
        self._keys = {name: min(keys) for name, keys in short.items() if len(keys) == 1} | own
        self._keys |= {name: key for name, key in _CANONICAL.items() if key in own}
        self._starts = {key[:end] for key in self._keys for end in range(1, len(key) + 1)}

    def find(self, text: str) -> list[Mention]:
        """From left to right, the longest label at each place."""
        tokens, found, at = list(WORD.finditer(text)), [], 0
        while at < len(tokens):
            joined, best, step = "", None, 1
            for count, token in enumerate(tokens[at : at + _LONGEST_LABEL], 1):
                joined += _stem(token[0])
                if joined not in self._starts:
                    break
                span = tokens[at].start(), token.end()
                if joined in self._keys and _is_name(text, span):
                    best, step = Mention(self._keys[joined], span), count
            found += [best] if best else []
            at += step
        return found


def _is_name(text: str, span: Span) -> bool:
    """ "A" and "May" may be labels, but "a" and "may" aren't, nor is the 5 of "2.5"."""
    said = text[slice(*span)]
    if said[0].isdigit():
        before, after = text[max(0, span[0] - 2) : span[0]], text[span[1] : span[1] + 2]
        is_part = re.search(r"\d[.,]$|[$€£]$", before) or re.match(r"[.,]\d|%", after)
        return not (is_part or re.fullmatch(r"\d+[.,]\d{3}", said))
    return not (said.islower() and (len(said) < 3 or said == "may" or said in words("plain")))
