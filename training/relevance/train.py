"""Trains the note matcher on the groups beside this file. Run `make relevance`.

A tenth of the groups is held out. It calibrates the chances, and gives the rates that are printed.
"""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

import numpy as np
import torch
from torch.nn import functional as F

from training.relevance.composed import composed, literal
from training.relevance.examples import Example, batches, examples, tensors
from training.relevance.groups import BESIDE, Group, varied, written
from training.relevance.network import Head
from veridical.perception.models import notes
from veridical.perception.models.encoder import Encoder
from veridical.perception.models.tokens import TokenEncoder, Tokens

HEADS, EPOCHS, COMPOSED = 3, 4, 450
RATE, DECAY, WARMING = 2e-3, 0.1, 0.05
_WEIGHTS = torch.tensor([2.0, 3.0, 1.0])
"""By label. Most pairs are beside."""


def trained(wordings: Sequence[Sequence[Example]], seed: int) -> Head:
    torch.manual_seed(seed)
    head, random = Head(), Random(seed)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=DECAY, fused=True)
    steps = [b for at in range(EPOCHS) for b in batches(wordings[~at % len(wordings)], random)]
    for at, batch in enumerate(steps, 1):
        done = at / len(steps)
        optimiser.param_groups[0]["lr"] = RATE * min(done / WARMING, (1 - done) / (1 - WARMING))
        *given, labels = tensors(batch)
        optimiser.zero_grad()
        logits = head(*given).flatten(0, 1)
        F.cross_entropy(logits, labels.flatten(), _WEIGHTS, label_smoothing=0.01).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1, foreach=True)
        optimiser.step()
    return head.eval()


def save(heads: Sequence[Head], **arrays: np.ndarray) -> None:
    for name in heads[0].state_dict():
        arrays[name] = array = np.stack([head.state_dict()[name].numpy() for head in heads])
        if array.ndim == 3:
            step = np.abs(array).max(2, keepdims=True) / 127
            arrays |= {name: np.round(array / step).astype(np.int8), f"{name}.step": step}
    np.savez_compressed(notes.WEIGHTS, **arrays)


def scored(groups: Sequence[Group]) -> tuple[torch.Tensor, torch.Tensor]:
    """Each pair's logits by the saved weights, and its label."""
    match = notes.NoteMatcher(Encoder())
    asked = [(group, question) for group in groups for question in group.questions]
    logits = np.array([match(q.text, note) for group, q in asked for note in group.notes], "f4")
    return torch.from_numpy(logits), torch.tensor([e for _, q in asked for e in q.labels])


def calibration(logits: torch.Tensor, labels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The scale and the shift that suit as many notes that are beside as others."""
    odds = float((labels == BESIDE).sum() / (labels != BESIDE).sum())
    scale, shift = torch.ones(1, requires_grad=True), torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.LBFGS([scale, shift], line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = F.cross_entropy(logits * scale + shift, labels, torch.tensor([odds, odds, 1]))
        total.backward()
        return total

    optimiser.step(loss)
    return scale.detach(), shift.detach()


def report(beside: np.ndarray, is_beside: np.ndarray) -> None:
    print(f"{is_beside.sum()} pairs are beside, and {(~is_beside).sum()} aren't")
    for share in (0.02, 0.05, 0.1):
        least = np.quantile(beside[~is_beside], 1 - share)
        found = (beside[is_beside] > least).mean()
        print(f"  above {least:.3f}: {found:.1%} of the former, and {share:.0%} of the latter")


def main(encode: Callable[[str], Tokens]) -> None:
    groups, held = ([g for g in written() if g.is_held_out == each] for each in (False, True))
    centre = np.mean([encode(n).states.mean(1, "f4") for g in groups for n in g.notes], 0)
    made = [*composed(COMPOSED), *literal(groups)]
    worded = groups + made[::2], [varied(group) for group in groups] + made[1::2]
    wordings = [list(examples(each, encode, centre, Random(at))) for at, each in enumerate(worded)]
    heads = [trained(wordings, seed) for seed in range(HEADS)]
    save(heads, centre=centre, scale=np.ones(1, "f4"), shift=np.zeros(3, "f4"))
    logits, labels = scored(held)
    scale, shift = calibration(logits, labels)
    save(heads, centre=centre, scale=scale.numpy(), shift=shift.numpy())
    report((logits * scale + shift).softmax(1)[:, BESIDE].numpy(), labels.numpy() == BESIDE)


if __name__ == "__main__":
    torch.set_flush_denormal(True)
    main(cache(TokenEncoder(Encoder())))
