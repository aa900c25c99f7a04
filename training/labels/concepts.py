"""Reads the written phrases, and says how well one meaning fits another. See the README."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from veridical.reasoning.reader.fields import plain

FOLDER = Path(__file__).parent
SAME = 0.98
SPECIAL = ("money", "records", "trades")
"""The files of the concepts that few documents have."""
_KINDS = ("party", "paper", "thing")
_RELATION = re.compile(r"(\S+):(\d)(\d)")


@dataclass(frozen=True)
class Phrase:
    text: str
    language: int
    is_a_key: bool
    """If not, it is only printed, and has this meaning among others: "from", "vom"."""

    @cached_property
    def is_a_label(self) -> bool:
        return not self.text.startswith(("the ", "what ", "how ")) or self.text.count(" ") < 2


@dataclass(frozen=True, eq=False)
class Concept:
    name: str
    file: str
    marks: tuple[str, ...]
    phrases: tuple[Phrase, ...]

    @cached_property
    def kind(self) -> str:
        """Of an owner. A field has none."""
        return next((mark[1:] for mark in self.marks if mark[0] == "="), "")


def read(path: Path) -> Iterator[Concept]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            head, body = line.split(" = ", 1)
            name, *marks = head.split()
            phrases = (
                Phrase(plain(text.lstrip("*")), language, text[0] != "*")
                for language, group in enumerate(body.split(" | "))
                for text in group.split(", ")
            )
            yield Concept(name, path.stem, tuple(marks), tuple(phrases))


CONCEPTS = {c.name: c for path in sorted(FOLDER.glob("concepts/*.txt")) for c in read(path)}
FRAMES = {each.name: each for each in read(FOLDER / "frames.txt")}
CONTENT = {each.name: each for each in read(FOLDER / "content.txt")}


def _relations() -> dict[tuple[str, str], float]:
    found = {}
    for concept in CONCEPTS.values():
        for other, *tenths in (m.groups() for m in map(_RELATION.fullmatch, concept.marks) if m):
            if not {*other.split(".")} <= {*CONCEPTS, *_KINDS, "-"}:
                raise ValueError(f"{concept.name} names {other}, which is no concept")
            there, back = (int(each) / 10 + 0.04 * (each != "0") for each in tenths)
            found[concept.name, other], found[other, concept.name] = there, back
    return found


_RELATIONS = _relations()


def kind_of(owner: str) -> str:
    """Any other word may own what a thing has: "harvest date"."""
    return CONCEPTS[owner].kind if owner in CONCEPTS else "thing"


def takes(field: str, owner: str) -> bool:
    """Any other word may narrow a field that is no part of a bill, or another such word."""
    if not (concept := CONCEPTS.get(field)):
        return True
    is_open = owner not in CONCEPTS and concept.file in ("general", *SPECIAL)
    return is_open or f"@{kind_of(owner)}" in concept.marks


@lru_cache(1 << 14)
def parts(meaning: str) -> tuple[str, str]:
    """Its owner, or "-", and its field. An owner alone has its kind for a field."""
    if "." in meaning:
        owner, field = meaning.split(".")
        return owner, field
    kind = meaning in CONCEPTS and CONCEPTS[meaning].kind
    return (meaning, kind) if kind else ("-", meaning)


def kin(field: str) -> set[str]:
    """The fields that it may fit at all."""
    return {field} | _written_kin(field) if field[0] != "?" else {field}


@cache
def _written_kin(field: str) -> set[str]:
    return {parts(b)[1] for a, b in _RELATIONS if parts(a)[1] == field}


@lru_cache(1 << 18)
def fit(key: str, label: str) -> float:
    """The chance that a value beside a label of one meaning is what a key of another asks for."""
    if key == label or (key, label) in _RELATIONS:
        return _RELATIONS.get((key, label), SAME)
    (owner, field), (its_owner, its_field) = parts(key), parts(label)
    by_field = SAME if field == its_field else _RELATIONS.get((field, its_field), 0)
    if not by_field or owner == its_owner:
        return by_field
    if "-" not in (owner, its_owner):
        return by_field * _RELATIONS.get((owner, its_owner), 0)
    if not (takes(field, its_owner) if owner == "-" else takes(its_field, owner)):
        return 0
    by_owner = _RELATIONS.get((owner, its_owner), 0.64)
    return by_field * (min(by_owner, 0.68) if its_field == "name" else by_owner)


def is_held_out(concept: Concept, phrase: Phrase | None = None) -> bool:
    """One in ten of the phrases, and one in six of the concepts that no bill or form depends on."""
    is_apart = concept.file in SPECIAL and not concept.marks
    if is_apart and zlib.crc32(concept.name.encode()) % 6 == 0:
        return True
    is_minor = phrase is not None and phrase is not concept.phrases[0]
    return bool(phrase and is_minor and zlib.crc32(phrase.text.encode()) % 10 == 0)


def written(is_whole: bool) -> list[str]:
    phrases = [p for c in CONCEPTS.values() for p in c.phrases if is_whole or not is_held_out(c, p)]
    phrases += [phrase for line in (*FRAMES.values(), *CONTENT.values()) for phrase in line.phrases]
    return [re.sub(r"{\w*}", "", phrase.text) for phrase in phrases]
