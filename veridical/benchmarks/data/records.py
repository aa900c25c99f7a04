"""One record of any file: its fields by name, and where it was, for messages."""

import ast
import json
import math
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from veridical._errors import InputError

ID = ("id", "final_id", "question_id", "index")
QUESTION = ("question", "text", "prompt")
IMAGE = (
    *("image", "images", "image_path", "image_paths", "image_file", "image_url"),
    *("file_name", "photo", "picture"),
)
NUMBERED_IMAGES = tuple(f"image_{n}" for n in range(1, 10))
CLEAN_IMAGE = ("original_image", "original_images", "original_image_path", "clean_image")
KEY = ("truth", "label", "correct_answer", "ground_truth", "expected")
OPTIONS = ("options", "choices")

_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0"), False),
}


@lru_cache(maxsize=512)
def fold(name: str) -> str:
    """One spelling for `needs_image`, `Needs Image` and `needsImage`."""
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", name).casefold().rstrip(":*?")


def show(value: object) -> str:
    """A value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def literal(text: str) -> object:
    """What a JSON or Python literal stands for, or None if the text is neither."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # LaTeX is full of unknown escapes.
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))


@dataclass(frozen=True)
class Record:
    where: str
    fields: dict[str, object]
    """By folded name."""

    @classmethod
    def of(cls, where: str, pairs: Iterable[tuple[str, object]]) -> "Record":
        record = cls(where, {})
        for name, value in pairs:
            first = record.fields.setdefault(fold(name), value)
            if first is not value and first != value:
                raise record.error(f"{name!r} is given twice. Rename or remove one of them.")
        return record

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")

    def has(self, *names: str) -> bool:
        """Whether one of the fields is there, blank or not."""
        return any(fold(name) in self.fields for name in names)

    def get(self, *names: str) -> object:
        """The first of the fields that isn't blank."""
        values = (self.fields.get(fold(name)) for name in names)
        return next((value for value in values if not is_blank(value)), None)

    def text(self, *names: str) -> str:
        return self.as_text(self.get(*names), names[0])

    def as_text(self, value: object, name: str) -> str:
        if is_blank(value):
            return ""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
        if isinstance(value, list | tuple | dict | bytes):
            raise self.error(f"{name} is {show(value)}. Give one text or number.")
        return re.sub(r"\r\n?", "\n", str(value)).replace("\xa0", " ").strip()

    def flag(self, name: str) -> bool | None:
        text = self.text(name)
        if text and text.casefold() not in _FLAGS:
            raise self.error(f"{name} is {show(text)}. Write true or false.")
        return _FLAGS.get(text.casefold())

    def items(self, *names: str) -> list[object]:
        """A list, or a cell that holds one: as a literal, or split at line ends, `|` or `;`."""
        value = self.get(*names)
        if isinstance(value, str) and value.lstrip().startswith("["):
            parsed = literal(value.strip())
            if not isinstance(parsed, list):
                raise self.error(
                    f'{names[0]} is {show(value)}, which is no list. Write it as ["one", "two"].'
                )
            return parsed
        if isinstance(value, str):
            mark = next((mark for mark in "\n|" if mark in value.strip()), ";")
            return [part.strip() for part in value.split(mark) if part.strip()]
        if value is None:
            return []
        return list(value) if isinstance(value, list) else [value]

    def mapping(self, name: str) -> dict[str, object] | None:
        """An object, or a cell that holds one."""
        value = self.get(name)
        if value is None:
            return None
        parsed = literal(value.strip()) if isinstance(value, str) else value
        if not isinstance(parsed, dict):
            raise self.error(f'{name} is {show(value)}. Write an object: {{"name": value}}.')
        return {str(key).strip(): item for key, item in parsed.items()}
