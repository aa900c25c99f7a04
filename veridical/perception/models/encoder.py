"""The reader's network: multilingual MiniLM with our own weights, which `make reader` trains."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from veridical import _forks
from veridical._models import checksum, fetch, revision_of
from veridical.perception.models import bert
from veridical.perception.models.bundle import part
from veridical.perception.models.kept import kept_graph

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 8  # Of its twelve layers, the last four mostly sum up the topic.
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

    def rarity(self, word: str) -> float:
        """Minus the log chance of its pieces. A word that is misspelt breaks into more."""
        pieces = self._pieces.encode(word.encode(errors="replace").decode())
        return -float(sum(map(self._pieces.get_score, pieces)))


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
    tensors: Path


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
            rows.append(parts.session.run(None, {"tokens": tokens[None], "echoes": echoed})[0][0])
        return spans, np.concatenate([rows[0][:1], *(each[1:-1] for each in rows), rows[-1][-1:]])


def _load(pieces: Path, tensors: Path) -> _Parts:
    from safetensors import safe_open

    weights = Path(__file__).with_name(OWN_WEIGHTS)
    name = graph_name(weights, Path(__file__))
    with np.load(weights) as own, safe_open(tensors, "numpy") as base:
        graph = kept_graph("reader", name, lambda: _graph(base.get_tensor, dict(own)))
        split = frozenset(own["split"].tolist())
        places = base.get_tensor("embeddings.position_embeddings.weight")
        places = places + base.get_tensor("embeddings.token_type_embeddings.weight")[0]
    session = bert.session_of(graph)
    return _Parts(Vocabulary(pieces, split), _Words(tensors), places, session, tensors)


def graph_name(*sources: Path) -> str:
    return "-".join([revision_of(MODEL)[:8], *map(checksum, [*sources, Path(bert.__file__)])])


def tuned(name: str, base: bert.Tensors, own: Mapping[str, np.ndarray]) -> np.ndarray:
    """We ship what training changed: a matrix as small whole numbers, with a step for each row."""
    if f"{name}.step" in own:
        return np.asarray(base(name) + own[name] * own[f"{name}.step"])
    return np.array(own[name] if name in own else base(name), "f4")


def _graph(base: bert.Tensors, own: Weights) -> bytes:
    """BERT's layers and our heads, from a row for each token to a row for each token."""
    graph = bert.Graph(lambda name: tuned(name, base, own))
    x = graph.norm("tokens", "embeddings")
    for number in range(LAYERS):
        if number == FROZEN:
            x = graph.op("Add", x, graph.op("Gather", own["echoes"], "echoes"))
        x = graph.layer(x, number)
    weight, bias = graph.both("heads")
    scores = graph.op("Add", graph.op("MatMul", x, weight.T), bias)
    return graph.model({"tokens": "f4", "echoes": "i8"}, scores)
