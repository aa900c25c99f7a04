"""The model behind the guard: one at a URL, or the embedded one."""

from typing import Protocol

import httpx

from veridical.guard.settings import Settings
from veridical.guard.upstreams.remote import Remote

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"


class Upstream(Protocol):
    name: str
    """Fit to show: it holds no key."""

    async def send(self, request: httpx.Request) -> httpx.Response:
        """Only the path and the query of the request's URL count. Raises `UpstreamError`."""

    async def aclose(self) -> None: ...


def local_model(spec: str) -> str | None:
    """The model that `local[:MODEL]` names. None for any other upstream."""
    scheme, _, model = spec.partition(":")
    return (model or DEFAULT_LOCAL_MODEL) if scheme == "local" else None


def open_upstream(spec: str, settings: Settings) -> Upstream:
    """`spec` is a base URL or `local[:MODEL]`. A local model is loaded now."""
    if model := local_model(spec):
        from veridical.guard.upstreams.local import Local
        from veridical.guard.upstreams.vlm import Vlm

        return Local(Vlm(model, settings.device))
    return Remote(spec, settings.upstream_timeout_s)
