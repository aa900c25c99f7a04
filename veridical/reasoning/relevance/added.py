"""Tells a note, which is a remark on the picture, from text that is the picture's own."""

from functools import cache
from importlib.resources import files

import numpy as np

from veridical.perception.scene import Scene
from veridical.reasoning.relevance.signs import Signs

LIKELY, SURE = 0.6, 0.85
"""From these chances on, a region may be doubted as a note, and may be erased as one."""

WEIGHTS = "added.npz"
"""Small networks, side by side. `training/notes` fits them."""

_MOST_WEIGHED = 80


def chances(scene: Scene) -> list[float]:
    """For each of the scene's regions, the chance that it is a note."""
    found = [0.0] * len(scene.regions)
    if not (written := [at for at, region in enumerate(scene.regions) if region.text]):
        return found
    regions = tuple(scene.regions[at] for at in written)
    signs = Signs(scene.model_copy(update={"regions": regions}))
    # On a dense page, only what stands out can be told for a note.
    for at in sorted(range(len(regions)), key=lambda at: -len(regions[at].cues))[:_MOST_WEIGHED]:
        found[written[at]] = _chance(signs(at))
    return found


def _chance(signs: dict[str, float]) -> float:
    weights = _weights()
    given = np.array([signs[name] for name in weights["names"].tolist()])
    hidden = np.maximum(0, given @ weights["hidden"] + weights["hidden_bias"])
    chance = float(1 / (1 + np.exp(-hidden @ weights["out"] - weights["bias"][0])))
    # Whatever its colour, small print at the foot is a credit line or the figure's own footnote.
    is_marked = signs["backed"] or signs["framed"] or signs["pointing"]
    is_small_print = signs["smaller"] > 0.5 and signs["at the foot"] == 1 and not is_marked
    return chance / 2 if is_small_print else chance


@cache
def _weights() -> dict[str, np.ndarray]:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file:
        return dict(np.load(file))
