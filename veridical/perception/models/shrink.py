"""Makes the small forms of an export: 8 bits for a CPU, and half precision for a GPU."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import onnx

from veridical.perception.models.network import HALF_FILE, MODEL_FILE
from veridical.perception.models.runtime import onnxruntime

# With all eight bits of a weight, sums overflow on a CPU without VNNI, and results differ by CPU.
_WEIGHTS = {"per_channel": True, "reduce_range": True}


def shrink(folder: Path, samples: Iterable[np.ndarray] = ()) -> None:
    """Replaces the export. With `samples` to show their ranges, convolutions are shrunk too."""
    ort = onnxruntime()
    from onnxruntime import quantization
    from onnxruntime.transformers.onnx_model import OnnxModel

    with TemporaryDirectory(dir=folder) as scratch:
        model = Path(scratch, MODEL_FILE)
        options = ort.SessionOptions()  # Folds each normalisation into its convolution.
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(model)
        ort.InferenceSession(folder / MODEL_FILE, options, providers=["CPUExecutionProvider"])

        half = OnnxModel(onnx.load(model))
        half.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
        half.save_model_to_file(str(folder / HALF_FILE))

        if feeds := [{"pixels": sample[None]} for sample in samples]:
            quantization.quantize_static(
                model,
                model,
                SimpleNamespace(get_next=lambda: feeds.pop() if feeds else None),
                activation_type=quantization.QuantType.QUInt8,
                op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
                nodes_to_quantize=_backbone(onnx.load(model).graph),
                **_WEIGHTS,
            )
        quantization.quantize_dynamic(
            model, folder / MODEL_FILE, op_types_to_quantize=["MatMul"], **_WEIGHTS
        )


def _backbone(graph: onnx.GraphProto) -> list[str]:
    """All that feeds the last convolution. The transformer's ranges are too wild to fix."""
    makers = {output: node for node in graph.node for output in node.output}
    wanted = [[node for node in graph.node if node.op_type == "Conv"][-1].input[0]]
    names: dict[str, None] = {}
    while wanted:
        if (node := makers.get(wanted.pop())) and node.name not in names:
            names[node.name] = None
            wanted += node.input
    return list(names)
