"""Parquet as the hub writes it. Images stay in the file until they are needed."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from veridical._errors import InputError, MissingExtraError
from veridical.benchmarks.data.pictures import Picture, digest
from veridical.benchmarks.data.records import Record


def read(path: Path) -> list[Record]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise MissingExtraError(
            f"Reading {path} needs pyarrow. Run: pip install pyarrow"
        ) from error

    def broken(error: Exception) -> InputError:
        return InputError(f"Can't read {path} as Parquet: {error} Download or write it again.")

    @lru_cache(maxsize=2)
    def column(group: int, name: str) -> Any:
        with pyarrow.parquet.ParquetFile(path) as file:
            return file.read_row_group(group, columns=[name]).column(name)

    def cell(group: int, name: str, row: int) -> object:
        try:
            return column(group, name)[row].as_py()
        except (OSError, pyarrow.ArrowException) as error:
            raise broken(error) from error

    records: list[Record] = []
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                for row, fields in enumerate(file.read_row_group(group).to_pylist()):
                    pairs = [
                        (name, _lazy(value, partial(cell, group, name, row)))
                        for name, value in fields.items()
                    ]
                    records.append(Record.of(f"{path}, row {len(records) + 1}", pairs))
    except (OSError, pyarrow.ArrowException) as error:
        raise broken(error) from error
    return records


def _lazy(value: object, again: Callable[[], Any]) -> object:
    """The value, with a way to read each image again in place of its bytes."""
    if isinstance(value, bytes):
        return Picture(digest(value), again)
    if isinstance(value, dict) and value.keys() == {"bytes", "path"}:
        return _lazy(value["bytes"], lambda: again()["bytes"]) if value["bytes"] else value["path"]
    if isinstance(value, list):
        return [_lazy(item, partial(lambda n: again()[n], n)) for n, item in enumerate(value)]
    return value
