"""A benchmark's summary, for the terminal. The intervals are on the page."""

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from veridical.benchmarks.reporting.results import Figure, Summary, Table

_PIPED_WIDTH = 180


def show(summary: Summary) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    for result in summary.results:
        console.print(f"\n{result.suite} on {result.model}", style="bold")
        console.print(
            f"{result.source}\n{result.items} items in {result.trials} trials: "
            f"{result.failed} failed, {result.unfinished} unfinished."
        )
        for error, number in list(result.errors.items())[:5]:
            console.print(f"{number} failed: {error}", style="red")
        for table in result.tables:
            console.print(_grid(table))
    for table in summary.comparisons:
        console.print(_grid(table))


def _grid(table: Table) -> Grid:
    """Rows become columns where that is narrower."""
    cells = {
        name: {column: f.parts()[0] for column, f in row.items()}
        | {"n": "/".join(dict.fromkeys(str(f.n) for f in _sized(row)))}
        for name, row in table.rows.items()
    }
    columns = list(next(iter(cells.values())))
    if len(columns) > len(cells):
        cells = {column: {name: row[column] for name, row in cells.items()} for column in columns}
    grid = Grid("", title=Text(table.title), title_justify="left", box=box.SIMPLE_HEAD, padding=0)
    for column in next(iter(cells.values())):
        grid.add_column(Text(" " + column), justify="right")
    for name, row in cells.items():
        grid.add_row(Text(name), *row.values())
    return grid


def _sized(row: dict[str, Figure]) -> list[Figure]:
    return [row["accuracy"]] if "accuracy" in row else list(row.values())
