"""The APIs that the guard speaks. Each is one file, listed here."""

from veridical.guard.dialects.base import Dialect
from veridical.guard.dialects.chat import Chat

CHAT = Chat()
_DIALECTS: tuple[Dialect, ...] = (CHAT,)


def dialect_of(method: str, path: str) -> Dialect | None:
    return next((d for d in _DIALECTS if method == "POST" and d.serves(path)), None)
