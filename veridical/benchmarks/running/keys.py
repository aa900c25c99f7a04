"""Which API key an upstream gets. Only a variable's name is passed around, never its value."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import httpx

from veridical._errors import InputError

NO_KEY = "none"
_OPENAI_VARIABLE = "OPENAI_API_KEY"
_OPENAI_URL = "https://api.openai.com"
_WORDS = re.compile(r"[A-Z]{1,15}\d{0,2}(_([A-Z]{1,15}\d{0,2}|\d{1,4}))*")


@dataclass(frozen=True)
class Key:
    """Where one upstream's key is. It is read on the machine that sends it."""

    variable: str | None = None
    is_named: bool = False
    """By the user, so that its absence is a mistake."""

    def read(self) -> str:
        """Empty for no key. Raises `InputError` if a named one is missing or can't be sent."""
        if self.variable is None:
            return ""
        value = os.environ.get(self.variable, "").strip()
        if self.is_named and not value:
            raise InputError(
                f"--api-key-env names {self._shown}, which is unset or empty. Export the key as "
                "a variable (with --ray, on each node) and give that variable's name, not the "
                f"key. For no key, give {NO_KEY}."
            )
        if not (value.isascii() and value.isprintable()):
            raise InputError(
                f"The key in {self._shown} has a line break or a character that isn't ASCII. "
                "Set it to the key alone."
            )
        return value

    def advice(self, status: int) -> str:
        """For an upstream that gave this status and no answer."""
        if status not in (401, 403):
            return "Check --upstream and --model."
        if self.read():
            return f"The key in {self._shown} was sent. Check it, --upstream and --model."
        if self.variable:
            return f"No key was sent. Set {self._shown}, or name another with --api-key-env."
        return (
            "No key was sent. Put this upstream's key in an environment variable, and give its "
            "name with --api-key-env."
        )

    @property
    def _shown(self) -> str:
        """What doesn't read like a name may be a key that was pasted in its place."""
        name = self.variable or ""
        is_name = name in os.environ or (_WORDS.fullmatch(name) and name not in os.environ.values())
        return name if is_name else "a variable"


def keys_for(upstreams: Sequence[str], names: Sequence[str] | None) -> list[Key]:
    """One for each `--upstream`. `names` are those of `--api-key-env`."""
    if not names:
        trusted = {_origin(_OPENAI_URL), _origin(os.environ.get("OPENAI_BASE_URL", ""))} - {None}
        return [Key(_OPENAI_VARIABLE if _origin(url) in trusted else None) for url in upstreams]
    if len(names) != len(upstreams):
        raise InputError(
            f"There are {len(upstreams)} --upstream and {len(names)} --api-key-env. Give one "
            f"--api-key-env for each --upstream, in the same order: {NO_KEY} for one with no key."
        )
    return [Key() if name in (NO_KEY, "") else Key(name, is_named=True) for name in names]


def _origin(text: str) -> tuple[str, bytes, int | None] | None:
    """As the client that sends the key reads it. The scheme's own port is None."""
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(text.strip())).raw_host:
            return url.scheme, url.raw_host, url.port
    return None
