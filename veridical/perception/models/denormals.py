"""Zeroes weights too small to matter, which take an x86 core most of the line finder's time."""

from pathlib import Path

import numpy as np

from veridical._models import checksum
from veridical.perception.models.kept import kept_graph

_NEGLIGIBLE = 1e-25


def without_denormals(path: Path) -> Path | bytes:
    return kept_graph("ocr", f"{path.stem}-{checksum(path)}", lambda: _zeroed(path.read_bytes()))


def _zeroed(original: bytes) -> bytes:
    import onnx

    model = onnx.load_from_string(original)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and weights.raw_data:
            values = np.frombuffer(weights.raw_data, np.float32)
            weights.raw_data = np.where(np.abs(values) < _NEGLIGIBLE, 0, values).tobytes()
    return bytes(model.SerializeToString())
