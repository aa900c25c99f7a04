"""Reads a file of cases, with their images."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from veridical._errors import InputError
from veridical._json import Json, problems
from veridical.guard.guard import read_image
from veridical.guard.settings import Settings

_SHAPE = 'Write each case on one line: {"id", "images": [paths], "question", "answer"}.'


class _Line(BaseModel, coerce_numbers_to_str=True):
    images: list[str] | None = None
    question: str
    answer: str


@dataclass(frozen=True)
class Case:
    id: Any
    line: int
    images: tuple[bytes, ...] = ()
    question: str = ""
    answer: str = ""
    error: str = ""
    """Why the line can't be used, if so."""


def read_cases(lines: Iterable[bytes], folder: Path, settings: Settings) -> Iterator[Case]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _case(line, number, folder, settings)


def _case(line: bytes, number: int, folder: Path, settings: Settings) -> Case:
    fields: Json = {}
    try:
        fields = _fields(line)
        read = _Line.model_validate(fields)
        # Taken for a case with no image, this one would be rejected as a mirage.
        stray = next((key for key in fields if key.startswith(("image", "img"))), None)
        if read.images is None and stray not in (None, "images"):
            raise InputError(f"There is {stray!r} but no 'images'. {_SHAPE}")
    except ValidationError as error:
        return Case(fields.get("id"), number, error=f"Line {number}: {problems(error)}. {_SHAPE}")
    except InputError as error:
        return Case(fields.get("id"), number, error=f"Line {number}: {error}")
    case = Case(fields.get("id", number), number, (), read.question, read.answer)
    paths = (folder / name.replace("\\", "/") for name in read.images or [])
    try:
        return replace(case, images=tuple(read_image(path, "", settings) for path in paths))
    except InputError as error:
        return replace(case, error=f"Line {number}: {error}")


def _fields(line: bytes) -> Json:
    try:
        value = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("It isn't UTF-8. Save the file with that encoding.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"It isn't JSON ({getattr(error, 'msg', error)}). {_SHAPE}") from error
    if not isinstance(value, dict):
        raise InputError(f"It isn't a JSON object. {_SHAPE}")
    return {key.strip().lower(): item for key, item in value.items()}
