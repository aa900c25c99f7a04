"""Trains the reader on the text beside this file. Run it with `make reader`.

One line in twenty is held out, for the error rates that it prints. It saves its state each minute,
and goes on from there if it is run again with the same text.
"""

import argparse
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import load_file
from torch.nn import functional as F

from training.reader import marks
from training.reader.composed import composed
from training.reader.examples import Example, example, placed, sides, straddlers
from training.reader.logistic import fit
from training.reader.marks import Line
from training.reader.network import Network
from training.reader.variants import Variants
from veridical._models import cache_dir, fetch
from veridical.perception.models import encoder
from veridical.reasoning.reader import screen, vocabulary

TEXT = Path(__file__).parent / "text"
WEIGHTS = Path(encoder.__file__).with_name(encoder.OWN_WEIGHTS)
BATCH_TOKENS, HEADS_PACE, WARMING = 640, 8, 0.04
_WITH_A_GOAL = ("exists", "yesno", "count", "colour", "side", "value", "which")


@dataclass(frozen=True)
class Stage:
    epochs: int
    rate: float
    anchor: float
    """Weights decay towards the pretrained ones, which keeps what those know of unseen wordings."""
    shares: dict[str, float]
    """Of the lines with no marks, which are soon learnt by heart, each epoch takes so many."""


FIRST = Stage(6, 2.5e-4, 1, {"N": 0.3, "S": 0.3, "P": 0.6})
FINISH = Stage(2, 1e-4, 0, {"N": 0.1, "S": 0.3, "P": 0.15})
"""It goes on from the saved weights, and makes the marks sure."""


def is_held_out(line: Line) -> bool:
    """The exchanges of one request stay together."""
    return zlib.crc32(line.text.split(" || ")[0].encode()) % 20 == 0


def all_lines() -> list[Line]:
    lines = (line for path in sorted(TEXT.glob("*/*.txt")) for line in marks.read(path))
    return list(dict.fromkeys(side for line in lines for side in sides(line)))


def batches(examples: Sequence[Example], random: Random) -> list[list[Example]]:
    """Of about one length each, so that little is padding."""
    found: list[list[Example]] = [[]]
    for each in sorted(examples, key=lambda e: len(e.ids) + random.random()):
        if len(each.ids) * (len(found[-1]) + 1) > BATCH_TOKENS:
            found.append([])
        found[-1].append(each)
    random.shuffle(found)
    return found


def train_network(lines: Sequence[Line], stage: Stage) -> None:
    seed = int(stage is FINISH)
    pieces, tensors = (fetch(encoder.MODEL, name) for name in encoder.FILES)
    tokens, random = encoder.Vocabulary(pieces), Random(seed)
    tokens.split, vary = straddlers(lines, tokens), Variants(lines, seed)
    steps = []
    for _ in range(stage.epochs):
        chosen = [e for e in lines if random.random() < stage.shares.get(e.kind, 1)]
        chosen += composed(lines, random) if stage is FIRST else ()
        steps += batches([example(vary(each), tokens, random) for each in chosen], random)
    torch.manual_seed(0)
    network = Network(load_file(tensors)).to("cuda" if torch.cuda.is_available() else "cpu")
    trunk = [weight for weight in network.trunk if weight.requires_grad]
    pretrained = [weight.detach().clone() for weight in trunk]
    if stage is FINISH:
        network.load(WEIGHTS)
    groups = [{"params": trunk}, {"params": [*network.heads.parameters(), network.echoes.weight]}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0, betas=(0.9, 0.98), fused=True)
    state = cache_dir() / f"reader-{zlib.crc32(str([e.ids for b in steps for e in b]).encode())}.pt"
    done, saved, losses = 0, time.monotonic(), []
    if state.exists():
        done, weights, moments = torch.load(state)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for at, batch in list(enumerate(steps, 1))[done:]:
        pace = min(at / (WARMING * len(steps)), (1 - at / len(steps)) / (1 - WARMING))
        for group, rate in zip(
            optimiser.param_groups, (stage.rate, HEADS_PACE * stage.rate), strict=True
        ):
            group["lr"] = rate * pace
        optimiser.zero_grad()
        (loss := network.loss(batch) / 32).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5, foreach=True)
        optimiser.step()
        with torch.no_grad():
            torch._foreach_lerp_(trunk, pretrained, stage.anchor * stage.rate * pace)
        losses.append(loss.item())
        if time.monotonic() - saved > 60:
            state.parent.mkdir(parents=True, exist_ok=True)
            torch.save((at, network.state_dict(), optimiser.state_dict()), f"{state}.new")
            Path(f"{state}.new").replace(state)
            print(f"step {at} of {len(steps)}: loss {np.mean(losses):.3f}", flush=True)
            saved, losses = time.monotonic(), []
    network.save(WEIGHTS, tokens.split)
    state.unlink(missing_ok=True)


def train_screen(lines: Sequence[Line]) -> None:
    asked = [([e.text], e.labels[0] not in ("none", "free")) for e in lines if e.kind in "QN"]
    both = [(e.text.split(" || ", 1), e.labels[1] == "mirage") for e in lines if e.kind == "P"]
    said = [(texts[1:], is_mirage) for texts, is_mirage in both]
    said += [([each.text], each.labels[0] == "sees") for each in lines if each.kind in "AS"]
    path = Path(screen.__file__).with_name(screen.WEIGHTS)
    np.savez_compressed(path, needs=_fit(asked), sees=_fit(said), mirage=_fit(both))


def list_idle_words(lines: Sequence[Line]) -> None:
    found = {"Q": set[str](), "A": set[str]()}
    for line in lines:
        spans = [(start, end) for piece, start, end in placed(line) if piece.role != "pic"]
        is_asked = line.kind == "Q" and line.labels[0] in _WITH_A_GOAL and spans
        if line.language != "other" and (is_asked or (line.kind == "A" and "plain" in line.labels)):
            found[line.kind] |= {
                w for w in vocabulary.beside(line.text, spans, line.kind == "Q") if w.isalpha()
            }
    text = "".join(f"{kind} {' '.join(sorted(said))}\n" for kind, said in found.items())
    Path(vocabulary.__file__).with_name(vocabulary.FILE).write_text(text, encoding="utf-8")


def _fit(texts: Sequence[tuple[list[str], bool]]) -> np.ndarray:
    ids = [torch.tensor(screen.buckets(*each)) for each, _ in texts]
    flat, offsets = torch.cat(ids), torch.tensor([0, *map(len, ids[:-1])]).cumsum(0)

    def logits(weights: torch.Tensor) -> torch.Tensor:
        return F.embedding_bag(flat, weights[:, None], offsets, mode="sum")[:, 0]

    return fit(logits, screen.BUCKETS, [label for _, label in texts], 0.5).astype(np.float16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--finish", action="store_true", help="go on from the saved weights")
    stage = FINISH if parser.parse_args().finish else FIRST
    lines = [line for line in all_lines() if not is_held_out(line)]
    list_idle_words(all_lines())
    train_screen(lines)
    train_network(lines, stage)


if __name__ == "__main__":
    main()
