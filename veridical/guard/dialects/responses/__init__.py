"""OpenAI Responses, at OpenAI, Azure and the servers that copy it."""

import re
import time
from collections.abc import Sequence

from veridical._json import Json
from veridical.guard.dialects.base import whole
from veridical.guard.dialects.fields import as_text, inner, joined, kind_of, objects, picked
from veridical.guard.dialects.responses import own_ids
from veridical.guard.dialects.responses.request import ResponsesRequests, formats_of
from veridical.guard.http import sse
from veridical.reasoning.text.answer import Answer, Stop, ToolCall

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_TEXT_DELTAS = ("response.output_text.delta", "response.audio.transcript.delta")
_ARGUMENT_DELTAS = (
    "response.function_call_arguments.delta",
    "response.custom_tool_call_input.delta",
)
# Where each kind of item keeps what the model wrote for its tool.
_ARGUMENT_FIELDS = ("arguments", "input", "action", "actions", "operation", "code", "queries")
_KEPT_IN_REFUSAL = ("created_at", "model", "previous_response_id", "conversation")
# The caller runs these, or they show the model nothing.
_BLIND_CALLS = (
    *("function_call", "custom_tool_call", "computer_call", "local_shell_call"),
    *("apply_patch_call", "tool_search_call", "clock_call"),
)
_ECHOED = ("model", "instructions", "metadata", "tools", "tool_choice", "parallel_tool_calls")


class Responses(ResponsesRequests):
    path = "/responses"
    # A flat "error" event is no end: the SDK yields it, and raises only on a nested one.
    end = re.compile(
        rb'"type": ?"response\.(?:completed|incomplete|failed)"'
        rb'|data: ?\{(?:"type": ?"error", ?(?:"sequence_number": ?\d+, ?)?)?"error"'
    )
    prompt_counts = ("input_tokens",)
    names_events = True

    def usage(self, reply: Sequence[Json]) -> Json:
        return inner(_final(reply), "usage")

    def split(self, stream: bytes) -> list[Json]:
        events = sse.documents(stream)
        return whole(
            events, any(kind_of(e) in _LAST_EVENTS or "error" in e for e in objects(events))
        )

    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        final = _final(reply)
        is_finished = final.get("status") in (None, "completed", "incomplete")
        if not is_finished or any(document.get("error") for document in [final, *reply]):
            return []
        items = output_of(reply)
        deltas = [e for e in reply if kind_of(e) in _TEXT_DELTAS]
        if not (items or deltas or isinstance(final.get("output"), list)):
            return []
        messages = [item for item in items if kind_of(item) == "message"]
        said = [m for m in messages if m.get("phase") != "commentary"]
        remarks = [m for m in messages if m.get("phase") == "commentary"]
        thoughts = [item for item in items if kind_of(item) == "reasoning"]
        reasoning = _texts(thoughts, "content") or _texts(thoughts, "summary")
        return [
            Answer(
                text="".join(_texts(said or remarks, "content")) or joined(deltas, "delta"),
                tool_calls=_calls(items),
                reasoning="\n".join(reasoning + _texts(remarks if said else [], "content")),
                stop=_stop(reply, messages),
                used_hosted_tools=any(map(_is_hosted, items)),
            )
        ]

    def refusal(self, request: Json, reply: Sequence[Json], text: str, stream: bool) -> list[Json]:
        # The SDK's parse() fails on prose, and an app that reads `output_text` sees no refusal.
        parts: list[Json] = [{"type": "refusal", "refusal": text}]
        if all(kind_of(form) in ("", "text") for form in formats_of(request)):
            parts.insert(0, {"type": "output_text", "text": text, "annotations": []})
        message = {"id": own_ids.for_message(), "type": "message", "role": "assistant"}
        final = _final(reply)
        response = {
            "id": own_ids.for_response(request),
            "object": "response",
            "created_at": int(time.time()),
            "model": "",
            "tools": [],
            "tool_choice": "auto",
            "parallel_tool_calls": True,
            **picked(request, _ECHOED),
            **picked(final, _KEPT_IN_REFUSAL),
            "status": "completed",
            "error": None,
            "incomplete_details": None,
            "output": [message | {"status": "completed", "content": parts}],
            "usage": inner(final, "usage") or _no_usage(),
        }
        return _events(response) if stream else [response]

    def attach(self, reply: Sequence[Json], report: Json) -> None:
        """The SDK's stream helper keeps only the last event's response."""
        for holder in (reply[0], inner(reply[0], "response"), _final(reply)):
            holder["veridical"] = report

    def stream_error(self, error: Json) -> bytes:
        """Flat, as the API has it, and nested, for the SDK to raise."""
        flat = picked(inner(error, "error"), ("code", "message", "param"))
        return self.frame({"type": "error"} | error | flat)


