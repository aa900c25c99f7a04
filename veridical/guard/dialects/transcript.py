"""The requests of Responses and Messages, whose texts and images nest, read into a flat list."""

from dataclasses import dataclass
from typing import Any, Literal

from veridical._json import Json
from veridical.guard.dialects.base import IMAGE_FIELDS
from veridical.guard.dialects.fields import json_text
from veridical.guard.exchange import Attachment, Conversation

Role = Literal["user", "system", "tool", "assistant"]

ROLES: dict[str, Role] = {"user": "user", "system": "system", "developer": "system"}


@dataclass(frozen=True)
class Slot:
    """The part of a request that holds an attachment."""

    part: Json
    data: bytes | None
    url: str | None
    from_tool: bool
    turn: int


class Transcript:
    """Filled in request order. Its turns count forwards."""

    def __init__(self) -> None:
        self.slots: list[Slot] = []
        self.other: list[Any] = []
        """What counts as input tokens, and is no one's words."""
        self.asker: Json | None = None
        """The message that holds the end of the question."""
        self.has_state = False
        """Whether the server holds a part of the conversation."""
        self.has_files = False
        """Whether a hosted tool starts out with files, which the model can open."""
        self.prefill = ""
        self._texts: list[tuple[int, Role, str]] = []
        self._ignored: list[tuple[int | None, str]] = []
        self._turn = 0
        self._speaker: Role | None = None

    def begin(self, role: Role, message: Json | None = None) -> None:
        """Starts a message. User messages in a row are one turn."""
        if role == "user":
            self._turn += self._speaker != "user"
            self.asker = message
        self._speaker = role

    def say(self, role: Role, text: Any) -> None:
        if isinstance(text, str) and text:
            self._texts.append((self._turn, role, text))

    def show(
        self, role: Role, part: Json, data: bytes | None = None, url: str | None = None
    ) -> None:
        self.slots.append(Slot(part, data, url, role == "tool", self._turn))

    def note_ignored(self, path: str, holder: Json) -> None:
        """Notes an image in a field that `holder` doesn't have. The request's own path is empty."""
        turn = self._turn if path else None
        self._ignored += [(turn, path + field) for field in IMAGE_FIELDS if holder.get(field)]

    def conversation(
        self, *, has_side_effects: bool, has_tools: bool, schema: Json | None
    ) -> Conversation:
        texts: dict[Role, list[str]] = {"user": [], "system": [], "tool": [], "assistant": []}
        for turn, role, text in self._texts:
            texts[role if turn == self._turn or role == "system" else "assistant"].append(text)
        instructions = "\n".join(texts["system"])
        shown = (Attachment(s.data, self._turn - s.turn, s.from_tool, s.url) for s in self.slots)
        held = [Attachment(None, turn=1)] * self.has_state
        ignored = (path for turn, path in self._ignored if turn in (None, self._turn))
        return Conversation(
            question="\n".join(texts["user"]).strip() or instructions,
            attachments=(*shown, *held),
            context=tuple(texts["assistant"]),
            instructions=instructions,
            results=tuple(texts["tool"]),
            ignored_field=next(ignored, None),
            other_text=json_text(self.other),
            can_requery=not (has_side_effects or self.has_state),
            schema=schema,
            has_tools=has_tools,
            has_files=self.has_files,
            prefill=self.prefill,
        )
