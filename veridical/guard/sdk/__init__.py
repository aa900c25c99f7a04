"""`wrap`: the guard inside an official SDK's client. Each SDK is one file, listed here.

No SDK is imported: a client is known by the names of its classes.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from cachetools import LRUCache

from veridical import _forks
from veridical._errors import InputError
from veridical.guard.engine import Engine
from veridical.guard.sdk import gemini, ollama, stainless
from veridical.guard.sdk.clients import Guarded
from veridical.guard.settings import Settings
from veridical.reasoning.rules.files import read_text

Client = TypeVar("Client")

_SDKS: dict[str, Callable[[Any, Engine], Any]] = {
    "openai.OpenAI": stainless.guarded,
    "openai.AsyncOpenAI": stainless.guarded,
    "anthropic.Anthropic": stainless.guarded,
    "anthropic.AsyncAnthropic": stainless.guarded,
    "google.genai.Client": gemini.guarded,
    "google.genai.AsyncClient": gemini.guarded,
    "ollama.Client": ollama.guarded,
    "ollama.AsyncClient": ollama.guarded,
}
_MAX_ENGINES = 32


class Engines:
    """One engine for equal settings, so that clients share what is known of their routes."""

    def __init__(self) -> None:
        self._engines: LRUCache[str, Engine] = LRUCache(_MAX_ENGINES)
        self._lock = _forks.Lock()

    def loaded(self, settings: Settings) -> Engine:
        key = settings.model_dump_json()
        key += read_text(settings.rules) if settings.rules else ""  # The file may have been edited.
        with self._lock:
            engine = self._engines[key] = self._engines.get(key) or Engine(settings)
        engine.load()
        return engine


ENGINES = Engines()


def wrap(client: Client, settings: Settings | None = None) -> Client:
    """A guarded copy of an openai, anthropic, google-genai or ollama client, sync or async.

    The original stays unguarded. A guarded client is guarded once: with the new settings if
    there are any, else with those it has. Loads the models, and raises `VeridicalError` if they
    can't be had or the client isn't supported.
    """
    if not isinstance(settings, Settings | None):
        raise InputError(f"settings must be a Settings, not a {type(settings).__name__}.")
    names = (_public_name(kind) for kind in type(client).__mro__)
    guarded = next((_SDKS[name] for name in names if name in _SDKS), None)
    if guarded is None:
        raise InputError(
            f"Can't wrap a {type(client).__name__}. Give an instance of {', '.join(_SDKS)}, "
            "openai.AzureOpenAI or openai.AsyncAzureOpenAI. For any other client, point its "
            "base URL at `veridical serve`."
        )
    engine = None if settings else _engine_of(client)
    return cast(Client, guarded(client, engine or ENGINES.loaded(settings or Settings())))


def _public_name(kind: type) -> str:
    package = kind.__module__.removesuffix("._client").removesuffix(".client")
    return f"{package}.{kind.__name__}"


def _engine_of(client: Any) -> Engine | None:
    http = client._api_client._httpx_client if hasattr(client, "_api_client") else client._client
    return http.engine if isinstance(http, Guarded) else None
