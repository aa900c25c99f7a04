"""Turns a sentence into a vector, with MiniLM and our low-rank adapter on it.

As published, MiniLM sees a sentence's topic and hardly its form: "Is this a raptor?" lies next
to "Is a kestrel a raptor?". The adapter, from `training/gate`, changes that. The model is simple
enough to write out as an ONNX graph here, so it needs no export and no torch.
"""

from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from veridical import _forks
from veridical._models import fetch
from veridical.perception.models.bundle import part
from veridical.perception.models.runtime import onnxruntime

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, HEADS = 4, 12  # Of its six layers, the last two mostly sum up the topic.
FILES = ("tokenizer.json", "model.safetensors")
ADAPTER_FILE = "adapter.npz"
_MAX_TOKENS = 128

Weights = dict[str, np.ndarray]


def load_base(model: str = MODEL) -> tuple[Any, Weights]:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    vocabulary, weights = (fetch(model, name) for name in FILES)
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer, load_file(weights)


class Encoder:
    """It loads at its first use, which most text-only traffic never comes to."""

    def __init__(self, bundle: Path | None = None) -> None:
        self._bundle = bundle
        self._lock = _forks.Lock()
        self._parts: tuple[Any, Weights] | None = None
        self._session: Any = None

    def load(self) -> tuple[Any, Weights]:
        with self._lock:
            if self._parts is None:
                with part(self._bundle, "encoder") if self._bundle else nullcontext(MODEL) as model:
                    self._parts = load_base(str(model))
            return self._parts

    def __call__(self, text: str) -> np.ndarray:
        """Calls can overlap. Each takes one core, and leaves the interpreter free."""
        tokenizer, weights = self.load()
        with self._lock:
            if self._session is None:
                self._session = _session(_adapted(weights))
                for name in [name for name in weights if not name.startswith("embeddings.")]:
                    del weights[name]  # The session has its own copy.
        ids = tokenizer.encode(text.encode(errors="replace").decode()).ids
        tokens = weights["embeddings.word_embeddings.weight"][ids]
        tokens += weights["embeddings.position_embeddings.weight"][: len(ids)]
        tokens += weights["embeddings.token_type_embeddings.weight"][0]
        return np.asarray(self._session.run(None, {"tokens": tokens})[0].mean(axis=0))


def _adapted(weights: Weights) -> Weights:
    adapted = dict(weights)
    with files(__package__).joinpath(ADAPTER_FILE).open("rb") as file, np.load(file) as adapter:
        for name in (key[:-3] for key in adapter if key.endswith(".up")):
            up, down = (adapter[f"{name}.{side}"].astype("f4") for side in ("up", "down"))
            # Not `@`: on a busy machine, BLAS threads that wait for each other are slower.
            adapted[f"{name}.weight"] = weights[f"{name}.weight"] + np.einsum("ir,rj", up, down)
    return adapted


def _session(weights: Weights) -> Any:
    ort = onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Each length would add some.
    return ort.InferenceSession(_graph(weights), options, providers=["CPUExecutionProvider"])


def _graph(weights: Weights) -> bytes:
    """BERT's layers, from a row for each token to a row for each token."""
    from onnx import TensorProto, helper, numpy_helper

    nodes, constants = list[Any](), list[Any]()

    def op(kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else constant(each) for each in inputs]
        nodes.append(helper.make_node(kind, names, [f"n{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def constant(array: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(array, f"c{len(constants)}"))
        return str(constants[-1].name)

    def linear(x: str, name: str) -> str:
        return op("Gemm", x, weights[f"{name}.weight"], weights[f"{name}.bias"], transB=1)

    def norm(x: str, name: str) -> str:
        scale, bias = (weights[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return op("LayerNormalization", x, scale, bias, epsilon=1e-12)

    def by_head(x: str, name: str, *order: int) -> str:
        split = op("Reshape", linear(x, name), np.array([0, HEADS, -1], np.int64))
        return op("Transpose", split, perm=order)

    width = len(weights["embeddings.LayerNorm.bias"])
    x = norm("tokens", "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        own, out = f"{layer}.attention.self", f"{layer}.attention.output"
        query, key = by_head(x, f"{own}.query", 1, 0, 2), by_head(x, f"{own}.key", 1, 2, 0)
        scores = op("Mul", op("MatMul", query, key), np.array((HEADS / width) ** 0.5, "f4"))
        mixed = op("MatMul", op("Softmax", scores), by_head(x, f"{own}.value", 1, 0, 2))
        mixed = op("Flatten", op("Transpose", mixed, perm=(1, 0, 2)))
        x = norm(op("Add", x, linear(mixed, f"{out}.dense")), out)
        wide = op("Gelu", linear(x, f"{layer}.intermediate.dense"), approximate="tanh")
        x = norm(op("Add", x, linear(wide, f"{layer}.output.dense")), f"{layer}.output")
    rows = [
        helper.make_tensor_value_info(n, TensorProto.FLOAT, [None, width]) for n in ("tokens", x)
    ]
    graph = helper.make_graph(nodes, "encoder", rows[:1], rows[1:], constants)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])
    return bytes(model.SerializeToString())
