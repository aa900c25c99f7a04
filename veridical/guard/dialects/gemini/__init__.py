"""Gemini's generateContent, on the Developer API and on Vertex. The URL decides the form."""

import re
from collections.abc import Sequence

import httpx

from veridical._json import Json, dump, load_object
from veridical.guard.dialects import fields
from veridical.guard.dialects.base import cut_short, whole
from veridical.guard.dialects.fields import joined, objects, stop_of, summed, token_count
from veridical.guard.dialects.gemini.calls import calls_in
from veridical.guard.dialects.gemini.request import (
    GeminiRequests,
    candidate_count,
    get,
    is_structured,
    key_of,
    many,
    said,
)
from veridical.guard.http import sse
from veridical.reasoning.text.answer import Answer

_END = rb'"(?:finish|block)(?:R|_r)eason":\s*["1-9]|(?m:^)(?:data: ?)?\{\s*"error"'
# An error in mid-stream comes as bare JSON, outside any event.
_BARE_ERROR = re.compile(rb'^\{\s*"error"', re.MULTILINE)
_STATUSES = {401: "UNAUTHENTICATED", 422: "FAILED_PRECONDITION", 502: "UNAVAILABLE"}
_MAX_CANDIDATES = 8
# What a hosted tool leaves in a candidate, or among its parts.
_HOSTED_TOOL_TRACES = (
    *("urlContextMetadata", "groundingMetadata"),
    *("executableCode", "codeExecutionResult", "toolCall", "toolResponse"),
)


class Gemini(GeminiRequests):
    """:generateContent, and what the streamed forms share with it."""

    path = ":generateContent"
    end = re.compile(_END)
    prompt_counts = ("promptTokenCount", "prompt_token_count")
    keep_alive = b"\n\n"  # The SDK raises on a comment.

    def wants_stream(self, request: Json) -> bool:
        return False

    def usage(self, reply: Sequence[Json]) -> Json:
        """In a stream, each event counts all that came so far."""
        return next((u for event in reversed(reply) for u in many(event, "usageMetadata") if u), {})

    def split(self, stream: bytes) -> list[Json]:
        events = sse.documents(stream)
        if error := _BARE_ERROR.search(stream):
            events.append(load_object(stream[error.start() :]))
        return whole(events, _has_end(objects(events)))

    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        if any(document.get("error") for document in reply):
            return []
        candidates = _candidates(reply)
        answers = [_answer(pieces, self.usage(reply)) for pieces in candidates]
        kinds = (get(get(part, "inlineData"), "mimeType") for c in candidates for part in _parts(c))
        return fields.unless_unheard(answers, any(str(kind).startswith("audio/") for kind in kinds))

    def refusal(
        self, request: Json, reply: Sequence[Json], text: str, stream: bool
    ) -> list[Json] | None:
        if is_structured(request):
            return None  # On prose, the SDK's `parsed` is None and nothing says why.
        count = min(token_count(candidate_count(request)) or 1, _MAX_CANDIDATES)
        content = {"role": "model", "parts": [{"text": text}]}
        candidate = {"content": content, "finishReason": "OTHER", "finishMessage": text}
        names = ("responseId", "modelVersion", "createTime")
        document = {name: get(event, name) for event in reply for name in names if get(event, name)}
        document["candidates"] = [candidate | {"index": index} for index in range(count)]
        usage = self.usage(reply) or {"promptTokenCount": 0, "totalTokenCount": 0}
        return [document | {"usageMetadata": usage}]

    def add_usage(self, reply: Sequence[Json], other: Sequence[Json]) -> None:
        usage = self.usage(reply)
        for name, more in self.usage(other).items():
            key = key_of(usage, name)
            is_split = isinstance(more, list)
            usage[key] = (_by_modality if is_split else summed)(usage.get(key), more)

    def error(self, status: int, code: str, message: str) -> Json:
        kind = _STATUSES.get(status, "INTERNAL" if status >= 500 else "INVALID_ARGUMENT")
        why = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": code.upper()}
        return {"error": {"code": status, "message": message, "status": kind, "details": [why]}}


class GeminiEvents(Gemini):
    """:streamGenerateContent?alt=sse."""

    def serves(self, url: httpx.URL) -> bool:
        return url.path.endswith(":streamGenerateContent") and _asks_for_events(url)

    def wants_stream(self, request: Json) -> bool:
        return True


class GeminiArray(GeminiEvents):
    """:streamGenerateContent without alt=sse: one JSON array, sent bit by bit."""

    stream_type = "application/json"
    frame_end = b""
    # The bracket may close an inner list, but an array that is cut there won't parse.
    end = re.compile(_END + rb"|\]\s*\Z")

    def serves(self, url: httpx.URL) -> bool:
        return url.path.endswith(":streamGenerateContent") and not _asks_for_events(url)

    def split(self, stream: bytes) -> list[Json]:
        if (body := load_object(b'{"events":%b}' % stream)) is None:
            raise cut_short()
        return many(body, "events")

    def join(self, events: Sequence[Json]) -> bytes:
        return dump(list(events))

    def stream_error(self, error: Json) -> bytes:
        """After keep-alives this is the whole body. After part of an array, it leaves it open."""
        return dump(error)


def _asks_for_events(url: httpx.URL) -> bool:
    return "sse" in (url.params.get("alt"), url.params.get("$alt"))


def _candidates(reply: Sequence[Json]) -> list[list[Json]]:
    """The pieces of each candidate. An index of 0 is left out on the wire."""
    pieces: dict[int, list[Json]] = {}
    for document in reply:
        candidates = objects(document.get("candidates"))
        is_indexed = any("index" in candidate for candidate in candidates)
        for position, candidate in enumerate(candidates):
            index = (token_count(candidate.get("index")) or 0) if is_indexed else position
            pieces.setdefault(index, []).append(candidate)
    return [pieces[index] for index in sorted(pieces)]


def _parts(pieces: Sequence[Json]) -> list[Json]:
    return [part for piece in pieces for part in many(piece.get("content"), "parts")]


def _answer(pieces: Sequence[Json], usage: Json) -> Answer:
    parts = _parts(pieces)
    spoken = objects([get(part, "audioTranscription") for part in parts])
    traces = (get(each, name) for each in (*pieces, *parts) for name in _HOSTED_TOOL_TRACES)
    return Answer(
        text="".join(said(parts)) or joined(spoken, "text"),
        tool_calls=calls_in(parts),
        reasoning="".join(said(parts, thought=True)),
        stop=stop_of([get(piece, "finishReason") for piece in pieces]),
        used_hosted_tools=any(traces) or bool(get(usage, "toolUsePromptTokenCount")),
    )


def _has_end(events: Sequence[Json]) -> bool:
    """There is no end marker: each candidate must have finished, or the request have failed."""
    if any(e.get("error") or get(get(e, "promptFeedback"), "blockReason") for e in events):
        return True
    ends = [any(get(piece, "finishReason") for piece in pieces) for pieces in _candidates(events)]
    return bool(ends) and all(ends)


def _by_modality(a: object, b: object) -> list[Json]:
    totals: dict[str, Json] = {}
    for count in objects(a) + objects(b):
        modality = str(count.get("modality"))
        totals[modality] = summed(totals.get(modality), count)
    return list(totals.values())
