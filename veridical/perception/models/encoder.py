"""The reader's network: multilingual MiniLM with our own weights, which `make reader` trains.

The model is simple enough to write out as an ONNX graph here, so it needs no export and no torch.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from veridical import _forks
from veridical._models import checksum, fetch, revision_of
from veridical.perception.models.bundle import part
from veridical.perception.models.kept import kept_graph
from veridical.perception.models.runtime import onnxruntime

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, HEADS = 8, 12  # Of its twelve layers, the last four mostly sum up the topic.
FROZEN = 2
"""The lowest layers stay as they are, as do the words: they hold the languages together."""
FILES = ("sentencepiece.bpe.model", "model.safetensors")
OWN_WEIGHTS = "reader.npz"
WORDS = "embeddings.word_embeddings.weight"
MAX_TOKENS = 256
"""A longer text is read in pieces."""
_START, _END, _UNKNOWN = 0, 2, 3
_BREAK = "\x1e"

Weights = dict[str, np.ndarray]
Tensors = Callable[[str], np.ndarray]
Spans = list[tuple[int, int]]


class Vocabulary:
    def __init__(self, path: Path, split: frozenset[int] = frozenset()) -> None:
        """`split` has the pieces, such as 一个人, in which a number or a noun may end."""
        from sentencepiece import SentencePieceProcessor

        self._pieces, self.split = SentencePieceProcessor(model_file=str(path)), split

    def __call__(self, text: str) -> tuple[list[int], Spans]:
        """The tokens, and where each stands. Those that open and close the text stand nowhere."""
        ids, spans, at = [_START], [(0, 0)], 0
        for side in text.encode(errors="replace").decode().split(_BREAK):
            found = self._pieces.encode(side, return_type="offset_mapping")
            for piece, (start, end) in zip(found["ids"], found["offsets"], strict=True):
                start = end - len(side[start:end].lstrip())
                parts = [(piece, start, end)]
                if _token(piece) in self.split:
                    parts = [(self._pieces[side[i]], i, i + 1) for i in range(start, end)]
                ids += [_token(each) for each, _, _ in parts]
                spans += [(at + first, at + last) for _, first, last in parts]
            at += len(side) + 1
            ids.append(_END)
            spans.append((at - 1, at - 1))
        return ids, spans


def _token(piece: int) -> int:
    """The model counts from one more than its vocabulary's file does."""
    return piece + 1 if piece else _UNKNOWN


def echoes(ids: Sequence[int]) -> list[int]:
    """Of a request and its answer: each token's side, and whether the other side has it too.

    So small a network can't learn by itself what an answer only repeats. A lone text has zeros.
    """
    cut = ids.index(_END) + 1 if _END in ids[:-1] else len(ids)
    shared = {*ids[:cut]} & {*ids[cut:]}
    return [(cut < len(ids)) * (1 + 2 * (at >= cut) + (e in shared)) for at, e in enumerate(ids)]


class _Words:
    """The words' table is 384 MB, and a text needs a few of its rows. So it stays on the disk."""

    def __init__(self, path: Path) -> None:
        self._lock = _forks.Lock()
        self._file = _forks.PerProcess(lambda: path.open("rb", buffering=0))
        header = self._file().read(int.from_bytes(self._file().read(8), "little"))
        table = json.loads(header)[WORDS]
        self._start, self._row = 8 + len(header) + table["data_offsets"][0], 4 * table["shape"][1]

    def __call__(self, ids: Sequence[int]) -> np.ndarray:
        rows = []
        with self._lock:
            for each in ids:
                self._file().seek(self._start + each * self._row)
                rows.append(np.frombuffer(self._file().read(self._row), "<f4"))
        return np.stack(rows)


@dataclass(frozen=True)
class _Parts:
    vocabulary: Vocabulary
    words: _Words
    places: np.ndarray
    session: Any


