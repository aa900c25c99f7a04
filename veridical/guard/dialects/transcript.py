"""The texts and images of any API's request, read into a flat list and sorted into turns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from veridical._errors import InputError
from veridical._json import Json, dump
from veridical.guard.exchange import Attachment, Conversation

Role = Literal["user", "system", "tool", "assistant"]

ROLES: dict[str, Role] = {"user": "user", "system": "system", "developer": "system"}
_IMAGE_FIELDS = ("images", "image", "image_url", "image_urls", "image_data", "attachments")


class Transcript:
    """Filled in request order. Its turns count forwards."""

    def __init__(self, *, has_state: bool = False, **facts: Any) -> None:
        """`facts` are the fields of the `Conversation` that aren't read from its messages."""
        self._facts = Conversation("", **facts)
        self.places: list[Any] = []
        """Where the request holds each attachment."""
        self.other: list[Any] = []
        """What counts as input tokens, and is no one's words."""
        self.asker: Json | None = None
        """The message that holds the end of the question."""
        self.has_state = has_state
        """Whether the server holds a part of the conversation."""
        self._shown: list[Attachment] = []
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

    def show(self, role: Role, place: Any, data: bytes | None = None, url: Any = None) -> None:
        is_link = isinstance(url, str) and url.startswith(("http://", "https://"))
        self._shown.append(Attachment(data, self._turn, role == "tool", url if is_link else None))
        self.places.append(place)

    def note_ignored(self, path: str, holder: Json, fields: Sequence[str] = _IMAGE_FIELDS) -> None:
        """Notes an image in a field that `holder` doesn't have. The request's own path is empty."""
        for field in fields:
            if holder.get(field):
                self._ignored.append((self._turn if path else None, path + field))

    def conversation(self) -> Conversation:
        texts: dict[Role, list[str]] = {"user": [], "system": [], "tool": [], "assistant": []}
        for turn, role, text in self._texts:
            texts[role if turn == self._turn or role == "system" else "assistant"].append(text)
        instructions = "\n".join(texts["system"])
        shown = (replace(each, turn=self._turn - each.turn) for each in self._shown)
        held = [Attachment(None, turn=1)] * self.has_state
        ignored = (path for turn, path in self._ignored if turn in (None, self._turn))
        try:
            other_text = " ".join(dump(value).decode() for value in self.other if value)
        except RecursionError:
            raise InputError("The request's JSON is nested too deeply.") from None
        return replace(
            self._facts,
            # When the user sends an image alone, the system prompt sets the task.
            question="\n".join(texts["user"]).strip() or instructions,
            attachments=(*shown, *held),
            context=tuple(texts["assistant"]),
            instructions=instructions,
            results=tuple(texts["tool"]),
            ignored_field=next(ignored, None),
            other_text=other_text,
            can_requery=self._facts.can_requery and not self.has_state,
        )
