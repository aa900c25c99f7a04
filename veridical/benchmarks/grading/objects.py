"""Finds the COCO classes that a caption names, for CHAIR."""

import re

from veridical.benchmarks.grading.vocabulary import load

_DATA = load("objects")
_NEGATION = frozenset(_DATA["negation"].split())
_NOT_NOUNS = frozenset(_DATA["not_nouns"].split())
_YOUNG = frozenset(_DATA["ages"].split())
_ANIMALS = frozenset(_DATA["animals"].split())
_COLOURS = frozenset(_DATA["colours"].split())


def _entries(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",") if entry.strip()]


def _forms(name: str) -> list[str]:
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", name) + (
        "es" if name.endswith(("s", "ch", "sh")) else "s"
    )
    return [name, plural]


_CLASS_OF: dict[str, str | None] = {
    **{form: None for name in _entries(_DATA["other_things"]) for form in _forms(name)},
    **{
        form: label
        for label, synonyms in _DATA["classes"].items()
        for name in [label, *_entries(synonyms)]
        for form in _forms(name)
    },
}


def named_objects(caption: str) -> set[str]:
    """The longest name wins, so a hot dog is no dog. What is said to be absent isn't named."""
    words = re.findall(r"[a-z]+|[.,;:!?]", re.sub(r"['’]s\b", "", caption.lower()))
    found = set()
    start = 0
    while start < len(words):
        size = next((n for n in (3, 2) if " ".join(words[start : start + n]) in _CLASS_OF), 1)
        name = " ".join(words[start : start + size])
        label = _CLASS_OF.get(name)
        before, after = words[max(start - 2, 0) : start], words[start + size : start + size + 2]
        if label and not _denied(before) and not _describes(name, before, after):
            found.add(label)
        start += size
    return found


def _denied(before: list[str]) -> bool:
    before = [word for word in before if word not in ("a", "an", "any", "visible")]
    return bool(before) and before[-1] in _NEGATION


def _describes(name: str, before: list[str], after: list[str]) -> bool:
    """Whether the word is an adjective here, as in "orange shirt" or "baby elephant"."""
    following = after[0] if after else "."
    if name in _YOUNG:
        return _CLASS_OF.get(following) in _ANIMALS
    if name != "orange":
        return False
    if _COLOURS & {*before, *after} or before[-1:] in (["is"], ["are"], ["in"], ["painted"]):
        return True
    return following.isalpha() and following not in _NOT_NOUNS