class Encoder:
    """It loads at its first use, which most text-only traffic never comes to."""

    def __init__(self, bundle: Path | None = None) -> None:
        self._bundle = bundle
        self._lock = _forks.Lock()
        self._parts: _Parts | None = None

    def load(self) -> _Parts:
        with self._lock:
            if self._parts is None:
                with part(self._bundle, "encoder") if self._bundle else nullcontext(MODEL) as model:
                    self._parts = _load(*(fetch(str(model), name) for name in FILES))
            return self._parts

    def __call__(self, text: str) -> tuple[Spans, np.ndarray]:
        """A row of scores for each token. Calls can overlap: each takes one core."""
        parts, rows = self.load(), []
        ids, spans = parts.vocabulary(text)
        table = np.array([ids, echoes(ids)], np.int64)
        for piece in np.array_split(np.arange(1, len(ids) - 1), 1 + len(ids) // MAX_TOKENS):
            words, echoed = table[:, [0, *piece, -1]]
            tokens = parts.words(words.tolist()) + parts.places[: len(words)]
            rows.append(parts.session.run(None, {"tokens": tokens, "echoes": echoed})[0])
        return spans, np.concatenate([rows[0][:1], *(each[1:-1] for each in rows), rows[-1][-1:]])


def _load(pieces: Path, tensors: Path) -> _Parts:
    from safetensors import safe_open

    weights = Path(__file__).with_name(OWN_WEIGHTS)
    name = "-".join([revision_of(MODEL)[:8], checksum(weights), checksum(Path(__file__))])
    with np.load(weights) as own, safe_open(tensors, "numpy") as base:
        graph = kept_graph("reader", name, lambda: _graph(base.get_tensor, dict(own)))
        split = frozenset(own["split"].tolist())
        places = base.get_tensor("embeddings.position_embeddings.weight")
        places = places + base.get_tensor("embeddings.token_type_embeddings.weight")[0]
    ort = onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Each length would add some.
    session = ort.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return _Parts(Vocabulary(pieces, split), _Words(tensors), places, session)


def tuned(name: str, base: Tensors, own: Mapping[str, np.ndarray]) -> np.ndarray:
    """We ship what training changed: a matrix as small whole numbers, with a step for each row."""
    if f"{name}.step" in own:
        return np.asarray(base(name) + own[name] * own[f"{name}.step"])
    return np.array(own[name] if name in own else base(name), "f4")


def _graph(base: Tensors, own: Weights) -> bytes:
    """BERT's layers and our heads, from a row for each token to a row for each token."""
    from onnx import TensorProto, helper, numpy_helper

    nodes, constants = list[Any](), list[Any]()

    def op(kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else constant(each) for each in inputs]
        nodes.append(helper.make_node(kind, names, [f"n{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def constant(array: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(array, f"c{len(constants)}"))
        return str(constants[-1].name)

    def both(name: str) -> list[np.ndarray]:
        return [tuned(f"{name}.{kind}", base, own) for kind in ("weight", "bias")]

    def linear(x: str, name: str) -> str:
        """In 8 bits. With all eight of a weight, sums overflow on a CPU without VNNI."""
        weight, bias = both(name)
        step = np.abs(weight).max(1) / 63
        small, zero = np.round(weight.T / step).astype(np.int8), np.zeros(len(step), np.int8)
        return op("DynamicQuantizeMatMul", x, small, step, zero, bias, domain="com.microsoft")

    def norm(x: str, name: str) -> str:
        return op("LayerNormalization", x, *both(f"{name}.LayerNorm"), epsilon=1e-12)

    def by_head(x: str, name: str, *order: int) -> str:
        split = op("Reshape", linear(x, name), np.array([0, HEADS, -1], np.int64))
        return op("Transpose", split, perm=order)

    width = own["heads.weight"].shape[1]
    x = norm("tokens", "embeddings")
    for number in range(LAYERS):
        layer = f"encoder.layer.{number}"
        x = op("Add", x, op("Gather", own["echoes"], "echoes")) if number == FROZEN else x
        inner, out = f"{layer}.attention.self", f"{layer}.attention.output"
        query, key = by_head(x, f"{inner}.query", 1, 0, 2), by_head(x, f"{inner}.key", 1, 2, 0)
        scores = op("Mul", op("MatMul", query, key), np.array((HEADS / width) ** 0.5, "f4"))
        mixed = op("MatMul", op("Softmax", scores), by_head(x, f"{inner}.value", 1, 0, 2))
        mixed = op("Flatten", op("Transpose", mixed, perm=(1, 0, 2)))
        x = norm(op("Add", x, linear(mixed, f"{out}.dense")), out)
        wide = op("Gelu", linear(x, f"{layer}.intermediate.dense"))
        x = norm(op("Add", x, linear(wide, f"{layer}.output.dense")), f"{layer}.output")
    rows = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])
        for name in ("tokens", op("Gemm", x, *both("heads"), transB=1))
    ]
    echoed = helper.make_tensor_value_info("echoes", TensorProto.INT64, [None])
    graph = helper.make_graph(nodes, "reader", [rows[0], echoed], rows[1:], constants)
    sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, ir_version=9, opset_imports=sets)
    return bytes(model.SerializeToString())
