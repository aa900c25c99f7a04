"""Checks one stated value: against its label, an extreme, a derivation or the whole figure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.languages.words import has
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.ranking import outdone
from veridical.reasoning.layout.tolerance import true_values
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.solver.quantities import Known, Operation, comes_to, is_among
from veridical.reasoning.text.amounts import Amount
from veridical.reasoning.text.numbers import CENTS

_MOST_OPERANDS = 5
_MOST_PARTS = 30
_OPERATIONS: tuple[Operation, ...] = ("sum", "difference", "ratio", "mean")


@dataclass(frozen=True)
class Value:
    amount: Amount
    keys: tuple[str, ...] = ()
    """The labels that it is said of. It is the value of one of them, unless it is derived."""
    operations: tuple[Operation, ...] = ()
    extreme: int = 0
    """1 if it is said to be the greatest, -1 if the least."""
    context: str = ""
    is_data: bool = True
    """Whether, with no label, it is still said to be on the figure."""
    is_each: bool = False
    """It is said of every one of its labels."""
    joined: tuple[str, ...] = ()
    """The series that it is said of together."""


def operations_in(text: str) -> tuple[Operation, ...]:
    text = re.sub(r"(?i)\bin all(?=[ /]\w)", "", text)  # "Legal in all cases" adds nothing up.
    return tuple(name for name in _OPERATIONS if has(text, name))


def extreme_in(text: str) -> int:
    return 0 if has(text, "ranks") else has(text, "highest") - has(text, "lowest")


def check_value(figure: Figure, value: Value) -> Decision:
    if value.is_each and len(value.keys) > 1:
        each = (check_value(figure, replace(value, keys=(key,), extreme=0)) for key in value.keys)
        return next((decision for decision in each if decision.status == "contradicted"), UNKNOWN)
    knowns = [known for key in value.keys if (known := figure.known(key, value.keys))]
    rows = [key for key in value.keys if key in figure.keys]
    if value.joined and value.amount.is_percent and len(rows) == 1:
        cells = [cell for name in value.joined if (cell := figure.known(rows[0], [name]))]
        # Each part was rounded on its own.
        decision = comes_to(true_values(value.amount, frozenset(), 1), cells, ["sum"])
    elif value.operations:
        decision = _derived(figure, value, knowns)
    else:
        decision = _direct(figure, value, knowns)
        is_refuted = decision.status == "contradicted"
        if is_refuted and value.amount.is_percent and not figure.shows_shares(value.keys):
            return _share(figure, value)
    if decision.status != "contradicted":
        return decision
    # Among several values, OCR often overlooks a lone digit, and small slices go unlabelled.
    is_small = figure.is_printed and len(value.amount.digits) == 1 and not value.operations
    if is_small and not ((knowns and figure.is_single) or figure.columns.keys() & value.keys):
        return UNKNOWN
    is_quoted = figure.is_quoted(value.amount, value.context)
    return UNKNOWN if is_quoted or _may_be_in_cents(figure, value.amount) else decision


def _may_be_in_cents(figure: Figure, amount: Amount) -> bool:
    priced = (piece.amount for piece in figure.page.values if piece.amount and piece.amount.places)
    cents = {round(abs(value) * CENTS) for own in priced for value in own.values}
    return abs(amount.value) in cents


def _direct(figure: Figure, value: Value, knowns: Sequence[Known]) -> Decision:
    # A small bar's own value may be given in any unit.
    is_small = any(abs(low) <= figure.slack for known in knowns for low, _ in known.spans)
    drawn = None if is_small else figure.drawn
    said = true_values(value.amount, figure.page.units, figure.slack, drawn)
    if knowns:
        return _at_labels(figure, value, knowns, said)
    known = figure.extreme(value.extreme, value.keys) if value.extreme else None
    if not (known and known.is_closed):
        known = figure.anywhere(value.amount) if value.is_data else None
    return is_among(said, [known]) if known else UNKNOWN


def _at_labels(
    figure: Figure, value: Value, knowns: Sequence[Known], said: Sequence[Interval]
) -> Decision:
    decision = is_among(said, knowns[: 2 * _MOST_OPERANDS])
    if len(knowns) > 1 and decision.status == "supported":
        return UNKNOWN  # It is one label's value, and we can't tell whose it was said to be.
    if decision.status == "contradicted":
        return UNKNOWN if _is_subtotal(figure, value, knowns) else decision
    is_open = decision.status == "unknown" and not all(known.is_closed for known in knowns)
    if is_open and value.is_data and (shown := figure.anywhere(value.amount)):
        return UNKNOWN if _is_subtotal(figure, value, knowns) else is_among(said, [shown])
    if value.extreme and not figure.is_single:
        fact = outdone(figure, value.keys[0], value.amount, value.extreme)
        return Decision("contradicted", (fact,)) if fact else decision
    best = figure.extreme(value.extreme) if value.extreme else None
    ranked = is_among(said, [best]) if best else UNKNOWN
    return ranked if ranked.status == "contradicted" else decision


def _share(figure: Figure, value: Value) -> Decision:
    """A percentage among plain amounts was worked out. Of the whole, we can confirm it."""
    if len(value.keys) != 1 or not (figure.is_printed and figure.is_single):
        return UNKNOWN
    keys = [*value.keys, *figure.rivals(value.keys[0])][:_MOST_PARTS]
    knowns = [known for key in keys if (known := figure.known(key))]
    decision = comes_to(true_values(value.amount, frozenset()), knowns, ["share"])
    return decision if decision.status == "supported" else UNKNOWN


def _is_subtotal(figure: Figure, value: Value, knowns: Sequence[Known]) -> bool:
    """The parts of a stacked bar are often added up without a word."""
    if not figure.is_printed:
        return False
    sums = []
    for entry in (entry for key in value.keys for entry in figure.entries.get(key, ())):
        row = [min(piece.readings) for piece in entry.values]
        sums += [sum(row), sum(row[:2]), sum(row[-2:])] if len(row) > 2 else [sum(row)]
    parts = replace(knowns[0], spans=tuple((total, total) for total in sums), is_closed=True)
    said = true_values(value.amount, figure.page.units)
    return is_among(said, [parts]).status != "contradicted"


def _derived(figure: Figure, value: Value, knowns: Sequence[Known]) -> Decision:
    """Refutes only where the operands are plain: two or more labels, with one value each."""
    if not 2 <= len(knowns) <= _MOST_OPERANDS:
        return UNKNOWN
    operations = set(value.operations)
    if value.amount.is_percent:
        operations.add("ratio")
    is_relative = value.amount.is_percent and not figure.shows_shares(value.keys)
    slack = 0 if is_relative or "ratio" in value.operations else figure.slack * len(knowns)
    said = true_values(value.amount, figure.page.units, slack)
    if figure.slack and "ratio" in operations:
        knowns = [_widened(known, figure.slack) for known in knowns]
    decision = comes_to(said, knowns, sorted(operations))
    if decision.status != "contradicted":
        return decision
    if {"sum", "mean"} & operations and _is_of_a_run(figure, value, said):
        return UNKNOWN
    is_read = is_among(said, knowns).status != "contradicted"
    is_plain = figure.is_single and len(value.operations) == 1
    # "The average price in 2019 and 2020" may be what the figure itself shows.
    return decision if is_plain and not is_read else UNKNOWN


def _is_of_a_run(figure: Figure, value: Value, said: Sequence[Interval]) -> bool:
    """The sum or the mean "from May to July" takes in June."""
    places = [at for at, key in enumerate(figure.keys) if key in value.keys]
    if len(places) != 2 or places[1] - places[0] == 1:
        return False
    run = [figure.known(key, value.keys) for key in figure.keys[places[0] : places[1] + 1]]
    knowns = [_widened(known, figure.slack) for known in run[:_MOST_PARTS] if known]
    is_all = len(knowns) == len(run)
    return not is_all or comes_to(said, knowns, value.operations).status != "contradicted"


def _widened(known: Known, slack: float) -> Known:
    return replace(known, spans=tuple((low - slack, high + slack) for low, high in known.spans))
