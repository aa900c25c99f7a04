"""The 8-bit form of OCR's recogniser, for a CPU. It takes lines of any height.

ONNX Runtime is quick at 8-bit products of matrices, so pointwise convolutions become those.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw

from veridical._models import checksum
from veridical.perception.models.denormals import without_denormals
from veridical.perception.models.kept import kept_graph
from veridical.perception.models.runtime import open_session

if TYPE_CHECKING:
    from onnx import NodeProto

# Two pointwise convolutions with their biases, and a GELU between them.
_MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
_HEAD = ["MatMul", "Add", "Softmax"]
_RUNTIME_OPS = "com.microsoft"
_LARGEST_WEIGHT = 63  # With all eight bits, sums overflow on a CPU without VNNI.
# Text, its size, its ink and its ground.
_SAMPLES = (
    ("The quick brown fox jumps over 1,234.56", 30, 0, 255),
    ("LAZY DOG (No. 7890): $45 @ 6% / VAT", 12, 70, 215),
)
_SAMPLE_SIZE = (640, 48)

_Weights = dict[str, np.ndarray]


def quantised(path: Path) -> Path | bytes:
    name = f"{path.stem}-8bit-{checksum(path)}-{checksum(Path(__file__))}"
    return kept_graph("ocr", name, lambda: _quantised(without_denormals(path)))


def _quantised(original: Path | bytes) -> bytes:
    import onnx

    model = onnx.load_from_string(original.read_bytes() if isinstance(original, Path) else original)
    graph = model.graph
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    weights = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    nodes = list(_rewritten(_without_identities(list(graph.node)), weights))
    products = [node for node in nodes if node.op_type == "DynamicQuantizeMatMul"]

    def saved(nodes: list["NodeProto"], outputs: list[str]) -> bytes:
        used = {name for node in nodes for name in node.input}
        kept = [
            onnx.numpy_helper.from_array(weights[name], name) for name in weights if name in used
        ]
        ends = list(map(onnx.helper.make_empty_tensor_value_info, outputs))
        made = onnx.helper.make_model(
            onnx.helper.make_graph(nodes, graph.name, graph.input, ends, kept),
            opset_imports=[*model.opset_import, onnx.helper.make_opsetid(_RUNTIME_OPS, 1)],
            ir_version=model.ir_version,
        )
        made.metadata_props.extend(model.metadata_props)
        return bytes(made.SerializeToString())

    exact = [step for node in nodes for step in (_exact(node) if node in products else [node])]
    session = open_session(saved(exact, [node.input[0] for node in products]), "cpu", 1)
    for node, seen in zip(products, session.run(None, {"x": _samples()}), strict=True):
        _round(node, weights, seen.reshape(-1, seen.shape[-1]).mean(axis=0))
    return saved(nodes, [graph.output[0].name])


def _without_identities(nodes: list["NodeProto"]) -> list["NodeProto"]:
    sources: dict[str, str] = {}
    for node in nodes:
        node.input[:] = [sources.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            sources[node.output[0]] = node.input[0]
    return [node for node in nodes if node.op_type != "Identity"]


def _rewritten(nodes: list["NodeProto"], weights: _Weights) -> Iterator["NodeProto"]:
    from onnx.helper import make_node

    def product(given: str, layer: "NodeProto", bias: "NodeProto", name: str) -> "NodeProto":
        matrix = weights[layer.input[1]]
        weights[f"{name}.matrix"] = matrix[:, :, 0, 0].T if layer.op_type == "Conv" else matrix
        weights[f"{name}.bias"] = weights[bias.input[1]].ravel()
        inputs = [given, f"{name}.matrix", f"{name}.scale", "", f"{name}.bias"]
        return make_node("DynamicQuantizeMatMul", inputs, [name], domain=_RUNTIME_OPS)

    while nodes:
        kinds = [node.op_type for node in nodes]
        if kinds[: len(_MIXER)] == _MIXER:
            mixer, nodes = nodes[: len(_MIXER)], nodes[len(_MIXER) :]
            [result] = mixer[-1].output
            given, wide, gated, narrow = (f"{result}.{step}" for step in range(4))
            yield make_node("Transpose", mixer[0].input[:1], [given], perm=[0, 2, 3, 1])
            yield product(given, mixer[0], mixer[1], wide)
            yield make_node("FastGelu", [wide], [gated], domain=_RUNTIME_OPS)
            yield product(gated, mixer[-2], mixer[-1], narrow)
            if nodes[0].op_type == "Add":  # Of the mixer's input. Here it saves two transposes.
                [result], addends, narrow = nodes.pop(0).output, [given, narrow], f"{narrow}.sum"
                yield make_node("Add", addends, [narrow])
            yield make_node("Transpose", [narrow], [result], perm=[0, 3, 1, 2])
        elif kinds[0] == "AveragePool":  # It takes just the three rows that 48 px come to.
            pool = nodes.pop(0)
            row = f"{pool.output[0]}.row"
            yield make_node("ReduceMean", pool.input, [row], axes=[2])
            yield make_node("AveragePool", [row], pool.output, kernel_shape=[1, 2], strides=[1, 2])
        elif kinds == _HEAD:
            layer, bias, *nodes = nodes
            yield product(layer.input[0], layer, bias, bias.output[0])
        else:
            yield nodes.pop(0)


def _exact(product: "NodeProto") -> list["NodeProto"]:
    from onnx.helper import make_node

    given, matrix, _, _, bias = product.input
    unbiased = f"{product.output[0]}.unbiased"
    return [
        make_node("MatMul", [given, matrix], [unbiased]),
        make_node("Add", [unbiased, bias], product.output),
    ]


def _round(product: "NodeProto", weights: _Weights, usual_input: np.ndarray) -> None:
    """The bias makes up for what rounding does to the usual input, which is most of its harm."""
    _, matrix, scale, _, bias = product.input
    exact = weights[matrix]
    weights[scale] = np.abs(exact).max(axis=0).clip(1e-12) / _LARGEST_WEIGHT
    weights[matrix] = np.round(exact / weights[scale]).astype(np.int8)
    weights[bias] = weights[bias] + usual_input @ (exact - weights[matrix] * weights[scale])


def _samples() -> np.ndarray:
    lines = []
    for text, size, ink, ground in _SAMPLES:
        line = Image.new("L", (19 * size, int(1.4 * size)), ground)
        ImageDraw.Draw(line).text((3, 0), text, ink, font_size=size)
        lines.append([np.asarray(line.resize(_SAMPLE_SIZE, Image.Resampling.BILINEAR))] * 3)
    return np.array(lines, np.float32) / 127.5 - 1
