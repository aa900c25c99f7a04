"""A comparison of each kind, as perception would give it, and the guard's work on it."""

from functools import cache

from tests.fakes import comparing, converse, drawing, guard_seeing, saved, scene
from veridical.perception.sources.pairs.data import Change, Comparison, Paint, View

IMAGES = saved(drawing((160, 140))), saved(drawing((160, 140)), "JPEG")
BOX = (100, 100, 130, 130)
RED, BLUE, GREY = (Paint(name=name, possibly={name}) for name in ("red", "blue", "grey"))
NO_DETECTIONS = scene(ceilings=()), scene(ceilings=())


def copy(**fields):
    known = {"relation": "same", "is_complete": True, "view": View(), "looks_alike": True}
    return Comparison(**known | fields)


def changed(event, **fields):
    change = Change(boxes=(BOX, BOX), places=(BOX, BOX), event=event, **fields)
    return copy(relation="changed", changes=(change,))


PAIRS = {
    "copy": copy(),
    "resized": copy(is_resized=True),
    "added": changed("added", paints=(GREY, RED)),
    "removed": changed("removed", paints=(RED, GREY)),
    "left": changed("moved", step=(-0.1, 0)),
    "blue": changed("recoloured", paints=(RED, BLUE)),
    "altered": changed(None),
    "faint": changed(None, sure=False),
    "blurred": copy(looks_alike=False, qualities={"sharper": "first"}),
    "lit": copy(looks_alike=False, tint="slight", qualities={"brighter": "second"}),
    "panned": Comparison(relation="viewpoint", view=View(step=(-0.15, 0), overlap=0.85)),
    "unrelated": Comparison(relation="unrelated"),
    "unclear": Comparison(),
}


@cache
def _guard(pair, scenes):
    """One for each pair, since a guard remembers how its images compared."""
    return guard_seeing(dict(zip(IMAGES, scenes, strict=True)))


def assess(pair, question, answer, scenes=NO_DETECTIONS):
    with comparing(PAIRS[pair]):
        report = _guard(pair, scenes).check(IMAGES, question=question, answer=answer)
    assert "check_failed" not in [each.code for each in report.unchecked]
    return report


def requeried(pair, question, answer, scenes=NO_DETECTIONS):
    """The words of the first re-query."""
    with comparing(PAIRS[pair]):
        seen = dict(zip(IMAGES, scenes, strict=True))
        return converse(seen, question, answer, images=IMAGES).requeries[0].text
