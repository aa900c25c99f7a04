"""A part of an answer's JSON, and where it lies."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from veridical.reasoning.rules.answers.values import key_in
from veridical.reasoning.text.quoting import quoted

Key = str | int


@dataclass(frozen=True)
class Part:
    keys: tuple[Key, ...]
    """As the answer spells them. Empty for the whole answer."""
    data: object = field(compare=False)
    """None if it is missing or null."""

    def __getitem__(self, key: Key) -> "Part":
        data = self.data
        if isinstance(data, list) and isinstance(key, int) and -len(data) <= key < len(data):
            return Part((*self.keys, key % len(data)), data[key])
        if isinstance(data, dict) and (own := key_in(data, key)) is not None:
            return Part((*self.keys, own), data[own])
        return Part((*self.keys, key), None)

    @property
    def path(self) -> str:
        """As a rule would write it."""
        return "answer" + "".join(map(_step, self.keys))

    @property
    def pointer(self) -> str:
        return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in self.keys)

    @property
    def column(self) -> tuple[str, ...]:
        """The same for a field in each row of a list."""
        return tuple(key for key in self.keys if isinstance(key, str))

    @property
    def text(self) -> str | None:
        """A string or a number, as it is written."""
        return str(self.data) if isinstance(self.data, str | Decimal) else None

    @property
    def shown(self) -> str:
        """To follow "is"."""
        match self.data:
            case None:
                return "missing"
            case str(text):
                return quoted(text)
            case dict() | list():
                return "there" if any(self.values()) else "empty"
        return quoted(str(self.data).lower())[1:-1]

    def values(self) -> Iterator["Part"]:
        """Its leaves in their order, less the null and the empty ones."""
        waiting = [self]
        while waiting:
            data = (part := waiting.pop()).data
            if isinstance(data, dict | list):
                members = data.items() if isinstance(data, dict) else enumerate(data)
                waiting += reversed([Part((*part.keys, key), each) for key, each in members])
            elif data is not None and str(data).strip():
                yield part


def _step(key: Key) -> str:
    if isinstance(key, int):
        return f"[{key}]"
    return f".{key}" if key.isidentifier() and quoted(key) == f'"{key}"' else f"[{quoted(key)}]"
