"""`veridical check --cases`: one line out for each line in."""

import json
import sys
from pathlib import Path

from pydantic import BaseModel, ValidationError

from veridical._cli.main import BAD_USE
from veridical._errors import InputError
from veridical._json import Json, dump, problems
from veridical.guard.engine import Engine
from veridical.guard.guard import check

_SHAPE = 'Write each case on one line: {"id", "images": [paths], "question", "answer"}.'


class _Case(BaseModel, coerce_numbers_to_str=True):
    images: list[str] | None = None
    question: str
    answer: str


def check_cases(engine: Engine, path: Path) -> int:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check --cases.") from error
    bad = 0
    with file:
        for number, line in enumerate(file, 1):
            if line.strip():
                result = _check_line(engine, line, number, path.parent)
                bad += "error" in result
                print(dump(result).decode(), flush=True)
    if bad:
        print(f"veridical: {bad} of the lines in {path} gave an error.", file=sys.stderr)
    return BAD_USE if bad else 0


def _check_line(engine: Engine, line: bytes, number: int, folder: Path) -> Json:
    fields: Json = {}
    try:
        fields = _fields(line)
        case = _Case.model_validate(fields)
        # Taken for a case with no image, this one would be rejected as a mirage.
        stray = next((key for key in fields if key.startswith(("image", "img"))), None)
        if case.images is None and stray not in (None, "images"):
            raise InputError(f"There is {stray!r} but no 'images'. {_SHAPE}")
        images = [folder / name.replace("\\", "/") for name in case.images or []]
        report = check(engine, images, case.question, case.answer)
    except ValidationError as error:
        return {"id": fields.get("id"), "error": f"Line {number}: {problems(error)}. {_SHAPE}"}
    except InputError as error:
        return {"id": fields.get("id"), "error": f"Line {number}: {error}"}
    return report.model_dump() | {"id": fields.get("id", number)}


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
