"""replies.sqlite: what the model said, kept apart by the run that asked."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from veridical._errors import InputError

_TABLES = """
CREATE TABLE IF NOT EXISTS run_replies (
    setup TEXT, attempt INTEGER, key TEXT, body BLOB, seconds REAL, asked REAL,
    PRIMARY KEY (setup, attempt, key)
);
-- The first format, which names no run and no time. It is only read.
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, body BLOB, seconds REAL);
"""


@dataclass(frozen=True)
class Scope:
    """The replies that a trial may take. Times are in seconds since 1970."""

    setup: str
    attempt: int
    since: float
    """The date of those that it has to ask for."""
    undated: float | None = None
    """The date of those in the first format. None if they belong to other runs."""


class Stored(NamedTuple):
    body: bytes
    seconds: float
    """How long the model took over it."""
    asked: float


class Replies(Protocol):
    def get(self, scope: Scope, key: str) -> Stored | None: ...

    def put(self, scope: Scope, key: str, body: bytes, seconds: float) -> Stored:
        """Of two workers' replies to one request, the first is kept and given to both."""


class ReplyCache:
    """SQLite, so that a reply is stored whole or not at all. Nothing is ever replaced."""

    def __init__(self, path: Path) -> None:
        try:
            self._db = sqlite3.connect(path, isolation_level=None)
            self._db.executescript(_TABLES)
        except sqlite3.Error as error:
            raise InputError(f"Can't use {path}: {error}. Move it, or change --out.") from error

    def get(self, scope: Scope, key: str) -> Stored | None:
        found = self._db.execute(
            "SELECT body, seconds, asked FROM run_replies WHERE (setup, attempt, key) = (?, ?, ?)",
            (scope.setup, scope.attempt, key),
        ).fetchone()
        if found is None and scope.undated is not None:
            query = "SELECT body, seconds, ? FROM replies WHERE key = ?"
            found = self._db.execute(query, (scope.undated, key)).fetchone()
        return Stored(*found) if found else None

    def put(self, scope: Scope, key: str, body: bytes, seconds: float) -> Stored:
        if first := self.get(scope, key):
            return first
        stored = Stored(body, seconds, scope.since)
        values = (scope.setup, scope.attempt, key, *stored)
        self._db.execute("INSERT INTO run_replies VALUES (?, ?, ?, ?, ?, ?)", values)
        return stored

    def last_attempt(self, setup: str) -> int:
        query = "SELECT max(attempt) FROM run_replies WHERE setup = ?"
        return int(self._db.execute(query, (setup,)).fetchone()[0] or 0)

    def close(self) -> None:
        self._db.close()
