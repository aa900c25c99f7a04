"""The floor under a model's time: its multiply-adds, at this CPU's best rate for a matrix."""

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from veridical.perception.models.runtime import onnxruntime

INT8, FLOAT32 = "8-bit", "32-bit"
_CONVOLUTIONS = ("Conv", "ConvInteger", "ConvTranspose")
_PRODUCTS = ("MatMul", "MatMulInteger", "DynamicQuantizeMatMul", "Gemm")
_IN_8_BITS = ("ConvInteger", "MatMulInteger", "DynamicQuantizeMatMul")
_SIDES, _TRIES = (384, 768), 20


class Graph:
    """Shapes depend on the input, so they are read from a run and not inferred."""

    def __init__(self, path: Path) -> None:
        model = onnx.load(path)
        graph = model.graph
        shrunk = {node.output[0] for node in graph.node if node.op_type == "DequantizeLinear"}
        self._nodes = [
            (node, INT8 if node.op_type in _IN_8_BITS or {*node.input[:2]} <= shrunk else FLOAT32)
            for node in graph.node
            if node.op_type in _CONVOLUTIONS + _PRODUCTS
        ]
        tensors = (name for node, _ in self._nodes for name in (*node.input[:2], node.output[0]))
        self._tensors = list(dict.fromkeys(tensors))
        for name in self._tensors:
            graph.node.append(helper.make_node("Shape", [name], [f"{name} shape"]))
            graph.output.append(
                helper.make_tensor_value_info(f"{name} shape", TensorProto.INT64, [None])
            )
        self._types = {
            each.name: helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
            for each in graph.input
        }
        self._session = _session(model)
        self._counted: dict[str, Counter[str]] = {}

    def multiply_adds(self, inputs: Mapping[str, Sequence[int]]) -> Counter[str]:
        """By precision, for inputs of these shapes."""
        if (key := repr(inputs)) not in self._counted:
            feed = {name: np.zeros(shape, self._types[name]) for name, shape in inputs.items()}
            found = self._session.run([f"{name} shape" for name in self._tensors], feed)
            shapes = {n: shape.tolist() for n, shape in zip(self._tensors, found, strict=True)}
            self._counted[key] = Counter()
            for node, precision in self._nodes:
                self._counted[key][precision] += _multiply_adds(node, shapes)
        return self._counted[key]


def _multiply_adds(node: onnx.NodeProto, shapes: Mapping[str, list[int]]) -> int:
    given, weights, made = (shapes[name] for name in (*node.input[:2], node.output[0]))
    if node.op_type in _CONVOLUTIONS:
        places = given if node.op_type == "ConvTranspose" else made
        return math.prod(places) * math.prod(weights[1:])
    return math.prod(given) * made[-1] if node.op_type == "Gemm" else math.prod(made) * given[-1]


def matrix_rates() -> dict[str, float]:
    """Multiply-adds in a second of one core, by precision."""
    kinds = {
        INT8: ("MatMulInteger", np.uint8, np.int8, TensorProto.INT32),
        FLOAT32: ("MatMul", np.float32, np.float32, TensorProto.FLOAT),
    }
    return {name: max(_rate(side, *kind) for side in _SIDES) for name, kind in kinds.items()}


def _rate(side: int, operator: str, given: Any, weights: Any, made: int) -> float:
    x = np.ones((side, side), given)
    graph = helper.make_graph(
        [helper.make_node(operator, ["x", "w"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)],
        [helper.make_tensor_value_info("y", made, x.shape)],
        [numpy_helper.from_array(x.astype(weights), "w")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    session, best_s = _session(model), math.inf
    for _ in range(_TRIES):
        start = time.perf_counter()
        session.run(None, {"x": x})
        best_s = min(best_s, time.perf_counter() - start)
    return side**3 / best_s


def _session(model: onnx.ModelProto) -> Any:
    ort = onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
