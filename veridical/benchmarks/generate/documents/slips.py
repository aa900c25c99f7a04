"""Wrong answers: a right one, with one slip of a kind that models make."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random
from typing import Any

from veridical.benchmarks.grading.fields import Leaf, below, leaves
from veridical.benchmarks.grading.values import dates, is_same

_MADE_UP = ("Meridian Services", "Harlow & Finch", "Premium support", "Standard package")


@dataclass(frozen=True)
class Hints:
    """What the page and the prompt offer to a careless reader, by JSON pointer."""

    neighbours: Mapping[str, Sequence[Leaf]] = field(default_factory=dict)
    """Values printed nearby. Without them, the answer's own other values serve."""
    inventions: Mapping[str, Leaf] = field(default_factory=dict)
    examples: Mapping[str, Leaf] = field(default_factory=dict)
    unticked: Mapping[str, Sequence[Leaf]] = field(default_factory=dict)
    derived: Collection[str] = ()
    """Values that aren't printed. They are left alone."""


@dataclass(frozen=True)
class Slip:
    kind: str
    data: Any
    pointers: tuple[str, ...]
    """The wrong values. For a skipped row, the list that lacks it."""


def slips(data: Any, random: Random, hints: Hints | None = None) -> list[Slip]:
    """One slip of each kind that this answer has room for."""
    maker = _Maker(data, random, hints or Hints())
    edits: dict[str, Callable[[], list[dict[str, Leaf]]]] = {
        "changed digit": lambda: maker.digits(_changed_digit),
        "dropped digit": lambda: maker.digits(_dropped_digit),
        "neighbour's value": maker.neighbours,
        "swapped fields": maker.swaps,
        "invented value": maker.inventions,
        "wrong column": maker.slides,
        "example echoed": lambda: [{at: leaf} for at, leaf in maker.hints.examples.items()],
        "wrong tick": maker.ticks,
    }
    made = [maker.edited(kind, possible()) for kind, possible in edits.items()]
    return [slip for slip in (*made, maker.invented_row(), maker.skipped_row()) if slip]


def scrambled(leaf: Leaf, random: Random) -> Leaf:
    """Another value that looks like this one."""
    if _shape(leaf) == "words":
        return random.choice(_MADE_UP)
    for _ in range(2 * len(str(leaf))):
        leaf = _changed_digit(leaf, random)
    return leaf


class _Maker:
    def __init__(self, data: Any, random: Random, hints: Hints) -> None:
        self.data, self.random, self.hints = data, random, hints
        self.all = {at: leaf for at, leaf in leaves(data) if at not in hints.derived}
        self.filled = {at: leaf for at, leaf in self.all.items() if _shape(leaf)}
        self.table, self.rows = next(_tables(data, ""), ("", []))
        self.cells = [
            [at for at, _ in leaves(row, below(self.table, n)) if at in self.all]
            for n, row in enumerate(self.rows)
        ]
        self.in_rows = {at for row in self.cells for at in row}

    def edited(self, kind: str, possible: list[dict[str, Leaf]]) -> Slip | None:
        real = [e for e in possible if all(not _alike(self.all[at], v) for at, v in e.items())]
        # A long table would otherwise take nearly all the slips.
        wants_row = self.random.random() < 0.35
        real = [e for e in real if (next(iter(e)) in self.in_rows) == wants_row] or real
        if not real:
            return None
        data, edit = deepcopy(self.data), self.random.choice(real)
        for at, leaf in edit.items():
            parent, key = _place(data, at)
            parent[key] = leaf
        return Slip(kind, data, tuple(edit))

    def digits(self, change: Callable[[Leaf, Random], Leaf]) -> list[dict[str, Leaf]]:
        figures = {at: leaf for at, leaf in self.filled.items() if _shape(leaf) != "words"}
        return [{at: change(leaf, self.random)} for at, leaf in figures.items()]

    def neighbours(self) -> list[dict[str, Leaf]]:
        given = [{at: leaf} for at, near in self.hints.neighbours.items() for leaf in near]
        rows = [pair for rows in pairwise(self.cells) for pair in zip(*rows, strict=False)]
        pairs = [(a, b) for a, b in rows if self._match(a, b)] + ([] if given else self._pairs())
        return given + [{a: self.all[b]} for pair in pairs for a, b in (pair, pair[::-1])]

    def swaps(self) -> list[dict[str, Leaf]]:
        return [{a: self.all[b], b: self.all[a]} for a, b in self._pairs()]

    def inventions(self) -> list[dict[str, Leaf]]:
        if self.hints.inventions and self.random.random() < 0.6:
            return [{at: leaf} for at, leaf in self.hints.inventions.items()]
        printed = [at for at in self.filled if at not in self.hints.unticked]
        return [{at: scrambled(self.all[at], self.random)} for at in printed]

    def slides(self) -> list[dict[str, Leaf]]:
        """Into an empty cell beside it, or else changing places with the next figure."""
        beside = [pair for row in self.cells for pair in pairwise(row)]
        beside = [
            (a, b) for a, b in beside if "words" not in map(_shape, (self.all[a], self.all[b]))
        ]
        gaps = [(a, b) for a, b in beside if (a in self.filled) != (b in self.filled)]
        return [{a: self.all[b], b: self.all[a]} for a, b in gaps or beside]

    def ticks(self) -> list[dict[str, Leaf]]:
        flips: list[dict[str, Leaf]] = [
            {at: not leaf} for at, leaf in self.all.items() if isinstance(leaf, bool)
        ]
        return flips + [{at: leaf} for at, rest in self.hints.unticked.items() for leaf in rest]

    def invented_row(self) -> Slip | None:
        if not self.rows:
            return None
        data, n = deepcopy(self.data), self.random.randrange(len(self.rows))
        _at(data, self.table).insert(n, deepcopy(self.rows[n]))
        made_up = tuple(at for at in self.cells[n] if at in self.filled)
        for at in made_up:
            parent, key = _place(data, at)
            if len(str(parent[key])) > 2:
                parent[key] = scrambled(parent[key], self.random)
        return Slip("invented row", data, made_up) if made_up else None

    def skipped_row(self) -> Slip | None:
        if len(self.rows) < 2:
            return None
        data = deepcopy(self.data)
        del _at(data, self.table)[self.random.randrange(len(self.rows))]
        return Slip("skipped row", data, (self.table,))

    def _match(self, a: str, b: str) -> bool:
        return a in self.filled and _shape(self.all[a]) == _shape(self.all[b])

    def _pairs(self) -> list[tuple[str, str]]:
        """Fields outside the table that could be taken for each other."""
        single = [at for at in self.filled if at not in self.in_rows]
        pairs = [(a, b) for n, a in enumerate(single) for b in single[:n] if self._match(a, b)]
        near = self.hints.neighbours
        return [(a, b) for a, b in pairs if not near or self.all[b] in near.get(a, ())]


