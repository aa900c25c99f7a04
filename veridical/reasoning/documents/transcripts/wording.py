"""What a request wants of a transcript, and which sentences of an answer are no part of one.

Linear models on the reader's scores and the parts of words, which `training.transcripts` fits.
"""

import re
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import OSA

from veridical.reasoning.languages.scripts import LETTER, is_unspaced
from veridical.reasoning.languages.words import has, words_in
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Reader
from veridical.reasoning.text.excerpts import shortened
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import sentence_spans

BUCKETS = 2**15
WEIGHTS, FAMILIAR = "wording.npz", "familiar"
_MOST_CHARACTERS, _LONGEST_SENTENCE = 3000, 300
_FIRST_SENTENCES, _LAST_SENTENCES = 10, 4
_SAMPLE_WORDS, _LEAST_TOKEN_LETTERS = 40, 2.3
_ENDS = 2
"""The tokens that open and close a text."""
_CLAUSE_END = re.compile(r"[,;:，、]")
_PLAINLY, _LIKELY, _POSSIBLY, _HARDLY = 0.8, 0.5, 0.3, 0.1


@dataclass(frozen=True)
class Asked:
    is_transcript: bool
    is_plain: bool
    """It is surely a transcript that is wanted, and nothing else."""
    is_understood: bool
    """It is plain, and has only words of such requests. Any other word may ask for a change."""
    is_other: bool
    """It wants, or also wants, what the page doesn't print: a summary, a translation, fields."""
    is_whole: bool
    is_surely_whole: bool
    is_verbatim: bool
    allows_changes: bool

    @classmethod
    def of(cls, question: Question) -> "Asked":
        own, briefed = (
            _greatest(t, question.reader) for t in (question.text, question.instructions)
        )
        copy, part, verbatim, changes, other = map(float, np.maximum(own, briefed))
        if own[-1] >= _LIKELY:  # The user's own words go before the system prompt's.
            copy = float(own[0])
        elif other < _POSSIBLY and question.task != "extract":
            copy = max(copy, verbatim)
        is_plain = copy >= _PLAINLY and max(other, changes) < _POSSIBLY
        return cls(
            is_transcript=copy >= _LIKELY,
            is_plain=is_plain,
            is_understood=is_plain and _is_familiar(f"{question.text}\n{question.instructions}"),
            is_other=other >= _LIKELY,
            is_whole=part < _POSSIBLY and (other < _LIKELY or copy >= _PLAINLY),
            is_surely_whole=copy >= _PLAINLY and part < _HARDLY and other < _LIKELY,
            is_verbatim=verbatim >= _POSSIBLY and verbatim > changes,
            allows_changes=changes >= _POSSIBLY and changes > verbatim,
        )


def denies_text(sentence: str, reader: Reader) -> bool:
    """It calls the whole page blank or unreadable."""
    return bool(_chances(sentence, labels.ANSWER, reader)[0] >= _LIKELY)


def remarking(sentence: str, reader: Reader) -> float:
    """The chance that it is about the page: a lead-in, a note, a figure's description."""
    return float(_chances(sentence, labels.ANSWER, reader)[1])


def is_mended(said: str, printed: str, reader: Reader) -> bool:
    """A misspelt word takes more of the reader's tokens than the right one, or as many."""
    right, wrong = (reader.read(word, labels.ANSWER).token_count for word in (said, printed))
    is_split = wrong > _ENDS + 1 and printed.islower()
    return right < wrong or (right == wrong and is_split and OSA.distance(said, printed) == 1)


def is_language(text: str, reader: Reader) -> bool:
    """A PDF whose font has a code of its own shows words, and holds a jumble."""
    said = re.findall(rf"{LETTER}{{3,}}", text.lower())[:_SAMPLE_WORDS]
    tokens = reader.read(" ".join(said), labels.ANSWER).token_count - _ENDS
    return is_unspaced(text) or len("".join(said)) > _LEAST_TOKEN_LETTERS * tokens


def gist(sentence: str, mode: labels.Mode, reader: Reader) -> np.ndarray:
    return reader.read(
        sentence if mode is labels.QUESTION else sentence.rstrip(".!。！"), mode
    ).gist


def buckets(sentence: str) -> list[int]:
    found = {"^"}
    for clause in _CLAUSE_END.split(sentence):
        said, mark = words_in(clause), ""
        found |= {" ".join(pair) for pair in pairwise(["^", *said, "$"])}
        for word in said:
            padded = "<0>" if word.isdecimal() else f"<{word}>"
            found |= {mark + padded[at : at + 5] for at in range(max(1, len(padded) - 4))}
            found.add(f"{mark}{word[:4]}-")
            mark = "not " if word == "t" or has(word, "denials") else mark
    return sorted({zlib.crc32(each.encode(errors="replace")) % BUCKETS for each in found})


def _is_familiar(text: str) -> bool:
    """Each word is known to ask for no change, by itself or beside its neighbour."""
    known, said = _familiar(), ["", *words_in(text), ""]
    return all(
        not known.isdisjoint((word, f"{before} {word}", f"{word} {after}"))
        for before, word, after in zip(said, said[1:], said[2:], strict=False)
    )


def _greatest(text: str, reader: Reader) -> np.ndarray:
    """Each chance in the sentence where it is greatest."""
    text = shortened(text, _MOST_CHARACTERS)
    said = [text[slice(*span)] for span in sentence_spans(text)]
    said = said[:_FIRST_SENTENCES] + said[_FIRST_SENTENCES:][-_LAST_SENTENCES:]
    chances = [_chances(each, labels.QUESTION, reader) for each in said]
    return np.asarray(np.max([np.zeros_like(_weights()["Q.bias"]), *chances], axis=0))


def _chances(sentence: str, mode: labels.Mode, reader: Reader) -> np.ndarray:
    sentence = shortened(sentence, _LONGEST_SENTENCE)
    words, scores, bias = (_weights()[f"{mode.name}.{part}"] for part in ("words", "gist", "bias"))
    own = words[buckets(sentence)]
    logits = own.sum(0) / np.sqrt(len(own)) + gist(sentence, mode, reader) @ scores + bias
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


@cache
def _familiar() -> frozenset[str]:
    return frozenset(_stored()[FAMILIAR].tolist())


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: each.astype(np.float32) for name, each in _stored().items() if name != FAMILIAR}


def _stored() -> dict[str, np.ndarray]:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file, np.load(file) as arrays:
        return dict(arrays)
