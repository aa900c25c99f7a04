"""Trains the matcher of keys and labels on the phrases beside this file. Run `make labels`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors.numpy import load_file
from torch.nn import functional as F

from training.labels import evaluate, words
from training.labels.concepts import SAME
from training.labels.examples import Text, Writer, fits
from training.labels.network import Network
from veridical._models import fetch
from veridical.perception.models import encoder, labels
from veridical.reasoning.reader import fields

STEPS, KEYS, WARMING = 3000, 384, 0.03
RATE, LETTERS_RATE = 2e-3, 4e-2
_UNRELATED = 0.25
"""The weight of a pair that doesn't fit. A batch has far more of them than a page."""


def loss(network: Network, keys: list[Text], printed: list[Text]) -> torch.Tensor:
    asked, shown = [each.text for each in keys], [each.text for each in printed]
    spelt = fields.spelling(asked, shown)
    wanted = torch.from_numpy(np.where(spelt == 1, SAME, fits(keys, printed)))
    rows = network(asked + shown).split([len(asked), len(shown)])
    scores = fields.logits(*rows, torch.from_numpy(spelt))
    weights = torch.where(wanted > 0, 1, _UNRELATED)
    pairs = F.binary_cross_entropy_with_logits(scores, wanted, weights, reduction="sum")
    heads = torch.tensor([float(each.head) for each in (*keys, *printed)])
    scores = torch.cat([rows[0][:, fields.COPIED], rows[1][:, fields.NAMING]])
    alone = F.binary_cross_entropy_with_logits(scores, 0.01 + 0.98 * heads, heads >= 0)
    return pairs / KEYS / 4 + alone


def train(path: Path, is_whole: bool) -> None:
    torch.manual_seed(0)
    pieces, tensors = (fetch(encoder.MODEL, name) for name in encoder.FILES)
    base = load_file(tensors)
    writer = Writer(words.groups(pieces, base), words.sentences(), is_whole)
    network = Network(base[encoder.WORDS], encoder.Vocabulary(pieces), writer.written())
    dense = [each for each in network.parameters() if each is not network.letters.weight]
    groups = [{"params": dense, "weight_decay": 0.1}, {"params": [network.letters.weight]}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.005, fused=True)
    for at in range(1, STEPS + 1):
        pace = min(at / (WARMING * STEPS), (1 - at / STEPS) / (1 - WARMING))
        for group, rate in zip(optimiser.param_groups, (RATE, LETTERS_RATE), strict=True):
            group["lr"] = rate * pace
        optimiser.zero_grad()
        (total := loss(network, *writer.batch(at, KEYS))).backward()
        optimiser.step()
        if at % 100 == 0:
            print(f"step {at} of {STEPS}: loss {total.item():.3f}", flush=True)
    network.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", action="store_true", help="hold phrases out, and ship nothing")
    torch.set_flush_denormal(True)
    if not parser.parse_args().measure:
        return train(labels.WEIGHTS, is_whole=True)
    with TemporaryDirectory() as folder:
        train(path := Path(folder, labels.WEIGHTS.name), is_whole=False)
        return evaluate.report(fields.Labels(labels.LabelEncoder(encoder.Encoder(), path)))


if __name__ == "__main__":
    main()