def _tables(data: Any, pointer: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        yield pointer, data
    elif isinstance(data, dict):
        for key, child in data.items():
            yield from _tables(child, below(pointer, key))


def _place(data: Any, pointer: str) -> tuple[Any, Any]:
    above, _, last = pointer.rpartition("/")
    parent = _at(data, above)
    key = last.replace("~1", "/").replace("~0", "~")
    return parent, int(key) if isinstance(parent, list) else key


def _at(data: Any, pointer: str) -> Any:
    if not pointer:
        return data
    parent, key = _place(data, pointer)
    return parent[key]


def _shape(leaf: Leaf) -> str:
    """Empty for what holds no print: null, "" and a tick."""
    if leaf is None or leaf == "" or isinstance(leaf, bool):
        return ""
    if dates(leaf):
        return "date"
    if not isinstance(leaf, str) or re.fullmatch(r"\D{0,4}[\d.,' ]+[.,]\d\d\D{0,4}", leaf):
        return "number"
    return "code" if 4 * sum(c.isdigit() for c in leaf) >= len(leaf) else "words"


def _alike(one: Leaf, other: Leaf) -> bool:
    """Also true of 1.50 and 1,5, and of a change of sign, which are no slips."""
    a, b = (re.sub(r"\W", "", re.sub(r"[.,]0+\b", "", str(v))).casefold() for v in (one, other))
    return is_same(one, other) or a.lstrip("0") == b.lstrip("0")


def _changed_digit(leaf: Leaf, random: Random) -> Leaf:
    def change(old: str, at: int) -> str:
        is_first = not old[:at][-1:].isdigit()
        return random.choice([d for d in "0123456789"[is_first:] if d != old[at]])

    return _with_digit(leaf, random, change)


def _dropped_digit(leaf: Leaf, random: Random) -> Leaf:
    if _shape(leaf) == "date":
        return leaf

    def drop(old: str, at: int) -> str:
        # Not the only digit, one that leaves a leading zero, or a last zero of the decimals.
        is_lone = not (old[:at][-1:].isdigit() or old[at + 1 : at + 2] in list("123456789"))
        is_idle = old[at] == "0" and re.search(r"[.,]\d$", old[:at])
        return old[at] if is_lone or is_idle else ""

    return _with_digit(leaf, random, drop)


def _with_digit(leaf: Leaf, random: Random, new: Callable[[str, int], str]) -> Leaf:
    """A date stays a date, since no model writes a 47th of May."""
    old = f"{leaf:.10f}".rstrip("0").rstrip(".") if isinstance(leaf, float) else str(leaf)
    places = [at for at, char in enumerate(old) if char.isdecimal()]
    for at in random.sample(places, len(places)):
        changed = old[:at] + new(old, at) + old[at + 1 :]
        if changed != old and (_shape(leaf) != "date" or dates(changed)):
            return changed if isinstance(leaf, str) else type(leaf or 0)(changed)
    return leaf


def text_slips(
    paragraphs: Sequence[str], inventions: Sequence[str], random: Random
) -> dict[str, list[str]]:
    """For each kind of slip in a transcript, the paragraphs with it."""
    body = [at for at, paragraph in enumerate(paragraphs) if len(paragraph.split()) >= 20]
    if not body:
        return {}

    def changed(change: Callable[[str], str]) -> list[str]:
        at = random.choice(body)
        return [p for p in (*paragraphs[:at], change(paragraphs[at]), *paragraphs[at + 1 :]) if p]

    def reworded(paragraph: str) -> str:
        words = paragraph.split(" ")
        figures = [at for at, word in enumerate(words) if word.isdecimal()]
        if figures and random.random() < 0.5:
            at = random.choice(figures)
            words[at] = str(_changed_digit(words[at], random))
        else:
            at = random.choice([at for at, word in enumerate(words) if len(word) > 4] or [0])
            others = re.findall(r"\w{6,}", " ".join(inventions))
            words[at] = random.choice([word for word in others if word not in words[at]])
        return " ".join(words)

    return {
        "invented text": changed(lambda p: f"{p} {random.choice(inventions)}"),
        "changed text": changed(reworded),
        "looping text": changed(lambda p: " ".join([p, *p.split()[-12:] * random.randint(3, 9)])),
        "skipped text": changed(lambda p: ""),
    }
