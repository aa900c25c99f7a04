"""How well the words around a printed value fit a key."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from rapidfuzz.fuzz import ratio

from veridical.reasoning.documents.judging.sums import has_valid_check_digits
from veridical.reasoning.documents.values import YEAR, FieldValue
from veridical.reasoning.layout.pairs import Around, around
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.sheet import Cell
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.reader.fields import Labels

IS_A_LABEL = 0.5
_BY_LEAF = 0.7
"""For a key that fits only without its parent ("name", of "seller name"), and the reverse."""
_NOT_ADJACENT, _UNDER, _IMPLIED, _IN_A_COLUMN, _STRAY = 0.7, 0.7, 0.75, 0.5, 0.4
_WORTH_A_SECTION, _BY_A_SECTION = 0.1, 0.55
_LETTERHEAD_ROWS, _TOGETHER = 3, 64
_PLAINLY_A_LABEL, _MOST_ADDRESS_WORDS = 0.9, 12
_OF_A_DATE = ("date", "due date", "date of birth", "valid from")
_BY_SPELLING, _SAME_LABEL = 0.45, 82
_ADDRESS = re.compile(
    r"(?:^|[ ,])\d{4,6},? ?[^\W\d]{3}"
    r"|^(?:\w{2,3}[. ]{1,2})?\d{1,4}[A-Za-z]?(?:[/-]\w+)?[, ]+[^\W\d]+\.? \w"
    r"|, [A-Z]{2} \d{5}\b"
)
"""A postcode before its town, or a house number before its street."""


@dataclass(frozen=True, eq=False)
class _Group:
    names: Sequence[str]
    fits: dict[str, list[float]]
    """By the label, with each name."""


class Fitter:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.around = labels, cache(around)
        self._naming: dict[str, float] = {"": 0}
        self._copied: dict[str, float] = {}
        self._places: dict[str, tuple[_Group, int]] = {}
        self._labels: dict[Spot, str] = {}

    def copied(self, value: FieldValue) -> float:
        """That its key asks for something that is printed."""
        name = value.names[0] if value.names else "value"
        if name not in self._copied:
            self._copied[name] = float(min(self.labels.copied([name, value.key or name])))
        return self._copied[name]

    def naming(self, texts: Sequence[str]) -> list[float]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._naming]:
            self._naming.update(zip(new, self.labels.naming(new).tolist(), strict=True))
        return [self._naming[text] for text in texts]

    def likeness(self, names: Sequence[str], texts: Sequence[str]) -> list[float]:
        """Of each text, to the name that it is most like."""
        self.expect(names)
        places = [self._places[name] for name in names]
        for group in dict.fromkeys(group for group, _ in places):
            if new := [text for text in dict.fromkeys(texts) if text not in group.fits]:
                group.fits.update(
                    zip(new, self.labels.likeness(group.names, new).T.tolist(), strict=True)
                )
        return [max((group.fits[text][at] for group, at in places), default=0) for text in texts]

    def expect(self, names: Iterable[str]) -> None:
        """These are then matched together, which is much quicker."""
        new = [name for name in dict.fromkeys(names) if name not in self._places]
        for start in range(0, len(new), _TOGETHER):
            own = new[start : start + _TOGETHER]
            group = _Group(own, {"": [0] * len(own)})
            self._places |= {name: (group, at) for at, name in enumerate(own)}

    def labels_of(self, spots: Sequence[Spot]) -> list[str]:
        """The one label of each. Empty where nothing beside it reads like one."""
        new = [spot for spot in spots if spot not in self._labels]
        near = list(map(self.around, new))
        self.naming([t for each in near for t in (each.left, each.heading, each.above, each.below)])
        self._labels |= {s: self._label(each, s) for each, s in zip(near, new, strict=True)}
        return [self._labels[spot] for spot in spots]

    def _label(self, near: Around, spot: Spot) -> str:
        left = near.left if near.is_adjacent else ""
        is_a_sum = near.is_only_value and self.naming([left])[0] >= _PLAINLY_A_LABEL
        if left.endswith(":") or is_a_sum or (left and spot.kind == "number" and not near.heading):
            return left
        texts = [near.below, near.above] if near.is_below_nearer else [near.above]
        texts = (
            [near.heading, left, *texts] if near.is_in_a_column else [left, *texts, near.heading]
        )
        return next(
            (t for t, n in zip(texts, self.naming(texts), strict=True) if n >= IS_A_LABEL), ""
        )

    def is_labelled(self, spot: Spot) -> bool:
        """In running text, any word stands before any other."""
        label, near = self.labels_of([spot])[0], self.around(spot)
        is_apart = (
            label != near.left
            or not spot.before.strip()
            or not (spot.after.strip(" .") or label.count(" ") > 2)
        )
        if spot.date and not label.endswith((":", "：")):
            return self.likeness(_OF_A_DATE, [label])[0] >= _WORTH_A_SECTION
        is_plain = self.naming([label])[0] >= _PLAINLY_A_LABEL and is_apart
        return label.endswith((":", "：")) or is_plain

    def section_of(self, spot: Spot) -> str:
        sections = self.around(spot).sections
        named = zip(sections, self.naming(sections), strict=True)
        return next((text for text, chance in named if chance >= IS_A_LABEL), "")

    def is_a_rate(self, spot: Spot) -> bool:
        return spot.is_percent or bool(re.fullmatch(r"\D*%\D*", self.around(spot).heading))

    def weight(self, spot: Spot) -> float:
        """Less for one of a column's values, for an aside in brackets, and for a part of one."""
        near, is_an_aside = self.around(spot), re.search(r"\w.*\( ?$", spot.before)
        if spot.kind == "number" and (spot.is_stray or is_an_aside):
            return _STRAY
        return (
            _IN_A_COLUMN if near.is_in_a_column and self.labels_of([spot]) == [near.heading] else 1
        )

    def places(self, value: FieldValue, spots: Sequence[Spot]) -> list[float]:
        """That each is the place for this key, by its one label and by what heads its block."""
        labels = self.labels_of(spots)
        fits, loose = (self.likeness(names, labels) for names in (value.names, [value.key]))
        for at, (spot, label) in enumerate(zip(spots, labels, strict=True)):
            if (
                not self.is_labelled(spot)
                and fits[at] < IS_A_LABEL
                and (implied := self._implied(spot, 1))
            ):
                fits[at] = max(
                    fits[at],
                    (_BY_LEAF if spot.date else 1)
                    * _IMPLIED
                    * max(self.likeness(value.names, implied)),
                )
            elif label and (value.kind != "number" or value.parent):
                is_worth_it = max(fits[at], loose[at]) > _WORTH_A_SECTION or spot.kind == "text"
                if is_worth_it and (section := self.section_of(spot)):
                    whole = self.likeness(value.names, [f"{section} {label}"])[0]
                    fits[at] = max(whole, _BY_LEAF * fits[at])
        return fits

    def best(self, value: FieldValue, spots: Sequence[Spot]) -> list[float]:
        """By any words around it. These give an answer every benefit of the doubt."""
        weighted = [self._weighted(value, spot) for spot in spots]
        texts = [text for each in weighted for text, _ in each]
        whole = self.likeness(value.names, texts)
        by_leaf = self.likeness([value.key], texts) if value.parent else whole
        fits = iter([max(a, _BY_LEAF * b) for a, b in zip(whole, by_leaf, strict=True)])
        by_meaning = [max(weight * next(fits) for _, weight in each) for each in weighted]
        # OCR may have spoilt a label that the key repeats.
        key, labels = folded(value.key), map(folded, self.labels_of(spots))
        spelt = (_BY_SPELLING * (ratio(key, label) >= _SAME_LABEL) for label in labels)
        return [*map(max, by_meaning, spelt)]

    def _weighted(self, value: FieldValue, spot: Spot) -> list[tuple[str, float]]:
        near, label = self.around(spot), self.labels_of([spot])[0]
        is_named = near.is_adjacent and self.naming([near.left])[0] >= IS_A_LABEL
        is_own = near.is_adjacent and (
            near.is_only_value or near.left.endswith(":") or bool(spot.before)
        )
        left = 1 if is_own or not near.heading else _IN_A_COLUMN
        heading = _IN_A_COLUMN if near.is_only_value and label == near.left else 1.0
        texts = [
            (near.left, left),
            (near.heading, heading),
            (near.after, _UNDER),
            (label, left if label == near.left else 1),
        ]
        if not is_named or (len(near.left) <= 4 and not near.left.endswith(":")):
            upper = _UNDER if label == near.below else 1
            texts += [(near.row, left), (near.above, upper), (near.below, _UNDER)]
        if near.heading and near.left:
            texts.append((f"{near.left} {near.heading}", 1 if near.is_adjacent else _NOT_ADJACENT))
        if value.kind != "number" and (section := self.section_of(spot)):
            # "Seller" says whose "Name" it is. "Invoice" doesn't make "Date due" the invoice date.
            weight = _BY_A_SECTION if spot.date or (is_named and " " in near.left) else 1
            texts.append((f"{section} {near.left}".strip() if is_named else section, weight))
        implied = self._implied(spot, _LETTERHEAD_ROWS)
        if not (is_named and spot.kind in ("date", "number") and self.is_labelled(spot)):
            texts += [(each, _IMPLIED) for each in implied]
        return texts

    def _implied(self, spot: Spot, rows: int) -> tuple[str, ...]:
        """The labels that its shape or its place stands for."""
        if spot.date or "@" in spot.text:
            return ("date" if spot.date else "e-mail",)
        if has_valid_check_digits(folded(spot.text)):
            return ("IBAN",)
        if spot.kind != "text":
            return ("year",) if YEAR.fullmatch(spot.text) else ()
        is_first = not spot.sheet.image and spot.sheet.scene.page in (None, 1)
        lines_over = sum(map(_is_worded, spot.sheet.rows[: spot.row][:9]))
        is_short = all(len(part.text.split()) <= _MOST_ADDRESS_WORDS for part in spot.parts)
        if is_short and _ADDRESS.search(spot.text) and (lines_over or "," in spot.text):
            return ("address",)
        is_free = is_first and lines_over < rows and not (spot.before or self.section_of(spot))
        return ("seller", "company name", "store") if is_free else ()


def _is_worded(row: Sequence[Cell]) -> bool:
    return any(cell.line.sure and sum(map(str.isalpha, cell.text)) > 3 for cell in row)
