"""`veridical.perception.models.labels` in torch."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from veridical.perception.models import labels
from veridical.perception.models.encoder import Vocabulary
from veridical.reasoning.reader.fields import IS_NEW

_RUNS, _TOKEN, _LETTERS, _HIDDEN = 36_000, 256, 80, 512
_LEVELS = {"letters.weight": 15}
_WITHOUT_LETTERS, _DROPOUT = 0.1, 0.1
"""Some texts are seen with no letters, or the letters alone would learn the phrases by heart."""


class Network(nn.Module):
    def __init__(self, words: np.ndarray, vocabulary: Vocabulary, phrases: Sequence[str]) -> None:
        """It knows the commonest runs of letters in those phrases, and of the rare the shortest."""
        super().__init__()
        counts = Counter(run for text in phrases for run in labels.runs_of(text))
        runs = sorted(counts, key=lambda run: (-counts[run] - _is_whole(run), len(run), run))
        self._known = {run: at for at, run in enumerate(sorted(runs[:_RUNS]))}
        self._words = words
        self._tokens = lru_cache(1 << 16)(partial(labels.tokens_of, vocabulary=vocabulary))
        self._places = lru_cache(1 << 16)(partial(labels.places_of, known=self._known))
        self.centre = nn.Buffer(torch.tensor(words[[*chain(*map(self._tokens, phrases))]].mean(0)))
        width = words.shape[1] + _TOKEN + _LETTERS
        self.token = nn.Linear(words.shape[1], _TOKEN)
        self.letters = nn.Embedding(len(self._known), _LETTERS)
        self.hidden, self.out = nn.Linear(width, _HIDDEN), nn.Linear(width + _HIDDEN, IS_NEW)
        self.letters.weight.data *= 0.03

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        ids = [*map(self._tokens, texts)]
        used = {token: at for at, token in enumerate(dict.fromkeys(chain(*ids)))}
        words = torch.from_numpy(labels.scaled(self._words[list(used)], self.centre.numpy()))
        words = torch.cat([words, self.token(words).relu()], 1)
        meant = _pooled(words, [[used[token] for token in each] for each in ids])
        spelt = _pooled(self.letters.weight, [*map(self._places, texts)])
        x = torch.cat([meant, spelt * (torch.rand(len(texts), 1) > _WITHOUT_LETTERS)], 1)
        return self.out(torch.cat([x, self.hidden(F.dropout(x, _DROPOUT)).relu()], 1))

    def save(self, path: Path, taught: Sequence[str]) -> None:
        words = sorted({word for text in taught for word in labels.words_of(text)})
        lists = {"runs": self._known, "taught": words}
        arrays = {n: np.frombuffer("\n".join(e).encode(), np.uint8) for n, e in lists.items()}
        for name, weight in self.state_dict().items():
            arrays[name] = array = weight.numpy()
            if array.ndim == 2:
                step = np.abs(array).max(1, keepdims=True) / _LEVELS.get(name, 127)
                arrays |= {name: np.round(array / step).astype(np.int8), f"{name}.step": step}
        np.savez_compressed(path, **arrays)


def _is_whole(run: str) -> bool:
    return len(run) < 3 or (run[0] == run[-1] == " " and run.count(" ") == 2)


def _pooled(table: torch.Tensor, places: Sequence[list[int]]) -> torch.Tensor:
    sizes = torch.tensor([*map(len, places)])
    flat = torch.from_numpy(np.fromiter(chain(*places), np.int64))
    sums = F.embedding_bag(flat, table, sizes.cumsum(0) - sizes, mode="sum")
    return sums / sizes.clamp(1)[:, None] ** 0.5
