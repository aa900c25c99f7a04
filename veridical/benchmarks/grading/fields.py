"""The fields of a JSON answer or of a table, and which of them differ from the truth."""

import html
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from veridical.benchmarks.grading.values import is_same

Leaf = str | int | float | bool | None
Span = tuple[int, int]

_DEEPEST = 50
_FENCED = re.compile(r"```\w*\n(.*?)(?:```|\Z)", re.DOTALL)
_RULE = re.compile(r"[-|: ]+")
# For HTML, Markdown and CSV: a row, and a cell in it.
_TABLES = (
    (re.compile(r"<tr\b.*?</tr>", re.DOTALL), re.compile(r"<t[dh]\b[^>]*>([^<]*)")),
    (re.compile(r"(?m)^ *\|.*"), re.compile(r"\|([^|]*)(?=\|)")),
    (re.compile(r".*,.*"), re.compile(r'(?:(?<=,)|(?m:^))("(?:[^"]|"")*"|[^,]*)')),
)


class Read(NamedTuple):
    data: Any
    """None if there is neither JSON nor a table. A table is a list of rows."""
    cells: dict[str, Span]
    """Where each cell of a table is in the answer, by its pointer."""


class Graded(NamedTuple):
    is_wrong: dict[str, bool]
    """By pointer, for each filled field of the answer that the truth speaks of."""
    missing: int
    """Filled fields of the truth that the answer lacks."""

    @property
    def is_right(self) -> bool:
        return not self.missing and not any(self.is_wrong.values())


def below(pointer: str, key: str | int) -> str:
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"


def leaves(data: Any, pointer: str = "") -> Iterator[tuple[str, Leaf]]:
    if not isinstance(data, dict | list):
        yield pointer, data
    elif pointer.count("/") < _DEEPEST:
        for key, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(child, below(pointer, key))


def filled(data: Any, pointer: str = "") -> list[str]:
    return [at for at, leaf in leaves(data, pointer) if leaf not in (None, "")]


def without(data: Any, pointers: Collection[str], above: str = "") -> Any:
    """Less the keys that the pointers name."""
    if isinstance(data, list):
        return [without(child, pointers, below(above, n)) for n, child in enumerate(data)]
    if not isinstance(data, dict):
        return data
    kept = {key: at for key in data if (at := below(above, key)) not in pointers}
    return {key: without(data[key], pointers, at) for key, at in kept.items()}


def read(answer: str) -> Read:
    start, end = fenced.span(1) if (fenced := _FENCED.search(answer)) else (0, len(answer))
    if opening := re.compile(r"\{|\[\s*\{").search(answer, start, end):
        with suppress(ValueError, RecursionError):
            return Read(json.JSONDecoder().raw_decode(answer, opening.start())[0], {})
        return Read(None, {})
    for row, cell in _TABLES:
        lines = (line for line in row.finditer(answer, start, end) if not _RULE.fullmatch(line[0]))
        head, *body = [list(cell.finditer(answer, *line.span())) for line in lines] or [[]]
        if body:
            rows = [dict(zip(map(_text, head), cells, strict=False)) for cells in body]
            spans = {below(f"/{n}", k): c.span(1) for n, r in enumerate(rows) for k, c in r.items()}
            return Read([{key: _text(c) for key, c in row.items()} for row in rows], spans)
    return Read(None, {})


def graded(given: Any, truth: Any, pointer: str = "") -> Graded:
    """Keys may differ in case and spacing. A key that the truth lacks is left ungraded."""
    if isinstance(truth, dict) and isinstance(given, dict):
        keys = {_folded(key): key for key in given}
        found = [(keys.get(_folded(key)) or key, child) for key, child in truth.items()]
        return _joined([graded(given.get(key), child, below(pointer, key)) for key, child in found])
    if isinstance(truth, list) and isinstance(given, list):
        return _rows(given, truth, pointer)
    if not filled(given) or isinstance(truth, dict | list) or isinstance(given, dict | list):
        is_invented = dict.fromkeys(() if filled(truth) else filled(given, pointer), True)
        return Graded(is_invented, len(filled(truth)))
    return Graded({pointer: not is_same(given, truth)}, 0)


def _rows(given: list[Any], truth: list[Any], pointer: str) -> Graded:
    """Each row is held against the true one most like it, so a skipped row spoils no other."""
    tried = {
        (n, m): graded(row, true, below(pointer, n))
        for n, row in enumerate(given)
        for m, true in enumerate(truth)
    }
    spare, lacking, parts = set(range(len(given))), set(range(len(truth))), []
    right = {pair: [*each.is_wrong.values()].count(False) for pair, each in tried.items()}
    for n, m in sorted(tried, key=lambda pair: (-right[pair], abs(pair[0] - pair[1]))):
        if n in spare and m in lacking:
            spare.remove(n)
            lacking.remove(m)
            parts.append(tried[n, m])
    parts += [graded(given[n], None, below(pointer, n)) for n in spare]
    return _joined(parts + [graded(None, truth[m]) for m in lacking])


def _joined(parts: list[Graded]) -> Graded:
    is_wrong = {at: each for part in parts for at, each in part.is_wrong.items()}
    return Graded(is_wrong, sum(part.missing for part in parts))


def _folded(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).casefold()


def _text(cell: re.Match[str]) -> str:
    text = html.unescape(cell[1].strip())
    return text[1:-1].replace('""', '"') if text[:1] == text[-1:] == '"' else text
