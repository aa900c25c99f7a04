"""What speaks for and against a region's being a note: its look, its place and its wording."""

import math
import re
from collections import Counter
from functools import cache
from typing import get_args

import numpy as np

from veridical.perception.scene import Cue, Region, Scene
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import CODES, words_of
from veridical.reasoning.relevance.wording import Wording

_SAME_INK = 70
_LONGEST = 200
_NUMERAL = re.compile(r"\d+(?:[.,:/]\d+)*")
_WORD = r"(?:[^\W\d_]{3,}|[一-鿿])"
_FORMS = {
    name: re.compile(pattern)
    for name, pattern in {
        "bare number": r"^[\W\d]*$",
        "point's name": r"^\W?[^\W\d]\d?\W?$",
        "measure": r"^\W?[\d.,]+ ?(?:[°年月日号]|[a-zA-Z]{1,2}\.?)$",
        "count": rf"^\d{{1,3}} ?(?=[^A-Z年月日号]){_WORD}",
        "named number": rf"{_WORD} ?\$?[\d.,]+%?$",
        "relation": r"^[^<]*[^\s(<] ?[=≈<>∥⊥] ?[-+−$(\w]|^≈",
        "given": r"^[^\W\d]\d? ?=",
        "function": r"^(?:y|\w\(\w\)) ?=|\(n ?=",
        "sum": r"\w\W? ?[-+−×÷*/] ?\$?\w.*=",
        "colon": r"\D: ?\S",
        "open end": r":$",
        "full stop": r"\w{3}[.!]$",
        "question": r"\?$",
        "brackets": r"^\(|\)$",
        "share": "%",
        "year": r"(?<!\d)(?:19|20)\d\d(?!\d)",
        "long number": r"\d{5}|\d[-/.:]\d+[-/.:]\d",
        "address": r"(?i)www\.|\.(?:com|org|net)\b|@|[©®™]|\bphoto(?:graphy| by)",
        "caption": r"(?i)^(?:fig(?:ure)?\.?|table|图|表) ?\d|to scale"
        r"|^key\b|^each .{0,3}=|\d ?\| ?\d",
    }.items()
}
"""Each is searched for in a region's text."""


