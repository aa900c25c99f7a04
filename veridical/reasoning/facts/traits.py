"""Whether one detected thing has a colour, a place or a size. None where the margin is thin."""

from veridical.perception.boxes import area, centre, overlap
from veridical.perception.scene import Box, Detection, Scene
from veridical.reasoning.text.statements.forms import Category, Trait

_SURELY, _NOT_AT_ALL = 0.45, 0.025
_CLEARLY_LARGER = 3
_SAME_THING = 0.7
# The axis, and whether the thing lies towards its start.
_SIDES = {"left": (0, True), "right": (0, False), "top": (1, True), "bottom": (1, False)}
_WORDING = {
    "left": "to the left of",
    "right": "to the right of",
    "top": "above",
    "bottom": "below",
    "larger": "larger than",
    "smaller": "smaller than",
}


def things(kind: Category, scene: Scene) -> list[Detection]:
    """Less the faint boxes that only repeat a sure one."""
    found = [each for each in scene.objects if each.label in kind.labels]
    sure = [each.box for each in found if each.sure]
    return [e for e in found if e.sure or all(overlap(e.box, box) < _SAME_THING for box in sure)]


def missed(kind: Category, scene: Scene) -> int | None:
    """How many the detector may have missed. None for any number."""
    ceilings = {ceiling.label: ceiling.missed for ceiling in scene.ceilings}
    if kind.within is None or not set(kind.within) <= set(ceilings):
        return None
    return sum(ceilings[label] for label in kind.within)


def has(thing: Detection, trait: Trait, scene: Scene) -> bool | None:
    if trait.other:
        found = _related(thing, trait.name, trait.other, scene)
    elif trait.name in _SIDES:
        axis, is_start = _SIDES[trait.name]
        size = (scene.width, scene.height)[axis]
        found = _before(thing.box, (size // 2,) * 4, axis, is_start, 0.06 * size)
        kin = (e.box for e in scene.objects if e.label == thing.label and e is not thing)
        if found is False and any(_compared(thing.box, box, trait.name) for box in kin):
            found = None  # "The horse on the left" may be the left one of two.
    else:
        shade = next((shade for shade in thing.shades if shade.name == trait.name), None)
        found = None
        if shade and (shade.surely >= _SURELY or shade.possibly < _NOT_AT_ALL):
            found = shade.surely >= _SURELY
    return found if found is None or trait.holds else not found


def describe(thing: Detection, trait: Trait, scene: Scene) -> str:
    if trait.other or trait.name in _SIDES:
        place = f"on the {trait.name}"
        if trait.other:
            place = f"{_WORDING[trait.name]} the {trait.other.name}"
        is_so = has(thing, trait, scene) == trait.holds
        return f"the {thing.label} is {'' if is_so else 'not '}{place}"
    main = max(thing.shades, key=lambda shade: shade.surely, default=None)
    if main and main.surely >= _SURELY / 2:
        return f"the {thing.label} looks {main.name}"
    return f"the {thing.label} shows no {trait.name}"


def _related(thing: Detection, name: str, kind: Category, scene: Scene) -> bool | None:
    others = [other for other in things(kind, scene) if other is not thing]
    results = [_compared(thing.box, other.box, name) for other in others]
    if any(r and o.sure and o.label in kind.includes for r, o in zip(results, others, strict=True)):
        return True
    return False if others and set(results) == {False} and missed(kind, scene) == 0 else None


def _compared(a: Box, b: Box, name: str) -> bool | None:
    if name in _SIDES:
        axis, is_start = _SIDES[name]
        extent = max(box[axis + 2] - box[axis] for box in (a, b))
        return _before(a, b, axis, is_start, 0.4 * extent)
    small, large = sorted((area(a), area(b)))
    return (area(a) > area(b)) == (name == "larger") if large >= _CLEARLY_LARGER * small else None


def _before(a: Box, b: tuple[int, ...], axis: int, is_start: bool, margin: float) -> bool | None:
    lead = (b[axis] + b[axis + 2]) / 2 - centre(a)[axis]
    margin = max(margin, 0.25 * (a[axis + 2] - a[axis]))
    return (lead > 0) == is_start if abs(lead) > margin else None
