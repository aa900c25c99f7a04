"""Tells a note, which is a remark on the picture, from text that is the picture's own."""

import math
import re
from statistics import median

from veridical.perception.scene import Cue, Region, Scene
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import ENGLISH
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.stems import content

LIKELY, SURE = 0.5, 0.75
"""From these chances on, a region may be doubted as a note, and may be erased as one."""

_CUE_WEIGHTS: dict[Cue, float] = ENGLISH["notes"]["cues"]
_MAX_NOTE_WORDS = 12
_COLUMN = 3
"""So many numbers in a block, or blocks in one ink, are the page's own."""
_SAME_INK = 100
_FOOT = 0.9
"""Of the height. Small print below it is a credit line or a footnote."""
_NUMERAL = re.compile(r"\d+(?:[.,:/-]\d+)*")


def chances(scene: Scene) -> list[float]:
    """For each of the scene's regions, the chance that it is a note."""
    sure = 2 if scene.is_photo else 3
    return [min(1, SURE * _weigh(region, scene) / sure) for region in scene.regions]


def _weigh(region: Region, scene: Scene) -> float:
    is_sum = "=" in region.text
    if not is_sum and len(_NUMERAL.findall(region.text)) >= _COLUMN:
        return 0
    looks = sum(_CUE_WEIGHTS[cue] for cue in region.cues if not _is_usual(cue, region, scene))
    if scene.is_photo or not looks:
        return looks
    said = Wording(region.text)
    length = sum(0.5 if is_unspaced(word) else 1 for word in said.words if not word.isdigit())
    if length > _MAX_NOTE_WORDS or said.is_credit or _is_title_or_credit(region, scene):
        looks -= 1.5
    if not ((length or is_sum) and values_in(region.text)) or _is_in_a_series(region, scene):
        return max(0, looks)
    return looks + 1 + 0.5 * bool(is_sum or said.qualifiers or said.elsewhere)


def _is_in_a_series(region: Region, scene: Scene) -> bool:
    """Another region has the same words, and a number."""

    def wording(each: Region) -> set[str]:
        return {stem for stem in content(Wording(each.text).text) if not stem.isdigit()}

    own = wording(region)
    numbered = (each for each in scene.regions if any(map(str.isdigit, each.text)))
    return bool(own) and any(each is not region and wording(each) == own for each in numbered)


def _is_usual(cue: Cue, region: Region, scene: Scene) -> bool:
    """A photographed page is crisp all over, and a form is full of frames and lines."""
    if cue not in ("crisp", "framed", "pointing"):
        return False
    inks = (other.ink for other in scene.regions if cue in other.cues)
    return sum(math.dist(ink, region.ink) <= _SAME_INK for ink in inks) >= _COLUMN


def _is_title_or_credit(region: Region, scene: Scene) -> bool:
    is_wide = region.box[2] - region.box[0] > 0.45 * scene.width
    is_first = not any(other.box[3] <= region.box[1] for other in scene.regions)
    is_small = region.height <= median(other.height for other in scene.regions)
    is_at_foot = region.box[1] >= _FOOT * scene.height
    is_plain = region.cues.isdisjoint({"framed", "backed", "pointing"})
    return is_plain and ((is_wide and is_first) or (is_small and is_at_foot))
