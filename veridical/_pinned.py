"""The files that settings name. A server's workers all see them as they were at its start."""

import io
from collections.abc import Mapping
from pathlib import Path

_pinned: dict[Path, bytes] = {}


def pin(contents: Mapping[Path, bytes]) -> None:
    """From now on this process takes these bytes for those files."""
    _pinned.update(contents)


def text_of(path: Path) -> str:
    """Raises `OSError` or `UnicodeDecodeError`."""
    content = _pinned[path] if path in _pinned else path.expanduser().read_bytes()
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