def _final(reply: Sequence[Json]) -> Json:
    """The response object: a plain reply's body, or the last one that a stream gave."""
    found = (response for event in reversed(reply) if (response := inner(event, "response")))
    return next(found, reply[0] if reply else {})


def output_of(reply: Sequence[Json]) -> list[Json]:
    """Some servers leave out of the last event what the earlier ones gave."""
    if given := objects(_final(reply).get("output")):
        return given
    items: dict[str, Json] = {}
    for at, event in enumerate(reply):
        kind, place = kind_of(event), str(event.get("output_index", -at))
        if kind in ("response.output_item.added", "response.output_item.done"):
            items[place] = dict(inner(event, "item"))
        elif kind in _ARGUMENT_DELTAS and (item := items.get(place)):
            item["arguments"] = joined([item], "arguments") + joined([event], "delta")
    return list(items.values())


def _calls(items: Sequence[Json]) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(
            as_text(item.get("name")) or kind_of(item).removesuffix("_call"),
            next((as_text(item[key]) for key in _ARGUMENT_FIELDS if item.get(key) is not None), ""),
        )
        for item in items
        if kind_of(item).endswith(("_call", "_approval_request"))
    )


def _stop(reply: Sequence[Json], messages: Sequence[Json]) -> Stop:
    final = _final(reply)
    parts = [part for message in messages for part in objects(message.get("content"))]
    refuses = any(
        kind_of(each) in ("refusal", "response.refusal.delta") for each in (*parts, *reply)
    )
    if refuses or inner(final, "incomplete_details").get("reason") == "content_filter":
        return "refused"
    is_cut = any(each.get("status") == "incomplete" for each in (final, *messages[-1:]))
    return "cut" if is_cut or any(kind_of(e) == "response.incomplete" for e in reply) else "done"


def _is_hosted(item: Json) -> bool:
    """A shell may run on either side, and the vendor's has its output in the same reply."""
    kind = kind_of(item)
    if kind == "shell_call" or item.get("execution") == "client":
        return False
    call = kind.removesuffix("_output")
    return kind == "program_output" or (call.endswith("_call") and call not in _BLIND_CALLS)


def _texts(items: Sequence[Json], key: str) -> list[str]:
    parts = (part for item in items for part in objects(item.get(key)))
    texts = (part.get("text", part.get("transcript")) for part in parts)
    return [text for text in texts if isinstance(text, str)]


def _no_usage() -> Json:
    return dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 0) | {
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }


def _events(response: Json) -> list[Json]:
    """The stream of a response that holds one message."""
    [message] = response["output"]
    begun: Json = response | {"status": "in_progress", "output": [], "usage": None}
    empty = message | {"status": "in_progress", "content": []}
    events: list[tuple[str, Json]] = [
        ("created", {"response": begun}),
        ("in_progress", {"response": dict(begun)}),
        ("output_item.added", {"output_index": 0, "item": empty}),
    ]
    for index, part in enumerate(message["content"]):
        kind = part["type"]
        key = "refusal" if kind == "refusal" else "text"
        place = {"item_id": message["id"], "output_index": 0, "content_index": index}
        head = place if kind == "refusal" else place | {"logprobs": []}
        events += [
            ("content_part.added", place | {"part": part | {key: ""}}),
            (f"{kind}.delta", head | {"delta": part[key]}),
            (f"{kind}.done", head | {key: part[key]}),
            ("content_part.done", place | {"part": part}),
        ]
    events.append(("output_item.done", {"output_index": 0, "item": message}))
    events.append(("completed", {"response": response}))
    return [
        {"type": f"response.{name}", "sequence_number": number} | fields
        for number, (name, fields) in enumerate(events)
    ]
