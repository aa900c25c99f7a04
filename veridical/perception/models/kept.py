"""Keeps a graph that we build where there is a cache, since importing onnx takes up to a second."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from veridical._models import cache_dir, checksum


def kept_graph(kind: str, name: str, build: Callable[[], bytes]) -> Path | bytes:
    """`name` must change with all that the graph is built from."""
    folder = cache_dir() / kind
    with suppress(OSError):
        for kept in folder.glob(f"{name}-*.onnx"):
            if kept.stem == f"{name}-{checksum(kept)}":  # Or it is damaged.
                return kept
    model, partial = build(), folder / f"{uuid4().hex}.partial"
    with suppress(OSError):  # The base install also runs with no folder to write to.
        try:
            folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(model)
            partial.replace(folder / f"{name}-{checksum(partial)}.onnx")
        finally:
            partial.unlink(missing_ok=True)
    return model
