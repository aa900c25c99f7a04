"""How a table is laid out."""

from veridical.benchmarks.reporting.results import Table


def columns(table: Table) -> list[str]:
    return list(dict.fromkeys(column for row in table.rows.values() for column in row))


def has_one_n_per_row(table: Table) -> bool:
    return all(len({figure.n for figure in row.values()}) == 1 for row in table.rows.values())
