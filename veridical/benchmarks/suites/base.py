"""What a suite is, and how its items are drawn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

from veridical._errors import InputError
from veridical.benchmarks.items import Item, Row
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting.results import Table

DEFAULT_ITEMS = 100


@dataclass(frozen=True)
class Suite:
    generate: Callable[[int], Iterator[Item]]
    """Our own items for a seed, mixed so that any first few are a fair sample."""
    adapt: Callable[[Row, Random], Iterable[Item]]
    """The items that a row of data gives. None, if the suite has no use for it."""
    needs: str
    """What rows it has a use for."""
    tables: Callable[[Sequence[Record]], list[Table]]
    warning: str
    """What the rival that only warns puts before the question."""
    has_curve: bool = False
    rules: Path | None = None
    """The rules file that it runs with, unless the settings name one."""

    def items(self, rows: Sequence[Row] | None, seed: int, limit: int | None) -> list[Item]:
        if rows is None:
            return list(islice(self.generate(seed), limit or DEFAULT_ITEMS))
        # Files are often sorted, so a limit takes a sample. Rows on one picture stay together.
        pictures: dict[str, list[Row]] = {}
        for row in rows:
            pictures.setdefault(row.picture or f"row {row.id}", []).append(row)
        groups = list(pictures.values())
        Random(seed).shuffle(groups)
        adapted = (self.adapt(row, Random(f"{seed} {row.id}")) for g in groups for row in g)
        items = list(islice((item for items in adapted for item in items), limit))
        if not items:
            raise InputError(f"--data has no row for this suite, which needs {self.needs}.")
        return items
