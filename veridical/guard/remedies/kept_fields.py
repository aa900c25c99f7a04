"""Whether a new answer keeps the calls, and the values in JSON and tables, that were sound."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from operator import attrgetter

from veridical.guard.checks.result import Assessment, Fault
from veridical.guard.remedies.places import Places, copied, is_omission, proved
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.fields import Field

_MOST_WORDS_OF_A_VALUE, _LONGEST_VALUE = 6, 80
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,20})(?:\.\d{1,20})?")
_INDEX = re.compile(r"/\d+(?=/|$)")
_MOST_ECHOED = 50


@dataclass(frozen=True, eq=False)
class _Value:
    field: Field
    key: Hashable
    """The same for all of a column, in any answer."""
    said: Decimal | str
    row: Hashable
    """Within this answer. None for a value that stands alone."""


def is_prose(field: Field) -> bool:
    """No model words it the same way twice."""
    return len(field.text) > _LONGEST_VALUE or len(field.text.split()) > _MOST_WORDS_OF_A_VALUE


def has_fields(answer: Answer) -> bool:
    return any(field.text.strip() for field in answer.json_fields)


def calls_alike(later: Answer, first: Answer) -> bool:
    """The same calls with the same arguments, in any order."""
    new, old = (
        Counter((each.key, each.said) for each in _values(answer) if _is_argument(each))
        for answer in (later, first)
    )
    return new == old and _names(later) == _names(first)


def keeps_calls(later: Answer, first: Answer, faults: Sequence[Fault]) -> bool:
    """The same tools. With a call for each row, an invented one may go and a skipped one come."""
    new, old = _names(later), _names(first)
    invented = {f.finding.tool_call for f in faults if f.may_go and not is_omission(f)}
    may_go = Counter(call.name for at, call in enumerate(first.tool_calls) if at in invented)
    if new.keys() != old.keys() or old - new - may_go:
        return False
    if new - old and not any(map(is_omission, faults)):
        return False
    return any(fault.rule for fault in faults) or not _free_texts(first) - _free_texts(later)


def keeps_fields(
    new: Assessment,
    later: Answer,
    old: Assessment,
    first: Answer,
    faults: Sequence[Fault],
    is_on_the_side: bool,
) -> bool:
    """Each key keeps a value. One that wasn't at fault changes only to one that the image shows."""
    cell_key = _cell_key(later, first) if copied(old) else None  # Else a table is mere working.
    before, after = _values(first, cell_key), _values(later, cell_key)
    faulty = Places(fault.finding for fault in faults)
    absent = Places(fault.finding for fault in faults if fault.may_go)
    invented = _invented_rows(before, absent, proved(old))
    fixed = _fixed(before, old, first, faults, is_on_the_side)
    fixed -= {each for each in before if each.row in invented}

    def urgency(value: _Value) -> tuple[bool, ...]:
        """Where values are equal, those that must stay are the ones that stayed."""
        return value not in fixed, value.field in absent, value.row in invented

    lost, added = _less(sorted(before, key=urgency), after), _less(after, before)
    shown = proved(new)
    spare = Counter(each.key for each in added)
    spare_shown = Counter(each.key for each in added if each.field in shown)
    moved = Counter(each.said for each in added)
    slid = {each.row for each in before if each.field in faulty} - {None}
    dropped: set[Hashable] = set()
    for value in (each for each in lost if each.field not in absent):
        if (value.field in faulty or value.row in slid) and moved[value.said] > 0:
            moved[value.said] -= 1
        elif spare[value.key] > 0 and (value not in fixed or spare_shown[value.key] > 0):
            spare[value.key] -= 1
            spare_shown[value.key] -= value in fixed
        elif value.row in invented:
            dropped.add(value.row)
        else:
            return False
    return len(dropped) <= max(0, len(_rows(before)) - len(_rows(after)))


def _fixed(
    values: Sequence[_Value],
    old: Assessment,
    first: Answer,
    faults: Sequence[Fault],
    is_on_the_side: bool,
) -> set[_Value]:
    """What doesn't follow from a fault. An argument is acted on, so there that must be plain."""
    faulty, claimed, shown = Places(f.finding for f in faults), Places(old.claims), proved(old)
    is_a_copy = len(copied(old)) >= sum(fault.is_main for fault in faults)
    found = [fault.finding for fault in faults[:_MOST_ECHOED]]
    wrong = [first.source(each.tool_call)[slice(*each.span)] for each in found if each.span]
    echo = re.compile("|".join(rf"(?<![^\W_]){re.escape(w)}(?![^\W_])" for w in wrong if w) or "^$")

    def is_fixed(value: _Value) -> bool:
        field = value.field
        if field in faulty or is_prose(field):
            return False
        if field in claimed:
            return is_on_the_side or is_a_copy or field in shown or _is_argument(value)
        if not _is_argument(value):
            return is_on_the_side
        is_a_confidence = isinstance(value.said, Decimal) and 0 < value.said < 1
        return not (is_a_confidence or echo.search(field.text))

    return set(filter(is_fixed, values))


def _invented_rows(values: Sequence[_Value], absent: Places, shown: Places) -> set[Hashable]:
    """Those with a value that the page lacks, unless it prints most of the row."""
    sizes = Counter(each.row for each in values)
    printed = Counter(each.row for each in values if each.field in shown)
    rows = _rows([each for each in values if each.field in absent])
    return {row for row in rows if 2 * printed[row] <= sizes[row]}


def _rows(values: Sequence[_Value]) -> set[Hashable]:
    return {each.row for each in values} - {None}


def _less(values: Sequence[_Value], others: Sequence[_Value]) -> list[_Value]:
    """Each of the others takes away the first that is equal to it."""
    left, rest = Counter((each.key, each.said) for each in others), []
    for each in values:
        left[each.key, each.said] -= 1
        if left[each.key, each.said] < 0:
            rest.append(each)
    return rest


def _values(answer: Answer, cell_key: Callable[[Field], str] | None = None) -> list[_Value]:
    """With a table's cells, if they are given a key. 4.5 is 4.50, and null is no value."""
    values, names = [], _names(answer)
    for field in answer.slots:
        text = " ".join(field.text.casefold().split())
        if not text or (text == "null" and not field.is_string):
            continue
        key: Hashable = field.key
        row: Hashable = field.table and (field.table, field.row)
        if field.path is None:
            if not cell_key:
                continue
            key = cell_key(field)
        elif field.tool_call is not None:
            name = answer.tool_calls[field.tool_call].name
            key = name, _INDEX.sub("/", field.path)
            row = row or (field.tool_call if names[name] > 1 else None)
        values.append(_Value(field, key, Decimal(text) if _NUMBER.fullmatch(text) else text, row))
    return values


def _cell_key(later: Answer, first: Answer) -> Callable[[Field], str]:
    """A model that makes up its own headings words them anew."""
    has_headings = {cell.key for cell in first.cells} <= {cell.key for cell in later.cells}
    return attrgetter("key" if has_headings else "column")


def _is_argument(value: _Value) -> bool:
    return value.field.tool_call is not None


def _names(answer: Answer) -> Counter[str]:
    return Counter(call.name for call in answer.tool_calls)


def _free_texts(answer: Answer) -> Counter[tuple[str, str]]:
    """The calls that have no fields to compare."""
    read = {field.tool_call for field in answer.slots}
    calls = (call for at, call in enumerate(answer.tool_calls) if at not in read)
    texts = ((call.name, "".join(call.arguments.split())) for call in calls)
    return Counter((name, text) for name, text in texts if text not in ("", "{}"))
