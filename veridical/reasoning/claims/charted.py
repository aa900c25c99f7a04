"""Each field of an answer in JSON, and each cell of a table, about a chart."""

from dataclasses import replace

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.facts.printed import found
from veridical.reasoning.languages.words import has
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.naming import key_of
from veridical.reasoning.layout.values import Value, check_value, extreme_in, operations_in
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.amounts import lone_amount
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.fields import Field


def claims(case: Case) -> Claims:
    if not ((on := case.on_figure) and on.is_a_chart):
        return
    for field in on.fields:
        claim = on.side(_decided(on.figure, field), field.span)
        is_value = lone_amount(field.text) or dates_in(field.text)
        yield claim if is_value else replace(claim, reason="not_found")


def _decided(figure: Figure, field: Field) -> Decision:
    if dates_in(field.text):
        return UNKNOWN
    amount = lone_amount(field.text)
    if amount is None:
        return _words(figure, field)
    keys = tuple(key for key in map(key_of, (field.key, *field.names)) if key)
    rows = [key for key in keys if key in figure.keys]
    if field.is_in_list and has(field.key, "wholes"):
        rows = [key for key in rows if key != key_of(field.key)]  # An item's total is its own.
    elif key_of(field.key) in figure.keys:
        rows = [key_of(field.key)]
    elif amount.is_year or has(field.key, "not_values"):
        return UNKNOWN
    # A key that the figure doesn't hold may be for something worked out, such as a rank.
    is_strange = figure.strange_words(field.key) and not has(field.key, "valuing")
    if key_of(field.key) not in rows and (is_strange or operations_in(field.key)):
        decision = check_value(figure, Value(amount, tuple(rows), is_data=False))
        return decision if decision.status == "supported" else UNKNOWN
    columns = [key for key in keys if key in figure.columns]
    extreme = 0 if rows else extreme_in(field.key)
    value = Value(amount, (*rows, *columns), extreme=extreme, context=field.key, is_data=False)
    return check_value(figure, value)


def _words(figure: Figure, field: Field) -> Decision:
    """Words that aren't there may be a logo, or the model's own summary. They stay unknown."""
    decision = found(field.text, figure.page.scene) if field.text[2:] else UNKNOWN
    if decision.status != "supported":
        return UNKNOWN
    # They may stand anywhere on the page, under another key too, so they are no proof.
    return Decision("supported", tuple(replace(fact, is_firm=False) for fact in decision.core))
