"""JSON in and out, for text that users and upstreams wrote."""

import json
from typing import Any

from pydantic import ValidationError

Json = dict[str, Any]


def dump(value: object) -> bytes:
    """Compact and ASCII, so that a lone surrogate survives and no line break gets in."""
    return json.dumps(value, separators=(",", ":")).encode()


def load_object(data: bytes | str) -> Json | None:
    """The JSON object in `data`, or None if it holds anything else."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def problems(error: ValidationError) -> str:
    """Pydantic's complaints on one line. It leaves out the values, which may be secrets."""
    return "; ".join(
        f"{'.'.join(map(str, item['loc']))}: {item['msg']}" if item["loc"] else item["msg"]
        for item in error.errors()[:5]
    )
