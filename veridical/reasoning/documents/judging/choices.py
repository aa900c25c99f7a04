"""Fields that a tick box decides: true or false, or the option that was chosen."""

from collections.abc import Iterator, Sequence

from veridical.perception.scene import Tick
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.judging.outcome import Outcome
from veridical.reasoning.documents.pages import Page
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import words
from veridical.reasoning.layout.sheet import Cell
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.layout.ticks import options_of, ticked
from veridical.reasoning.solver.decision import Decision, Fact
from veridical.reasoning.text.quoting import quoted

_FITS, _AHEAD = 0.6, 0.15


def of_a_flag(
    value: FieldValue, page: Page, ticks: Sequence[Tick], fitter: Fitter
) -> Outcome | None:
    """A box with the key's label, or the "Yes" beside that label."""
    boxes = list(_named(options_of(page.sheet, ticks)))
    fits = fitter.likeness([*value.names, value.key], [name for name, _, _ in boxes])
    ranked = sorted(zip(fits, boxes, strict=True), key=lambda each: -each[0])
    if not ranked or ranked[0][0] < _FITS or (ranked[1:] and ranked[0][0] - ranked[1][0] < _AHEAD):
        return None
    name, label, tick = ranked[0][1]
    return _decided(name, label, tick, bool(value.flag))


def of_an_option(spots: Sequence[Spot], ticks: Sequence[Tick]) -> Outcome | None:
    """None unless the value is printed only as the label of boxes."""
    own = [(spot, tick) for spot in spots if (tick := ticked(spot.cell, ticks))]
    if not own or len(own) < len(spots):
        return None
    spot, tick = max(own, key=lambda each: each[1].is_ticked is not False)
    return _decided(spot.text, spot.cell, tick, True)


def _named(options: Sequence[tuple[Cell, Tick]]) -> Iterator[tuple[str, Cell, Tick]]:
    for label, tick in options:
        said, sheet = label.text.lower().strip(" .:"), label.sheet
        if said in words("affirming"):
            home, row = sheet.home(label)
            before = [each.text for each in sheet.rows[row] if each.x2 <= home.x1]
            asked = " ".join([*before, home.line.text[home.start : label.start]]).strip()
            if not any(map(str.isalpha, asked)) and (over := sheet.over(label, 1.5)):
                asked = over.text
            yield asked, label, tick
        elif said not in words("denying"):
            yield label.text, label, tick


def _decided(name: str, label: Cell, tick: Tick, is_said_ticked: bool) -> Outcome:
    if tick.is_ticked is None:
        return Outcome(reason="misread")
    state = "ticked" if tick.is_ticked else "empty"
    fact = Fact(f"the box of {quoted(name)} is {state}", (tick.box, label.box), is_bound=True)
    if tick.is_ticked == is_said_ticked:
        return Outcome(Decision("supported", (fact,)), sheet=label.sheet)
    seen = f"{'☑' if tick.is_ticked else '☐'} {label.text}"
    return Outcome(Decision("contradicted", (fact,)), sheet=label.sheet, seen=seen)
