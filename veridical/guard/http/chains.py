"""Keeps a withheld answer out of the context that a Responses upstream stores."""

import asyncio
import logging
from collections.abc import Sequence
from urllib.parse import quote

import httpx
from cachetools import TTLCache

from veridical import _forks
from veridical._errors import UpstreamError
from veridical._json import Json, dump, load_object
from veridical.guard.dialects.fields import inner
from veridical.guard.dialects.responses import output_of, own_ids
from veridical.guard.dialects.responses.request import items_of
from veridical.guard.http import wire
from veridical.guard.http.calls import OF_ONE_CALL, Line, key_of

_MAX_BYTES = 64 * 2**20
_KEPT_S = 3600
_WITHHELD = {"role": "assistant", "content": "(This answer was withheld from the user.)"}


class RefusedTurns:
    """The input of each refused turn. The upstream has it only with the answer, if at all."""

    def __init__(self) -> None:
        self._turns: TTLCache[tuple[bytes, str], bytes] = TTLCache(
            _MAX_BYTES, _KEPT_S, getsizeof=lambda turn: len(turn) + 500
        )
        self._lock = _forks.Lock()

    def keep(self, line: Line, refusal: Sequence[Json]) -> None:
        if line.body.get("store") is False or line.body.get("conversation"):
            return
        turn = dump({"input": [*items_of(line.body), _WITHHELD]})
        response = inner(refusal[0], "response") or refusal[0]
        if len(turn) <= _MAX_BYTES // 2:
            with self._lock:
                self._turns[key_of(line.request), response["id"]] = turn

    def resume(self, request: httpx.Request, body: Json) -> httpx.Request:
        """With no id of ours. A refused turn that this process doesn't hold is left out."""
        body, items = dict(body), own_ids.dropped_from(items_of(body))
        if (parent := own_ids.parent_of(body.get("previous_response_id"))) is not None:
            with self._lock:
                turn = self._turns.get((key_of(request), body.pop("previous_response_id")), b"{}")
            items = [*items_of(load_object(turn) or {}), *items]
            body |= {"previous_response_id": parent} if parent else {}
        content = dump(body | {"input": items})
        return httpx.Request(request.method, request.url, headers=request.headers, content=content)


REFUSED = RefusedTurns()


async def withdraw(line: Line, reply: Sequence[Json]) -> None:
    """Deletes the items that a withheld reply added to the request's `conversation`."""
    conversation = inner(line.body, "conversation").get("id") or line.body.get("conversation")
    if not conversation:
        return
    url, headers = line.request.url, wire.passed_on(line.request.headers, *OF_ONE_CALL)
    base = f"{url.path.rstrip('/').removesuffix('/responses')}/conversations/{_step(conversation)}"
    try:
        async with asyncio.timeout(line.settings.timeout_s):
            for item in reversed([item for item in output_of(reply) if item.get("id")]):
                place = url.copy_with(path=f"{base}/items/{_step(item['id'])}")
                response = await line.send(httpx.Request("DELETE", place, headers=headers))
                await wire.read(response)
                if not response.is_success:
                    raise UpstreamError(f"The upstream gave status {response.status_code}.")
    except (UpstreamError, TimeoutError, httpx.InvalidURL) as error:
        logging.getLogger("veridical").warning(
            "A withheld answer couldn't be deleted from conversation %.100r: %r",
            conversation,
            error,
        )


def _step(name: object) -> str:
    """As one step of a path, whatever it holds."""
    return quote(str(name), safe="", errors="replace").replace(".", "%2E")
