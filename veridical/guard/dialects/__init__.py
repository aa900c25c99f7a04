"""The APIs that the guard speaks. Each is a file or a folder, listed here."""

import httpx

from veridical.guard.dialects.base import Dialect
from veridical.guard.dialects.chat import Chat
from veridical.guard.dialects.gemini import Gemini, GeminiArray, GeminiEvents
from veridical.guard.dialects.messages import Messages
from veridical.guard.dialects.ollama import OllamaChat, OllamaGenerate
from veridical.guard.dialects.responses import Responses

CHAT = Chat()
_DIALECTS: tuple[Dialect, ...] = (
    CHAT,
    Responses(),
    Messages(),
    Gemini(),
    GeminiEvents(),
    GeminiArray(),
    OllamaChat(),
    OllamaGenerate(),
)


def dialect_of(method: str, url: httpx.URL) -> Dialect | None:
    return next((d for d in _DIALECTS if method == "POST" and d.serves(url)), None)
