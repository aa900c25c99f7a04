"""Trains the matcher of keys and labels on the phrases beside this file. Run `make labels`.

The first stage holds phrases out, for the error rates that it prints. The others learn them too.
"""

from dataclasses import dataclass

import numpy as np
import torch
from safetensors.numpy import load_file
from torch.nn import functional as F

from training.labels import evaluate, words
from training.labels.concepts import SAME, written
from training.labels.examples import Text, Writer, fits, share_a_word
from training.labels.network import Network
from veridical._models import fetch
from veridical.guard.reading import reader_in
from veridical.perception.models import encoder, labels
from veridical.reasoning.reader import fields

KEYS, WARMING = 384, 60
RATE, LETTERS_RATE = 2e-3, 4e-2
_UNRELATED = 0.25
"""The weight of a pair that has nothing in common. A batch has more of them than a page."""


@dataclass(frozen=True)
class Stage:
    steps: range
    top: float
    """The rates rise to so many times theirs, and fall to nothing."""
    families: int = 0
    """Of siblings, such as debit and credit, that each batch gets besides."""
    wariness: float = 0
    """The further weight of a pair that seems to fit and doesn't."""


FIRST, WHOLE = Stage(range(1900), 1), Stage(range(1900, 3200), 0.6)
SIBLINGS = Stage(range(3200, 3440), 0.4, families=10, wariness=3)


def loss(network: Network, keys: list[Text], printed: list[Text], wariness: float) -> torch.Tensor:
    asked, shown = [each.text for each in keys], [each.text for each in printed]
    spelt = fields.spelling(asked, shown)
    wanted = torch.from_numpy(np.where(spelt == 1, SAME, fits(keys, printed)))
    rows = network(asked + shown).split([len(asked), len(shown)])
    scores = fields.logits(*rows, torch.from_numpy(spelt))
    weights = torch.where(
        (wanted > 0) | torch.from_numpy(share_a_word(asked, shown)), 1, _UNRELATED
    )
    weights += wariness * (wanted == 0) * scores.detach().sigmoid()
    pairs = F.binary_cross_entropy_with_logits(scores, wanted, weights, reduction="sum")
    heads = torch.tensor([float(each.head) for each in (*keys, *printed)])
    scores = torch.cat([rows[0][:, fields.COPIED], rows[1][:, fields.NAMING]])
    alone = F.binary_cross_entropy_with_logits(scores, 0.01 + 0.98 * heads, heads >= 0)
    return pairs / KEYS / 4 + alone


def train(network: Network, writer: Writer, stage: Stage) -> None:
    dense = [each for each in network.parameters() if each is not network.letters.weight]
    groups = [{"params": dense, "weight_decay": 0.1}, {"params": [network.letters.weight]}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.005, fused=True)
    for at, step in enumerate(stage.steps, 1):
        pace = stage.top * min(1, at / WARMING, (1 - at / len(stage.steps)) / 0.7)
        for group, rate in zip(optimiser.param_groups, (RATE, LETTERS_RATE), strict=True):
            group["lr"] = rate * pace
        optimiser.zero_grad()
        batch = writer.batch(step, KEYS, stage.families)
        (total := loss(network, *batch, stage.wariness)).backward()
        optimiser.step()
        if step % 100 == 0:
            print(f"step {step}: loss {total.item():.3f}", flush=True)


def main() -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    pieces, tensors = (fetch(encoder.MODEL, name) for name in encoder.FILES)
    groups, said = words.groups(pieces), words.sentences()
    table = load_file(tensors)[encoder.WORDS]
    network = Network(table, encoder.Vocabulary(pieces), written(is_whole=True))
    train(network, Writer(groups, said, is_whole=False), FIRST)
    network.save(labels.WEIGHTS, written(is_whole=False))
    evaluate.report(reader_in(None).labels)
    for stage in (WHOLE, SIBLINGS):
        train(network, Writer(groups, said, is_whole=True), stage)
    network.save(labels.WEIGHTS, written(is_whole=True))


if __name__ == "__main__":
    main()
