"""Zeroes weights too small to matter, which take an x86 core most of the line finder's time."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np

from veridical._models import cache_dir, checksum

_NEGLIGIBLE = 1e-25


def without_denormals(path: Path) -> Path | bytes:
    """The model is kept where there is a cache, since importing onnx takes up to a second."""
    folder, name = cache_dir() / "ocr", f"{path.stem}-{checksum(path)}"
    with suppress(OSError):
        for kept in folder.glob(f"{name}-*.onnx"):
            if kept.stem == f"{name}-{checksum(kept)}":  # Or it is damaged.
                return kept
    model, partial = _zeroed(path.read_bytes()), folder / f"{uuid4().hex}.partial"
    with suppress(OSError):  # The base install also runs with no folder to write to.
        try:
            folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(model)
            partial.replace(folder / f"{name}-{checksum(partial)}.onnx")
        finally:
            partial.unlink(missing_ok=True)
    return model


def _zeroed(original: bytes) -> bytes:
    import onnx

    model = onnx.load_from_string(original)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and weights.raw_data:
            values = np.frombuffer(weights.raw_data, np.float32)
            weights.raw_data = np.where(np.abs(values) < _NEGLIGIBLE, 0, values).tobytes()
    return bytes(model.SerializeToString())
