"""The APIs that the guard speaks. Each is one file, listed here."""

import httpx

from veridical.guard.dialects.base import Dialect
from veridical.guard.dialects.chat import Chat

CHAT = Chat()
_DIALECTS: tuple[Dialect, ...] = (CHAT,)


def dialect_of(method: str, url: httpx.URL) -> Dialect | None:
    return next((d for d in _DIALECTS if method == "POST" and d.serves(url)), None)
