"""Patterns, matched in linear time, so that no answer can make one hang.

The engine is Rust's `regex`, which pydantic ships.
"""

from collections.abc import Callable
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

MAX_MATCHED = 10_000
"""In characters. The time also grows with a pattern's counts, and a match can't be stopped."""


@lru_cache(1024)
def matcher(pattern: str) -> Callable[[str], bool]:
    """Whether the whole of a text fits. Raises `ValueError` for a bad pattern."""
    _compiled(pattern)  # Our brackets would mend "a)(b".
    return _compiled(rf"\A(?:{pattern})\z").isinstance_python


def _compiled(pattern: str) -> SchemaValidator:
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    except SchemaError as error:
        cause = str(error).splitlines()[-1].rpartition("rror: ")[2].rstrip(".")
        if "size limit" in cause:
            cause = r"it is too large. Use smaller counts, or . or [A-Za-z] in place of \w"
        raise ValueError(cause) from None
