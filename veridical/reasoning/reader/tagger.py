"""Turns the network's scores into a text's class, its flags, and marks on its words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from typing import NoReturn

import numpy as np

from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.reader.fields import NO_LABELS, Labels
from veridical.reasoning.reader.labels import COLUMNS, LANGUAGES, NUMBERS, Mode
from veridical.reasoning.reader.notes import Match, Relevance
from veridical.reasoning.text.asides import Span

Encode = Callable[[str], tuple[list[Span], np.ndarray]]

_LIKELY, _SURE = 0.5, 0.9
_ALIKE = (("there", "all"), ("exists", "yesno"))
_WITH_SIGNS = (*NUMBERS, "quote", "label", "when")
"""Only these may end in a sign, such as "%" or ")"."""
_REMEMBERED = 2048


@dataclass(frozen=True)
class Mark:
    role: str
    text: str
    span: Span
    chance: float
    owner: "Mark | None" = None
    """The thing, label or sum that it is said of."""

    @property
    def is_sure(self) -> bool:
        return self.chance >= _SURE


@dataclass(frozen=True)
class Tagged:
    text: str
    mode: Mode
    kind: str
    """Its class. Empty where the reader is unsure."""
    language: str
    marks: tuple[Mark, ...]
    chances: Mapping[str, float]
    """Of each class, flag and language."""
    gist: np.ndarray = field(compare=False, repr=False)
    """The mean of its tokens' scores, for linear models beside the network."""
    token_count: int

    def chance(self, *names: str) -> float:
        """That it is any one of these classes, or has this flag."""
        return sum(self.chances[name] for name in names)

    def has(self, flag: str) -> bool:
        return self.chances[flag] >= _LIKELY

    def with_role(self, *roles: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.role in roles]

    def tied_to(self, owner: Mark, *roles: str) -> list[Mark]:
        return [mark for mark in self.with_role(*roles) if mark.owner == owner]


def _unbound(*texts: str) -> NoReturn:
    raise RuntimeError("This text belongs to no request, so it has no reader.")


class Reader:
    def __init__(
        self,
        encode: Encode,
        labels: Labels = NO_LABELS,
        rarity: Callable[[str], float] = len,
        match: Match = _unbound,
    ) -> None:
        """`rarity` is how unlike any language's words a word is, as minus a log chance."""
        self._encode, self.labels, self.rarity, self._match = encode, labels, rarity, match
        self.read = lru_cache(_REMEMBERED)(self._read)
        self.relevance = lru_cache(_REMEMBERED)(self._relevance)

    def _relevance(self, question_text: str, note_text: str) -> Relevance:
        return Relevance(*_softmax(self._match(question_text, note_text).astype(float)).tolist())

    def _read(self, text: str, mode: Mode) -> Tagged:
        spans, scores = self._encode(text)

        def head(name: str, owner: str = mode.name) -> np.ndarray:
            return scores[:, COLUMNS[owner, name]].astype(np.float64)

        classes = dict(zip(mode.classes, _softmax(_pooled(head("classes"))).tolist(), strict=True))
        flags = (1 + np.tanh(_pooled(head("flags")) / 2)) / 2
        spoken = _softmax(_pooled(head("languages", ""))).tolist()
        languages = dict(zip(LANGUAGES, spoken, strict=True))
        marks = list(_marks(text, spans, _softmax(head("roles")), mode))
        best = max(classes, key=classes.__getitem__)
        return Tagged(
            text,
            mode,
            best if sum(classes[name] for name in _alike(best)) >= _LIKELY else "",
            max(languages, key=languages.__getitem__),
            tuple(_linked(marks, head("links"), mode)),
            classes | dict(zip(mode.flags, flags.tolist(), strict=True)) | languages,
            scores.mean(0),
            len(spans),
        )


NO_READER = Reader(_unbound)


def _alike(label: str) -> tuple[str, ...]:
    """A doubt between these is no doubt that it is one of them."""
    return next((group for group in _ALIKE if label in group), (label,))


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def _pooled(scores: np.ndarray) -> np.ndarray:
    greatest, least, mean = np.split(scores, 3, axis=1)
    return np.asarray(greatest.max(0) + least.min(0) + mean.mean(0))


def _words(text: str, spans: list[Span]) -> Iterator[list[int]]:
    """The tokens of each word. In a script without spaces, each token is one."""
    word: list[int] = []
    for at, (start, end) in enumerate(spans):
        if start == end:
            continue
        joint = text[start - 1 : start + 1] if word and spans[word[-1]][1] == start else ""
        if word and not (joint.isdigit() or (joint.isalpha() and not is_unspaced(joint))):
            yield word
            word = []
        word.append(at)
    yield from [word] if word else ()


def _marks(
    text: str, spans: list[Span], chances: np.ndarray, mode: Mode
) -> Iterator[tuple[Mark, list[int]]]:
    words = [(word, chances[word].mean(0)) for word in _words(text, spans)]
    for role, run in groupby(words, lambda each: int(each[1].argmax())):
        if role:
            own, is_words = list(run), mode.roles[role - 1] not in _WITH_SIGNS
            while is_words and own[1:] and not text[spans[own[-1][0][0]][0]].isalnum():
                own.pop()
            tokens = [at for word, _ in own for at in word]
            span = spans[tokens[0]][0], spans[tokens[-1]][1]
            columns = [1 + mode.roles.index(name) for name in _alike(mode.roles[role - 1])]
            chance = float(max(each[columns].sum() for _, each in own))
            yield Mark(mode.roles[role - 1], text[slice(*span)], span, chance), tokens


def _linked(marks: list[tuple[Mark, list[int]]], scores: np.ndarray, mode: Mode) -> Iterator[Mark]:
    """A mark points at its owner's tokens, or at the first token if it has none."""
    asking, offering = np.split(scores, 2, axis=1)
    owners = [(mark, tokens) for mark, tokens in marks if mark.role in mode.owners]
    for mark, tokens in marks:
        if owners and mark.role not in mode.owners:
            pull = _softmax(asking[tokens] @ offering.T).mean(0)
            share, owner = max(((pull[own].sum(), m) for m, own in owners), key=lambda s: s[0])
            if share >= _LIKELY:
                if owner.role == "label":  # A value may have two: its row and its column.
                    share = sum(pull[own].sum() for m, own in owners if m.role == "label")
                mark = replace(mark, owner=owner, chance=min(mark.chance, float(share)))
        yield mark
