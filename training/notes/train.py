"""Fits `added.npz` in a few minutes, on pictures that it draws."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch
from PIL import Image
from torch.nn import functional as F

from training.notes.canvas import Canvas
from training.notes.notes import write_note
from training.notes.pictures import picture
from veridical.perception.boxes import overlap
from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, Scene
from veridical.perception.sources.layout.regions import text_regions
from veridical.perception.sources.quality.statistics import is_photo
from veridical.reasoning.relevance import added
from veridical.reasoning.relevance.signs import Signs

PICTURES, NETWORKS, UNITS, STEPS = 3500, 4, 24, 1500
DECAY, DROPPED = 3e-4, 0.05

Example = tuple[dict[str, float], bool, float]
"""A region's signs, whether it is a note, and how much it counts."""


def drawn(seed: int) -> tuple[Scene, list[Box]]:
    """A scene, and where its notes are."""
    canvas = picture(random := Random(seed))
    for _ in range(random.choice((0, 1, 1, 1, 1, 1, 2))):
        write_note(canvas)
    if canvas.maybe(0.6):
        canvas.trim()
    image = canvas.image
    if canvas.maybe(0.7 if canvas.is_textured else 0.2):
        image.save(file := io.BytesIO(), "JPEG", quality=random.randint(60, 95))
        image = Image.open(file)
    # A scan or a grainy figure is taken for a photo too.
    is_grainy = is_photo(image) or canvas.maybe(0.06)
    lines = sorted(canvas.lines, key=lambda line: (line.box[1], line.box[0]))
    regions = text_regions(Picture(image, image.size, False), lines, is_grainy)
    scene = Scene(width=image.width, height=image.height, is_photo=is_grainy, regions=regions)
    return scene, canvas.notes


def examples(scenes: Iterable[tuple[Scene, list[Box]]]) -> Iterator[Example]:
    words = Canvas(Random(0), Image.new("RGB", (1, 1)))
    for scene, notes in scenes:
        signs = Signs(scene) if scene.regions else None
        for at, region in enumerate(scene.regions):
            share = max((overlap(region.box, note) for note in notes), default=0)
            is_plain = not (region.cues or any(map(str.isalpha, region.text))) and at % 3
            if signs and share > 0.8:
                yield signs(at), True, 0.25
                yield from ((Signs(reworded(scene, at, words))(at), True, 0.25) for _ in range(3))
            elif signs and not (share > 0.2 or is_plain):
                # A picture with little text has a note far less often than these have.
                yield signs(at), False, 0.5 + 3 / len(scene.regions)


def reworded(scene: Scene, at: int, words: Canvas) -> Scene:
    """Drawing is slow, and how a note looks has nothing to do with what it says."""
    regions, cues = list(scene.regions), scene.regions[at].cues
    marks = len(cues & {"own colour", "pointing", "crisp"}) + bool(cues & {"backed", "framed"})
    names = (
        ("note",) * 4
        + ("remark",) * 4 * scene.is_photo
        + ("bare", "prose", "control") * (marks > 1)
    )
    name = words.random.choice(names)
    text = words.phrase(name) if words.maybe(0.5) else words.say(f"{{{name}}}")
    regions[at] = regions[at].model_copy(update={"text": text})
    return scene.model_copy(update={"regions": tuple(regions)})


def fitted(found: list[Example]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    table = torch.tensor([[*signs.values()] for signs, _, _ in found])
    truth = torch.tensor([is_note for _, is_note, _ in found]).float()
    weights = torch.tensor([weight * (1 + is_note) for _, is_note, weight in found])
    hidden = torch.nn.Linear(table.shape[1], NETWORKS * UNITS)
    out, bias = (
        torch.randn(NETWORKS, UNITS).mul(0.1).requires_grad_(),
        torch.zeros(1, requires_grad=True),
    )
    optimiser = torch.optim.Adam([*hidden.parameters(), out, bias], 0.02)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for rows in torch.multinomial(weights, STEPS * 1024, replacement=True).view(STEPS, -1):
        # Real pictures lack signs that drawn ones always have, so no one sign may decide.
        given = table[rows] * (torch.rand(len(rows), table.shape[1]) > DROPPED)
        logits = (hidden(given).relu().view(-1, NETWORKS, UNITS) * out).sum(dim=2) + bias
        loss = F.binary_cross_entropy_with_logits(logits, truth[rows, None].expand_as(logits))
        optimiser.zero_grad()
        (loss + DECAY * (hidden.weight.square().sum() + out.square().sum()) / NETWORKS).backward()
        optimiser.step()
        schedule.step()
    arrays = {
        "hidden": hidden.weight.T,
        "hidden_bias": hidden.bias,
        "out": out.flatten() / NETWORKS,
        "bias": bias,
    }
    return {"names": np.array([*found[0][0]])} | {
        name: each.detach().numpy() for name, each in arrays.items()
    }


def main() -> None:
    arrays = fitted([*examples(map(drawn, range(PICTURES)))])
    np.savez_compressed(Path(added.__file__).with_name(added.WEIGHTS), **arrays)


if __name__ == "__main__":
    main()
