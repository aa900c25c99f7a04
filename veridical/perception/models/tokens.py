"""A question's or a note's tokens as the untuned base model reads them, and how alike two are."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cdist

from veridical import _forks
from veridical.perception.models import bert
from veridical.perception.models.encoder import Encoder, graph_name
from veridical.perception.models.kept import kept_graph

DEPTHS = (0, 4, 8, 12)
"""Low layers tell siblings apart, and high ones see through paraphrase and translation."""
SHAPES, LIKENESSES = 5, len(DEPTHS) + 4
_LONGEST, _MOST_TOKENS = 600, 128

_SIGNS = {
    "angle": r"(?:\bm ?)?(?:∠|\\angle)",
    "triangle": r"△|\\triangle",
    "circle": r"⊙|\\odot",
    "arc": r"⌒|\\widehat|\\frown",
    "parallel": r"∥|\\parallel",
    "perpendicular": r"⊥|\\perp",
    "sum": "[Σ∑]",
    "°": r"\\circ",
    "": r"\\(?:overline|text|math|left|right)[a-z]*|[\\{}^*\x00-\x1f]|\$(?! ?\d)(?<!\(Unit: \$)",
}
_JOINT = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])(?!(?:st|nd|rd|th|s)\b)"
    r"|(?<=[=+<>×÷])|(?=[=+<>×÷])|(?<=[^\d][:,])"
)
_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]+|\S")
_SENTENCE = re.compile(r".+?(?:[.?!](?= |$)|。|$)")


class Tokens(NamedTuple):
    states: np.ndarray
    """By depth, token and feature."""
    words: list[str]
    """The word that each token is a part of."""
    shapes: np.ndarray


def tidy(text: str) -> str:
    """One spelling for LaTeX and signs, for shouting, and for the spaces that OCR drops."""
    text = unicodedata.normalize("NFKC", text[:_LONGEST])
    for word, pattern in _SIGNS.items():
        text = re.sub(pattern, f" {word} ", text)
    text = " ".join(_JOINT.sub(" ", text).split())
    text = re.sub(r"(?<=\b[A-Z]) (?=[A-Z]\b)|(?<=\d)\.0\b|(?<=\d) (?=[°%])", "", text)
    is_shouted = text.isupper() and re.search("[A-Z]{4}", text)
    return text.lower() if is_shouted else re.sub(r"[A-Z]{5,}", lambda m: m[0].lower(), text)


class TokenEncoder:
    """It shares the reader's vocabulary and words, and loads at its first use."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._lock = encoder, _forks.Lock()
        self._session: Any = None

    def __call__(self, text: str) -> Tokens:
        parts, text = self._encoder.load(), tidy(text)
        with self._lock:
            self._session = self._session or _load(parts.tensors)
        ids, spans = parts.vocabulary(text)
        ids, spans = ids[:_MOST_TOKENS], spans[:_MOST_TOKENS]
        tokens = parts.words(ids) + parts.places[: len(ids)]
        states = self._session.run(None, {"tokens": tokens[None]})[0]
        word_at = {at: m[0] for m in _WORD.finditer(text) for at in range(*m.span())}
        words = [word_at.get(start, "") if end > start else "" for start, end in spans]
        sentences = list(_SENTENCE.finditer(text))
        asking = range(*max(sentences, key=_asks).span()) if sentences else ()
        shapes = [
            (word[:1].isdigit(), word.isupper(), word.istitle(), not word.isalnum(), at in asking)
            for word, (at, _) in zip(words, spans, strict=True)
        ]
        return Tokens(states, words, np.array(shapes, "f4"))


def _asks(sentence: re.Match[str]) -> tuple[bool, int]:
    return sentence[0].endswith("?"), sentence.start()


def centred(tokens: Tokens, centre: np.ndarray) -> Tokens:
    states = tokens.states - centre[:, None]
    return tokens._replace(states=states / np.linalg.norm(states, axis=2, keepdims=True))


def likenesses(question: Tokens, note: Tokens) -> np.ndarray:
    """For each token of the one and of the other: in meaning at each depth, and in spelling."""
    meant = np.maximum(question.states @ note.states.transpose(0, 2, 1), 0)
    return np.stack([*meant, *_spelt(question.words, note.words)], 2, dtype="f4")


def _spelt(asked: Sequence[str], noted: Sequence[str]) -> list[np.ndarray]:
    """The same word, nearly so, one within the other ("Tue"), and the same points ("BA")."""
    ratio, within = (
        cdist(asked, noted, scorer=scorer, processor=str.lower) / 100
        for scorer in (fuzz.ratio, fuzz.partial_ratio)
    )

    def both(test: Any) -> np.ndarray:
        return np.outer([*map(test, asked)], [*map(test, noted)])

    are_long = both(lambda word: len(word) > 2 and word.isalpha())
    points = [np.array([*map(_points, words)]) for words in (asked, noted)]
    return [
        (ratio == 1) * both(bool),
        np.maximum(2 * ratio - 1, 0) * are_long,
        (within == 1) * are_long,
        (points[0][:, None] == points[1]) * both(str.isupper),
    ]


def _points(word: str) -> str:
    """Three letters mostly name the angle at the middle one."""
    return word[1] if len(word) == 3 else "".join(sorted(word))


def _load(tensors: Path) -> Any:
    from safetensors import safe_open

    with safe_open(tensors, "numpy") as base:
        name = graph_name(Path(__file__))
        return bert.session_of(kept_graph("tokens", name, lambda: _graph(base.get_tensor)))


def _graph(base: bert.Tensors) -> bytes:
    graph = bert.Graph(base)
    states = [graph.norm("tokens", "embeddings")]
    for number in range(DEPTHS[-1]):
        states.append(graph.layer(states[-1], number))
    return graph.model({"tokens": "f4"}, graph.op("Concat", *(states[d] for d in DEPTHS), axis=0))
