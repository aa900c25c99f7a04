"""What a scene gives for a rule's lists: the things in each, and how many more there may be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from veridical.perception.boxes import area, centre, overlap
from veridical.perception.scene import Box, Detection, Scene
from veridical.perception.sources.symbols.data import Symbols
from veridical.reasoning.facts import traits
from veridical.reasoning.languages.nouns import NOUNS, how_many
from veridical.reasoning.rules.tree import Node, kind_of
from veridical.reasoning.text.statements.forms import Category

_MAX_LISTED = 12


@dataclass(frozen=True)
class Thing:
    noun: str
    box: Box
    sure: bool
    colours: frozenset[str] = frozenset()
    """What its colour may be called. Empty for anything."""
    forms: frozenset[str] = frozenset()
    value: Fraction | None = None
    detection: Detection | None = None


@dataclass(frozen=True)
class Seen:
    things: tuple[Thing, ...] = ()
    missed: int | None = None
    """None for any number."""
    words: str = ""
    """What was seen, to follow "but"."""
    doubt: str = ""
    """Why there may be more, or fewer."""
    kind: Category | None = None
    is_unknown_noun: bool = False
    """The detector doesn't know it, so the VLM is asked."""


def seen_in(source: Node, scene: Scene) -> Seen:
    if source.op == "objects":
        return _objects(kind_of(str(source.value)), scene)
    symbols = scene.symbols or Symbols()
    return _shapes(symbols) if source.op == "shapes" else _numerals(symbols)


def is_placed(relation: str, first: Box, second: Box) -> bool | None:
    """By their centres. None where people would differ."""
    if relation == "inside":
        share = overlap(first, second) if area(first) < area(second) else 0
        return None if 0.5 < share < 0.9 else share > 0.5
    axis = int(relation == "above")
    lead = centre(second)[axis] - centre(first)[axis]
    extent = min(box[axis + 2] - box[axis] for box in (first, second))
    return None if 0.1 * extent < lead < 0.5 * extent else lead > 0.1 * extent


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def decimal(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{float(value):.15g}"


def _objects(kind: Category, scene: Scene) -> Seen:
    found = traits.things(kind, scene)
    things = tuple(Thing(each.label, each.box, each.sure, detection=each) for each in found)
    missed = traits.missed(kind, scene)
    sure = Counter(thing.noun for thing in things if thing.sure)
    shown = _listed([how_many(number, noun) for noun, number in sure.items()])
    shown = shown or (f"at most {len(things) + (missed or 0)}" if things or missed else "")
    is_known = bool(kind.labels) and kind.name in NOUNS
    is_unknown_noun = not (is_known or things or missed is not None or scene.takes_nouns)
    doubt = f"the detector can't be sure of every {kind.name} in this image"
    if not scene.objects_sought:
        doubt = "there is no detector. Install the 'models' extra"
    words = "" if is_unknown_noun else f"the detector found {shown or f'no {kind.name}'}"
    return Seen(things, missed, words, doubt, kind, is_unknown_noun)


def _shapes(symbols: Symbols) -> Seen:
    things = tuple(Thing("shape", s.box, s.sure, s.colours, s.forms) for s in symbols.shapes)
    names = Counter(
        f"{' or '.join(sorted(thing.colours))} {' or '.join(sorted(thing.forms))}"
        for thing in things
        if thing.sure
    )
    shown = _listed([f"{n} {name}{'s' * (n > 1)}" for name, n in names.items()])
    doubt = "not every shape in the image could be made out"
    missed = 0 if symbols.has_all_shapes else None
    return Seen(things, missed, f"the image shows {shown or 'no shape'}", doubt)


def _numerals(symbols: Symbols) -> Seen:
    things = tuple(
        Thing("number", each.box, each.sure, each.colours, value=Fraction(each.value))
        for each in symbols.numerals
    )
    values = [str(each.value) for each in symbols.numerals if each.sure]
    shown = f"the number{'s' * (len(values) > 1)} {_listed(values)}" if values else "no number"
    doubt = "not every number in the image could be read"
    return Seen(things, 0 if symbols.has_all_numerals else None, f"the image shows {shown}", doubt)


def _listed(parts: Sequence[str]) -> str:
    if len(parts) > _MAX_LISTED:
        parts = [*parts[:_MAX_LISTED], "more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