class Signs:
    """Of the regions of one scene. Each sign is from 0 to 1."""

    def __init__(self, scene: Scene) -> None:
        self._scene, regions = scene, scene.regions
        self._boxes = np.array([region.box for region in regions], float).T
        self._inks = np.array([region.ink for region in regions]).T
        self._heights = np.array([_height(region) for region in regions])
        self._cues = {
            cue: np.array([cue in each.cues for each in regions]) for cue in get_args(Cue)
        }
        self._texts = [region.text[:_LONGEST] for region in regions]
        self._shapes = np.array([*map(_shape, self._texts)])
        self._wordings = Counter(map(_wording, self._texts))
        self._labels = Counter(text.lower() for text in self._texts if len(text) > 2)
        self._usual_height = np.median(self._heights)

    def __call__(self, at: int) -> dict[str, float]:
        found = self._look_and_place(at) | self._form(at)
        return {name: float(min(1, max(0, value))) for name, value in found.items()}

    def _look_and_place(self, at: int) -> dict[str, float]:
        scene, region, height = self._scene, self._scene.regions[at], self._heights[at]
        (x1, y1, x2, y2), (lefts, tops, rights, bottoms) = region.box, self._boxes
        width, tall = max(1, scene.width), max(1, scene.height)
        others = np.arange(len(lefts)) != at
        kin = others & (np.abs(self._inks.T - region.ink).max(axis=1) <= _SAME_INK)
        kin &= "own colour" not in region.cues
        is_as_high = others & (np.abs(np.log(self._heights / height)) < 0.3)
        is_as_worded = others & (self._shapes == self._shapes[at])
        if "own colour" in region.cues:  # Its like are other labels in colours of their own.
            is_as_worded &= np.ptp(self._inks, axis=0) > _SAME_INK
        offsets = np.abs([lefts - x1, rights - x2, (lefts + rights - x1 - x2) / 2]).min(axis=0)
        in_column = others & (offsets <= max(3, 0.2 * height))
        in_row = others & (np.abs(tops + bottoms - y1 - y2) <= 0.5 * height)
        gaps = np.max([lefts - x2, x1 - rights, tops - y2, y1 - bottoms], axis=0) / height
        is_first, is_last = not (bottoms <= y1).any(), not (tops >= y2).any()
        is_centred = abs(x1 + x2 - width) < 0.06 * width or (
            others.any()
            and abs(x1 + x2 - lefts[others].min() - rights[others].max()) < 0.06 * width
        )
        found = {cue: float(has[at]) for cue, has in self._cues.items()}
        for cue in ("own colour", "backed", "framed", "pointing", "crisp"):
            found[f"others {cue}"] = found[cue] * _few((self._cues[cue] & is_as_high).sum())
        return found | {
            "photo": scene.is_photo,
            "crowd": math.log(len(lefts)) / 5,
            "vivid": (max(region.ink) - min(region.ink)) / 150,
            "vivid alone": min(1, (max(region.ink) - min(region.ink)) / 100) * (not kin.any()),
            "pure ink": min(region.ink) > 240 or max(region.ink) < 14 or np.ptp(region.ink) > 190,
            "larger": math.log(height / self._usual_height) * 2,
            "smaller": math.log(self._usual_height / height) * 2,
            "size": height / max(width, tall) * 15,
            "rows": ((y2 - y1) / height - 1.5) / 4,
            "wide": (x2 - x1) / width,
            "in its ink": _few(kin.sum()),
            "like it": _few((is_as_worded & is_as_high).sum()),
            "like it in its ink": _few((is_as_worded & is_as_high & kin).sum()),
            "column": _few((in_column & kin).sum()),
            "row": _few((in_row & kin).sum()),
            "like column": _few((in_column & is_as_worded & is_as_high).sum()),
            "like row": _few((in_row & is_as_worded & is_as_high).sum()),
            "apart": gaps[others].min(initial=4) / 4,
            "first": is_first,
            "last": is_last,
            "centred": is_centred,
            "heading": is_centred and (is_first or is_last),
            "flush left": x1 <= lefts[others].min(initial=width) + height / 2 and x1 < 0.06 * width,
            "at the top": 1.5 - 8 * y1 / tall,
            "at the foot": 1.5 - 8 * (tall - y2) / tall,
            "at the right": others.any() and x1 >= rights[others].max(),
            "at the left": others.any() and x2 <= lefts[others].min(),
        }

    def _form(self, at: int) -> dict[str, float]:
        text = self._texts[at]
        said, numerals = Wording(text), len(_NUMERAL.findall(text))
        words = [word for word in said.words if not word.isdigit()]
        length = sum(0.5 if is_unspaced(word) else min(1, len(word) / 3) for word in words)
        initials = [word[0].isupper() for word in re.findall(r"[^\W\d_]{3,}", text)]
        return {name: bool(form.search(text)) for name, form in _FORMS.items()} | {
            "a word": length,
            "some words": (length - 1) / 3,
            "many words": (length - 6) / 10,
            "a number": numerals,
            "many numbers": (numerals - 2) / 2,
            "small words": len(_small_words().intersection(words)) / 2,
            "lower case": bool(initials) and not initials[0],
            "title case": len(initials) > 1 and all(initials),
            "capitals": bool(initials) and text.isupper(),
            "names a label": any(self._labels[word] > (text.lower() == word) for word in words),
            "credit": said.is_credit,
            "series": _few(self._wordings[_wording(text)] - 1),
        }


def _few(count: int) -> float:
    return math.log1p(count) / math.log(7)


def _height(region: Region) -> int:
    return max(1, region.height or region.box[3] - region.box[1])


def _wording(text: str) -> str:
    """The same for "Week 1" and "Week 12"."""
    return "".join(_NUMERAL.sub("0", text).split()).lower()


def _shape(text: str) -> str:
    """The same for "Oslo 12%" and "New Delhi 7%"."""
    return re.sub(r"[^\W\d]{2,}", "a", re.sub(r"[\s.,'-]", "", _NUMERAL.sub("0", text)))[:8]


@cache
def _small_words() -> frozenset[str]:
    found = (word for code in CODES for word in words_of(code, "function"))
    return frozenset(word for word in found if word[1:] or is_unspaced(word))
