"""Claude signs a thinking block for all that came before it, and refuses it after any change.

So a re-query leaves out the blocks that follow its change, and its reply's blocks stay with us:
the caller's next request won't hold that change.
"""

from collections.abc import Sequence

from veridical._json import Json
from veridical.guard.dialects.fields import inner, kind_of, objects

KINDS = ("thinking", "redacted_thinking")


def has_budget(request: Json) -> bool:
    """Older models sign a block for itself alone, and refuse a tool's result once it is gone."""
    return kind_of(inner(request, "thinking")) == "enabled"


def kept_in(messages: Sequence[Json], originals: Sequence[Json]) -> list[Json]:
    """The messages of a re-query, with no thinking after the first that was changed."""
    kept, is_changed = [], False
    for message, original in zip(messages, originals, strict=False):
        is_changed = is_changed or message != original
        left = _without_blocks(message) if is_changed else message
        if left.get("content") or not message.get("content"):
            kept.append(left)
    return kept


def dropped_from(reply: Sequence[Json]) -> list[Json]:
    """A message, or its events. The SDK finds a block by its index, so these close up."""
    kept: list[Json] = []
    indexes: dict[str, int] = {}
    for event in reply:
        place = str(event.get("index"))
        if "content_block" in event and kind_of(inner(event, "content_block")) not in KINDS:
            indexes[place] = len(indexes)
        if not kind_of(event).startswith("content_block"):
            kept.append(_without_blocks(event))
        elif place in indexes:
            kept.append(event | {"index": indexes[place]})
    return kept


def drop_fields(message: Json) -> None:
    """Where LiteLLM and OpenRouter keep the blocks in a message of Chat Completions."""
    for holder in (message, inner(message, "provider_specific_fields")):
        holder.pop("thinking_blocks", None)
    details = objects(message.get("reasoning_details"))
    if any(str(detail.get("format")).startswith("anthropic") for detail in details):
        del message["reasoning_details"]


def _without_blocks(message: Json) -> Json:
    blocks = objects(message.get("content"))
    others = [block for block in blocks if kind_of(block) not in KINDS]
    return message if len(others) == len(blocks) else message | {"content": others}
