"""The ids in a refusal of Responses, which no upstream knows."""

import base64
import re
import uuid
from typing import Any

from veridical._json import Json
from veridical.guard.dialects.fields import objects

_MESSAGE = "msg_veridical_"
_RESPONSE = re.compile(r"resp_veridical_[0-9a-f]{24}((?:[\w-]{4})*(?:[\w-]{2,3})?)", re.ASCII)


def for_message() -> str:
    return _MESSAGE + uuid.uuid4().hex


def for_response(request: Json) -> str:
    """It holds the id that the request was chained to, so that any worker can go on from there."""
    parent = str(request.get("previous_response_id") or "").encode(errors="replace")
    packed = base64.urlsafe_b64encode(parent).decode().rstrip("=")
    return f"resp_veridical_{uuid.uuid4().hex[:24]}{packed}"


def parent_of(given: Any) -> str | None:
    """None unless this is a refusal's id. Empty if that began its chain."""
    found = _RESPONSE.fullmatch(given) if isinstance(given, str) else None
    return base64.urlsafe_b64decode(found[1] + "==").decode(errors="replace") if found else None


def are_in(request: Json) -> bool:
    is_chained = parent_of(request.get("previous_response_id")) is not None
    return is_chained or any(map(_is_own, objects(request.get("input"))))


def dropped_from(items: list[Json]) -> list[Json]:
    """A refusal's message stays, with no id. A mere reference to one goes."""
    return [
        {key: value for key, value in item.items() if key != "id"} if _is_own(item) else item
        for item in items
        if "role" in item or not _is_own(item)
    ]


def _is_own(item: Json) -> bool:
    return str(item.get("id")).startswith(_MESSAGE)
