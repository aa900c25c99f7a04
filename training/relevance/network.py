"""The heads of `veridical.perception.models.notes` in torch."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional as F

from veridical.perception.models.bert import WIDTH
from veridical.perception.models.tokens import LIKENESSES, SHAPES

_INNER, _DROPOUT, _OFF = 96, 0.25, -1e4


class Side(NamedTuple):
    """Its first axes are questions, notes and tokens. A question's is the same for each note."""

    features: torch.Tensor
    shapes: torch.Tensor
    mask: torch.Tensor


class Comparer(nn.Module):
    """Sets each token beside what it finds in the other text, and sums up."""

    def __init__(self) -> None:
        super().__init__()
        self.shape, self.pull = nn.Linear(SHAPES, _INNER), nn.Linear(LIKENESSES, 1)
        self.compare = nn.Linear(3 * _INNER, _INNER)
        self.found = nn.Linear(LIKENESSES, _INNER)
        self.near, self.gate = nn.Linear(3 * _INNER, _INNER), nn.Linear(_INNER, 1)
        self.pull.weight.data.fill_(2)
        self.found.weight.data *= 3

    def forward(
        self, own: torch.Tensor, other: torch.Tensor, alike: torch.Tensor, masks: list[torch.Tensor]
    ) -> torch.Tensor:
        mask, others = masks[0][..., None], masks[1][..., None, :]
        pulls = own @ other.mT / _INNER**0.5 + self.pull(alike)[..., 0]
        met = (pulls + ~others * _OFF).softmax(-1) @ other
        own = own.expand_as(met)
        x = self.compare(torch.cat([own, met, own * met], -1)) + self.found(alike.amax(-2))
        x = _dropped(x.relu(), self.training) * mask
        wide = F.pad(x, (0, 0, 1, 1))
        x = (x + self.near(torch.cat([wide[..., :-2, :], x, wide[..., 2:, :]], -1)).relu()) * mask
        shares = (self.gate(x) + ~mask * _OFF).softmax(-2)
        return torch.cat([(shares * x).sum(-2), x.max(-2).values], -1)


def _dropped(x: torch.Tensor, is_training: bool) -> torch.Tensor:
    """A text's tokens lose the same features."""
    return x * F.dropout(torch.ones_like(x[..., :1, :]), _DROPOUT, is_training)


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.question, self.note = Comparer(), Comparer()
        self.read = nn.Linear(2 * WIDTH, _INNER)
        self.hidden, self.out = nn.Linear(6 * _INNER, 2 * _INNER), nn.Linear(2 * _INNER, 3)

    def forward(self, question: Side, note: Side, alike: torch.Tensor) -> torch.Tensor:
        asked, noted = (
            (self.read(_dropped(side.features, self.training)) + own.shape(side.shapes)).relu()
            for side, own in ((question, self.question), (note, self.note))
        )
        one = self.question(asked, noted, alike, [question.mask, note.mask])
        other = self.note(noted, asked, alike.transpose(2, 3), [note.mask, question.mask])
        x = torch.cat([one, other, (one - other).abs()], -1)
        return self.out(self.hidden(F.dropout(x, 0.1, self.training)).relu())
