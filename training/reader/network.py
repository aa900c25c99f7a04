"""`veridical.perception.models.encoder` in torch, with its losses."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from training.reader.examples import Example
from veridical.perception.models import bert, encoder
from veridical.reasoning.reader.labels import COLUMNS, Mode

_LEVELS, _DROPOUT = 15, 0.1
_OFF = -1e4


class Network(nn.Module):
    def __init__(self, base: encoder.Weights) -> None:
        super().__init__()
        self._base, self.weights = base, {}
        for name, array in base.items():
            layer = int(name.split(".")[2]) if name.startswith("encoder.") else -1
            if name != encoder.WORDS and array.dtype == np.float32 and layer < encoder.LAYERS:
                self.weights[name] = nn.Parameter(torch.tensor(array), layer >= encoder.FROZEN)
        self.trunk = nn.ParameterList(self.weights.values())
        width = max(each.stop for each in COLUMNS.values())
        self.heads = nn.Linear(base[encoder.WORDS].shape[1], width)
        self.echoes = nn.Embedding(5, self.heads.in_features, padding_idx=0)
        self.echoes.weight.data *= 0.1

    def forward(self, batch: Sequence[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        length, device = max(len(each.ids) for each in batch), self.heads.weight.device
        ids = np.array([each.ids + [1] * (length - len(each.ids)) for each in batch])
        mask, w = torch.tensor(ids != 1, device=device), self.weights
        x = torch.tensor(self._base[encoder.WORDS][ids], device=device)
        x = x + w["embeddings.position_embeddings.weight"][:length]
        x = self._norm(x + w["embeddings.token_type_embeddings.weight"][0], "embeddings")
        x, gaps = self._dropped(x), ~mask[:, None, None] * _OFF
        echoed = [encoder.echoes(each.ids) + [0] * (length - len(each.ids)) for each in batch]
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            for number in range(encoder.LAYERS):
                if number == encoder.FROZEN:
                    x = x + self.echoes(torch.tensor(echoed, device=device))
                x = self._layer(x, gaps, f"encoder.layer.{number}")
        return self.heads(self._dropped(x.float())), mask

    def _layer(self, x: torch.Tensor, gaps: torch.Tensor, layer: str) -> torch.Tensor:
        """Attention is written out, since torch's own is slow in 16 bits on a CPU."""
        query, key, value = (
            self._linear(x, f"{layer}.attention.self.{part}")
            .unflatten(2, (bert.HEADS, -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        shares = (query @ key.transpose(2, 3) / query.shape[3] ** 0.5 + gaps).softmax(3)
        mixed = (shares @ value).transpose(1, 2).flatten(2)
        mixed = self._linear(mixed, f"{layer}.attention.output.dense")
        x = self._norm(x + self._dropped(mixed), f"{layer}.attention.output")
        wide = F.gelu(self._linear(x, f"{layer}.intermediate.dense"))
        narrow = self._linear(wide, f"{layer}.output.dense")
        return self._norm(x + self._dropped(narrow), f"{layer}.output")

    def _dropped(self, x: torch.Tensor) -> torch.Tensor:
        return F.dropout(x, _DROPOUT, self.training)

    def _linear(self, x: torch.Tensor, name: str) -> torch.Tensor:
        return F.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, x: torch.Tensor, name: str) -> torch.Tensor:
        scale, bias = (self.weights[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return F.layer_norm(x, scale.shape, scale, bias, 1e-12)

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        """Summed over the batch."""
        scores, mask = (each.cpu() for each in self(batch))
        spoken = torch.tensor([-100 if e.language is None else e.language for e in batch])
        languages = _pooled(scores[..., COLUMNS["", "languages"]], mask)
        total = 0.3 * F.cross_entropy(languages, spoken, reduction="sum")
        for mode in dict.fromkeys(each.mode for each in batch):
            rows = [at for at, each in enumerate(batch) if each.mode is mode]
            total = total + _loss(mode, [batch[at] for at in rows], scores[rows], mask[rows])
        return total

    def load(self, path: Path) -> None:
        own = dict(np.load(path))
        for name, weight in self.weights.items():
            weight.data.copy_(torch.tensor(encoder.tuned(name, self._base.__getitem__, own)))
        self.heads.load_state_dict({n: torch.tensor(own[f"heads.{n}"]) for n in ("weight", "bias")})
        self.echoes.load_state_dict({"weight": torch.tensor(own["echoes"])})

    def save(self, path: Path, split: frozenset[int]) -> None:
        arrays = {f"heads.{n}": p.detach().cpu().numpy() for n, p in self.heads.named_parameters()}
        arrays["echoes"] = self.echoes.weight.detach().cpu().numpy()
        for name, weight in self.weights.items():
            array = weight.detach().cpu().numpy()
            if weight.requires_grad and array.ndim == 2:
                change = array - self._base[name]
                step = np.abs(change).max(1, keepdims=True) / _LEVELS + 1e-12
                arrays |= {name: np.round(change / step).astype(np.int8), f"{name}.step": step}
            elif weight.requires_grad:
                arrays[name] = array
        np.savez_compressed(path, split=np.array(sorted(split), np.int32), **arrays)


def _has_bfloat16(device: torch.device) -> bool:
    """It more than halves the time, where the processor needn't emulate it."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


def _pooled(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    greatest, least, mean = scores.unflatten(2, (3, scores.shape[2] // 3)).unbind(2)
    gaps = ~mask[..., None]
    ends = greatest.masked_fill(gaps, _OFF).amax(1) + least.masked_fill(gaps, -_OFF).amin(1)
    return ends + mean.masked_fill(gaps, 0).sum(1) / mask.sum(1, keepdim=True)


def _any_of(logits: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    return (logits.logsumexp(-1) - logits.masked_fill(~right, _OFF).logsumexp(-1)).sum()


def _loss(
    mode: Mode, batch: Sequence[Example], scores: torch.Tensor, mask: torch.Tensor
) -> torch.Tensor:
    classes, flags, roles, links = (
        scores[..., COLUMNS[mode.name, head]] for head in ("classes", "flags", "roles", "links")
    )
    right = torch.tensor([[name in each.classes for name in mode.classes] for each in batch])
    total = _any_of(_pooled(classes, mask), right)
    if not mode.roles:
        return total
    held = torch.tensor([[float(e.flags.get(name, -1)) for name in mode.flags] for e in batch])
    total += F.binary_cross_entropy_with_logits(
        _pooled(flags, mask)[held >= 0], held[held >= 0], reduction="sum"
    )
    length = scores.shape[1]
    marked = torch.tensor([((each.roles or []) + [-100] * length)[:length] for each in batch])
    total += 0.7 * F.cross_entropy(roles.flatten(0, 1), marked.flatten(), reduction="sum")
    tied = torch.zeros(len(batch), length, length, dtype=torch.bool)
    for row, each in enumerate(batch):
        for at, owner in each.links.items():
            tied[row, at, owner] = True
    asking, offering = links.chunk(2, 2)
    pulls = (asking @ offering.transpose(1, 2)).masked_fill(~mask[:, None], _OFF)
    return total + 0.4 * _any_of(pulls[tied.any(2)], tied[tied.any(2)])
