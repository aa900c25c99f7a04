"""BERT is simple enough to write out as an ONNX graph here, so it needs no export and no torch."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from veridical.perception.models.runtime import onnxruntime

WIDTH, HEADS = 384, 12

Tensors = Callable[[str], np.ndarray]


class Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, tensors: Tensors) -> None:
        self._tensors, self._nodes, self._constants = tensors, list[Any](), list[Any]()

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        from onnx import helper, numpy_helper

        names = []
        for each in inputs:
            names.append(each if isinstance(each, str) else f"c{len(self._constants)}")
            if not isinstance(each, str):
                self._constants.append(numpy_helper.from_array(each, names[-1]))
        self._nodes.append(helper.make_node(kind, names, [f"n{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def both(self, name: str) -> list[np.ndarray]:
        return [self._tensors(f"{name}.{kind}") for kind in ("weight", "bias")]

    def small(self, name: str) -> list[np.ndarray]:
        """Weights, their steps and zeros, and the bias. With all 8 bits, sums can overflow."""
        weight, bias = self.both(name)
        step = np.abs(weight).max(1) / 63
        return [np.round(weight.T / step).astype(np.int8), step, np.zeros(len(step), np.int8), bias]

    def linear(self, x: str, name: str) -> str:
        return self.op("DynamicQuantizeMatMul", x, *self.small(name), domain="com.microsoft")

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.both(f"{name}.LayerNorm"), epsilon=1e-12)

    def layer(self, x: str, number: int) -> str:
        """On texts of one length: the axes are texts, tokens and features."""
        op, layer = self.op, f"encoder.layer.{number}"

        def by_head(name: str, *order: int) -> str:
            whole = self.linear(x, f"{layer}.attention.self.{name}")
            return op("Transpose", op("Reshape", whole, _ints(0, 0, HEADS, -1)), perm=order)

        scores = op("MatMul", by_head("query", 0, 2, 1, 3), by_head("key", 0, 2, 3, 1))
        shares = op("Softmax", op("Mul", scores, np.array((HEADS / WIDTH) ** 0.5, "f4")))
        mixed = op("MatMul", shares, by_head("value", 0, 2, 1, 3))
        mixed = op("Reshape", op("Transpose", mixed, perm=(0, 2, 1, 3)), _ints(0, 0, -1))
        out = f"{layer}.attention.output"
        x = self.norm(op("Add", x, self.linear(mixed, f"{out}.dense")), out)
        wide = op("Gelu", self.linear(x, f"{layer}.intermediate.dense"))
        narrow = self.linear(wide, f"{layer}.output.dense")
        return self.norm(op("Add", x, narrow), f"{layer}.output")

    def model(self, inputs: Mapping[str, str], output: str) -> bytes:
        """`inputs` has each one's type, as NumPy names it."""
        from onnx import helper

        *given, result = (
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(t)), None)
            for name, t in {**inputs, output: "f4"}.items()
        )
        graph = helper.make_graph(self._nodes, "bert", given, [result], self._constants)
        sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, ir_version=9, opset_imports=sets)
        return bytes(model.SerializeToString())


def _ints(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def session_of(graph: Path | bytes) -> Any:
    """Its calls can overlap: each takes one core."""
    ort = onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Each length would add some.
    return ort.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
