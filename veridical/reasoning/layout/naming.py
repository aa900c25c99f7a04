"""Finds a figure's labels in a sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from veridical.reasoning.languages.names import countries, months, weekdays
from veridical.reasoning.languages.nouns import spellings
from veridical.reasoning.languages.words import CODES, ENGLISH, WORD, words, words_of
from veridical.reasoning.text.asides import Span

_LONGEST_LABEL = 12
_MONTHS = ENGLISH["words"]["months"].split()


@dataclass(frozen=True)
class Mention:
    key: str
    span: Span


def key_of(label: str) -> str:
    """The same for the ways in which one label is written."""
    return _CANONICAL.get(key := _joined(label), key)


def _joined(label: str) -> str:
    return "".join(map(_stem, WORD.findall(label)))


def _stem(word: str) -> str:
    word = word.casefold()
    month = 9 if word == "sept" else months(*CODES[:6], widths=("wide",)).get(word)
    word = _MONTHS[month - 1][:3] if month else word.removesuffix("s") if len(word) > 3 else word
    return word.replace("i", "l")  # In most faces OCR can't tell I from l.


_CANONICAL: dict[str, str] = {
    _joined(name): key for key, names in ENGLISH["aliases"].items() for name in names
}


@cache
def _in_english(language: str, with_things: bool) -> dict[str, str]:
    """By their own keys, the English keys of its months, days, countries and things."""
    if language not in CODES:
        return {}
    named = {word: _MONTHS[at - 1] for word, at in months(language, widths=("wide",)).items()}
    named |= {f"{at}月": name for at, name in enumerate(_MONTHS, 1)}
    named |= countries(language) | weekdays(language) | (spellings(language) if with_things else {})
    return {_joined(word): key_of(name) for word, name in named.items()}


class Names:
    def __init__(self, labels: Iterable[str]) -> None:
        """ "Paris, France" also goes by "Paris", if no other label does."""
        labels = list(labels)
        own = {key_of(label): key_of(label) for label in labels}
        short: dict[str, set[str]] = {}
        for label in labels:
            first = label.lower().removeprefix("percent ").partition(", ")[0].partition("(")[0]
            short.setdefault(key_of(first), set()).add(key_of(label))
        self._keys = {name: min(keys) for name, keys in short.items() if len(keys) == 1} | own
        self._keys |= {name: key for name, key in _CANONICAL.items() if key in own}
        self._known = cache(self._known_in)

    def _known_in(self, language: str) -> tuple[dict[str, str], set[str]]:
        """What the labels go by in a text of that language, and how those names start."""
        keys = dict(self._keys)
        for code in CODES[1:]:  # The page may be in any.
            english = _in_english(code, with_things=False)
            keys = {
                english[name]: key for name, key in self._keys.items() if name in english
            } | keys
        own = _in_english(language, with_things=language != "en")
        keys = {word: keys[name] for word, name in own.items() if name in keys} | keys
        return keys, {key[:end] for key in keys for end in range(1, len(key) + 1)}

    def find(self, text: str, language: str = "en") -> list[Mention]:
        """From left to right, the longest label at each place."""
        keys, starts = self._known(language)
        tokens, found, at = list(WORD.finditer(text)), [], 0
        while at < len(tokens):
            joined, best, step = "", None, 1
            for count, token in enumerate(tokens[at : at + _LONGEST_LABEL], 1):
                joined += _stem(token[0])
                if joined not in starts:
                    break
                span = tokens[at].start(), token.end()
                if joined in keys and _is_name(text, span, language):
                    best, step = Mention(keys[joined], span), count
            found += [best] if best else []
            at += step
        return found


def _is_name(text: str, span: Span, language: str) -> bool:
    """ "A" and "May" may be labels, but "a" and "may" aren't, nor is the 5 of "2.5"."""
    said = text[slice(*span)]
    if said[0].isdigit():
        before, after = text[max(0, span[0] - 2) : span[0]], text[span[1] : span[1] + 2]
        return not re.search(
            r"(?:\d[.,]|[$€£])<|>(?:[.,]\d|%)|<\d+[.,]\d{3}>", f"{before}<{said}>{after}"
        )
    idle = words("plain") if language == "en" else words_of(language, "function")
    return not (said.islower() and (len(said) < 3 or said in ("may", "mal") or said in idle))
