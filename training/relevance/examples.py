"""Turns groups into batches. The base model is frozen, so it reads each text only once."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from training.relevance.groups import BESIDE, Group
from training.relevance.network import Side
from veridical.perception.models.notes import features
from veridical.perception.models.tokens import LIKENESSES, SHAPES, Tokens, centred, likenesses

NOTES, QUESTIONS = 4, 24
"""To a question, and to a batch."""


class Example(NamedTuple):
    """A question with its notes. Each text is its features and its shapes, side by side."""

    question: np.ndarray
    notes: list[np.ndarray]
    alike: list[np.ndarray]
    labels: list[int]


def examples(
    groups: Sequence[Group], encode: Callable[[str], Tokens], centre: np.ndarray, random: Random
) -> Iterator[Example]:
    """A group with few notes gets strays: a photo's on a figure, and a figure's on a photo."""
    strays = {
        is_photo: [note for g in groups if (g.file == "photos") != is_photo for note in g.notes]
        for is_photo in (False, True)
    }
    for group in groups:
        texts = [*group.notes, *random.sample(strays[group.file == "photos"], NOTES)][:NOTES]
        notes = [centred(encode(text), centre) for text in texts]
        rows, joined = [*map(_rows, notes)], _joined(notes)
        for question in group.questions:
            asked = centred(encode(question.text), centre)
            alike = np.split(likenesses(asked, joined), np.cumsum([*map(len, rows)])[:-1], 1)
            yield Example(_rows(asked), rows, alike, [*question.labels, *[BESIDE] * NOTES][:NOTES])


def _joined(texts: Sequence[Tokens]) -> Tokens:
    states, words, shapes = zip(*texts, strict=True)
    return Tokens(np.hstack(states), [word for each in words for word in each], np.vstack(shapes))


def _rows(tokens: Tokens) -> np.ndarray:
    return np.hstack([features(tokens), tokens.shapes], dtype="f4")


def batches(found: Sequence[Example], random: Random) -> list[Sequence[Example]]:
    """Of about one length each, so that little is padding."""

    def size(each: Example) -> tuple[int, float]:
        return (len(each.question) + random.randrange(4)) // 6, max(
            map(len, each.notes)
        ) + random.gauss(0, 1)

    ordered = sorted(found, key=size)
    cut = [ordered[at : at + QUESTIONS] for at in range(0, len(ordered), QUESTIONS)]
    return random.sample(cut, len(cut))


def tensors(batch: Sequence[Example]) -> tuple[Side, Side, torch.Tensor, torch.Tensor]:
    """The head's arguments, and the labels."""
    asked, noted = _side([[e.question] for e in batch]), _side([e.notes for e in batch])
    alike = np.zeros(
        (len(batch), NOTES, asked.mask.shape[2], noted.mask.shape[2], LIKENESSES), "f4"
    )
    for row, each in enumerate(batch):
        for column, pair in enumerate(each.alike):
            alike[row, column, : pair.shape[0], : pair.shape[1]] = pair
    return asked, noted, torch.from_numpy(alike), torch.tensor([each.labels for each in batch])


def _side(texts: Sequence[list[np.ndarray]]) -> Side:
    lengths = torch.tensor([[*map(len, each)] for each in texts])
    padded = np.zeros((*lengths.shape, lengths.max(), texts[0][0].shape[1]), "f4")
    for row, each in enumerate(texts):
        for column, text in enumerate(each):
            padded[row, column, : len(text)] = text
    mask = torch.arange(padded.shape[2]) < lengths[..., None]
    return Side(*torch.from_numpy(padded).tensor_split([-SHAPES], 3), mask)
