"""Fits `wording.npz` in about a minute, and prints how it does on a fifth that is held out."""

import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from training.reader import marks
from training.reader.logistic import fit
from veridical.guard.reading import reader_in
from veridical.reasoning.documents.transcripts import wording
from veridical.reasoning.languages.words import words_in
from veridical.reasoning.reader.labels import ANSWER, QUESTION, Mode

HERE = Path(__file__).parent
HEADS = ((QUESTION, "requests.txt", "cpvmo"), (ANSWER, "answers.txt", "dr"))
DECAY = 0.01
DIRECTIONS = 300

Example = tuple[str, str]
"""A sentence and its letters."""


def own(name: str) -> Iterator[Example]:
    for line in (HERE / name).read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            letters, _, sentences = line.partition(" ")
            yield from ((sentence, letters) for sentence in sentences.split(" | "))


def borrowed(mode: Mode) -> Iterator[Example]:
    """From the reader's text: questions about pictures, and other sentences of answers."""
    paths = sorted((HERE.parent / "reader" / "text").glob("*/*.txt"))
    for line in [line for path in paths for line in marks.read(path) if line.kind == mode.name][
        ::12
    ]:
        sort, is_of_picture = line.labels[0], any(piece.role == "pic" for piece in line.pieces)
        if mode is QUESTION and sort not in ("text", "none", "several"):
            yield line.text, ""
        elif sort == "general" or (
            sort == "sees" and is_of_picture and "flawed" not in line.labels
        ):
            yield line.text, "r" * is_of_picture


def features(examples: list[Example], mode: Mode) -> tuple[np.ndarray, np.ndarray]:
    words = np.zeros((len(examples), wording.BUCKETS), np.float32)
    for row, (sentence, _) in zip(words, examples, strict=True):
        found = wording.buckets(sentence)
        row[found] = len(found) ** -0.5
    return words, np.stack([wording.gist(text, mode, reader_in(None)) for text, _ in examples])


def fitted(words: np.ndarray, gists: np.ndarray, truth: np.ndarray) -> dict[str, np.ndarray]:
    """Each has a column for each letter."""
    _, sizes, directions = np.linalg.svd(gists - gists.mean(0), full_matrices=False)
    evening = directions[:DIRECTIONS].T / np.sqrt(sizes[:DIRECTIONS])
    evening /= np.linalg.norm((gists - gists.mean(0)) @ evening, axis=1).mean()
    given = np.hstack([words, (gists - gists.mean(0)) @ evening, np.ones((len(words), 1))])
    # There are fewer sentences than features, so it is quicker to fit within their span.
    squares, vectors = np.linalg.eigh((given @ given.T).astype(np.float64))
    lengths = np.sqrt(squares.clip(1e-6))
    table = torch.tensor(vectors * lengths).float()
    found = np.stack([fit(table.matmul, len(table), each.tolist(), DECAY) for each in truth.T], 1)
    weights = given.T @ (vectors / lengths @ found)
    scores = evening @ weights[wording.BUCKETS : -1]
    return {
        "words": weights[: wording.BUCKETS].round(1).astype(np.float16),
        "gist": scores.astype(np.float32),
        "bias": (weights[-1] - gists.mean(0) @ scores).astype(np.float32),
    }


def familiar() -> np.ndarray:
    """The words that ask for a copy, and the pairs of words in other sentences that do no harm."""
    found = set[str]()
    for sentence, letters in own("requests.txt"):
        if {*letters}.isdisjoint("mo"):
            said = words_in(sentence)
            is_alone = "c" in letters or len(said) == 1
            found.update(said if is_alone else map(" ".join, pairwise(said)))
    return np.array(sorted(found))


def main() -> None:
    arrays = {wording.FAMILIAR: familiar()}
    for mode, name, letters in HEADS:
        examples = [*(ours := list(own(name))), *borrowed(mode)]
        words, gists = features(examples, mode)
        truth = np.array([[letter in has for letter in letters] for _, has in examples])
        held = np.array([zlib.crc32(text.encode()) % 5 == 0 for text, _ in examples])
        held[len(ours) :] = False
        trial = fitted(words[~held], gists[~held], truth[~held])
        said = words[held] @ trial["words"] + gists[held] @ trial["gist"] + trial["bias"] > 0
        for letter, is_said, is_so in zip(letters, said.T, truth[held].T, strict=True):
            found, false = (is_said & is_so).sum(), (is_said & ~is_so).sum()
            print(
                f"{name} {letter}: {found} of {is_so.sum()}, and {false} of {(~is_so).sum()} others"
            )
        arrays |= {f"{mode.name}.{k}": v for k, v in fitted(words, gists, truth).items()}
    np.savez_compressed(Path(wording.__file__).with_name(wording.WEIGHTS), **arrays)


if __name__ == "__main__":
    main()
