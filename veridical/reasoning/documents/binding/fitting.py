"""How well the words around a printed value fit a key."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.pairs import Around, around
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.reader.fields import Labels

IS_A_LABEL = 0.5
_BY_LEAF = 0.7
"""For a key that fits only without its parent: "name", of "seller name"."""
_NOT_ADJACENT, _UNDER, _UNNAMED_DATE = 0.7, 0.7, 0.8
_CLASH = 0.1


class Fitter:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.around = labels, cache(around)
        self._naming: dict[str, float] = {"": 0}
        self._copied: dict[str, float] = {}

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
        own = [text for text in dict.fromkeys(texts) if text]
        best = self.labels.likeness(names, own).max(0, initial=0).tolist()
        found = dict(zip(own, best, strict=True))
        return [found.get(text, 0) for text in texts]

    def labels_of(self, spots: Sequence[Spot]) -> list[str]:
        """The one label of each. Empty where nothing beside it reads like one."""
        near = list(map(self.around, spots))
        self.naming([text for each in near for text in (each.left, each.heading, each.above)])
        return [self._label(each) for each in near]

    def _label(self, near: Around) -> str:
        left = near.left if near.is_adjacent else ""
        if near.heading and len(near.left) > 0 and not left:
            return near.heading
        texts = [left, near.heading, near.above]
        named = (t for t, n in zip(texts, self.naming(texts), strict=True) if n >= IS_A_LABEL)
        return left if left.endswith(":") else next(named, "")

    def section_of(self, spot: Spot) -> str:
        sections = self.around(spot).sections
        named = zip(sections, self.naming(sections), strict=True)
        return next((text for text, chance in named if chance >= IS_A_LABEL), "")

    def own(self, names: Sequence[str], spots: Sequence[Spot]) -> list[float]:
        """By its one label: that this spot is the place for such a key."""
        labels = self.labels_of(spots)
        fits = self.likeness(names, labels)
        dated = (
            _UNNAMED_DATE * self.likeness(names, ["date"])[0] if any(s.date for s in spots) else 0
        )
        return [
            dated if spot.date and not label else fit
            for spot, label, fit in zip(spots, labels, fits, strict=True)
        ]

    def places(self, value: FieldValue, spots: Sequence[Spot]) -> list[float]:
        """The same, with what heads its block: "Name" under "Seller"."""
        fits = self.own(value.names, spots)
        if value.kind in ("text", "code") or value.parent:
            loose = self.own([value.key], spots) if value.parent else fits
            for at, spot in enumerate(spots):
                is_worth_it = max(fits[at], loose[at]) > _CLASH or (
                    spot.kind == "text" and not self.labels_of([spot])[0]
                )
                if (
                    is_worth_it
                    and (label := self.labels_of([spot])[0])
                    and (section := self.section_of(spot))
                ):
                    fits[at] = max(fits[at], *self.likeness(value.names, [f"{section} {label}"]))
        return fits

    def best(self, value: FieldValue, spots: Sequence[Spot]) -> list[float]:
        """By any words around it. These give an answer every benefit of the doubt."""
        weighted = [self._weighted(value, spot) for spot in spots]
        texts = [text for each in weighted for text, _ in each]
        fits = np.array(self.likeness(value.names, texts))
        if value.parent:
            fits = np.maximum(fits, _BY_LEAF * np.array(self.likeness([value.key], texts)))
        found = iter(fits.tolist())
        return [max(weight * next(found) for _, weight in each) for each in weighted]

    def _weighted(self, value: FieldValue, spot: Spot) -> list[tuple[str, float]]:
        near = self.around(spot)
        is_named = near.is_adjacent and self.naming([near.left])[0] >= IS_A_LABEL
        left = 1 if near.is_adjacent or not near.heading else _NOT_ADJACENT
        texts = [(near.left, left), (near.heading, 1.0), (near.after, _UNDER)]
        if not is_named or len(near.left) <= 4:
            texts += [(near.row, left), (near.above, 1), (near.below, _UNDER)]
        if near.heading and near.left:
            texts.append((f"{near.left} {near.heading}", 1))
        if value.kind != "number" and (section := self.section_of(spot)):
            texts.append((f"{section} {near.left}".strip() if is_named else section, 1))
        if spot.date and not is_named:
            texts.append(("date", _UNNAMED_DATE))
        return texts

    def clashes(self, value: FieldValue, spot: Spot, rival: Spot) -> bool:
        """The block of the rival is the key's, and this one's is another's."""
        own, other = self.section_of(spot), self.section_of(rival)
        fits = self.likeness([value.parent or value.key, *value.names], [own, other])
        return bool(own) and fits[0] < _CLASH and fits[1] > 0.7
