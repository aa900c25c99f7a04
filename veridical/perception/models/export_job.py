"""The child process of `export`: JOB MODEL FOLDER. If it fails, its last line says why."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import skimage.data
import torch
from PIL import Image, ImageOps
from tokenizers import Tokenizer
from transformers import AutoImageProcessor, AutoModel, AutoModelForObjectDetection

from veridical._models import fetch, reason_of, revision_of
from veridical.perception.models.export import CARD_FILE, Card
from veridical.perception.models.matcher import PHRASES_FILE, SIDE_PX, phrases
from veridical.perception.models.network import MODEL_FILE
from veridical.perception.models.runtime import open_session
from veridical.perception.models.shrink import shrink
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR


class _LogitsAndBoxes(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Any) -> tuple[Any, Any]:
        output = self.model(pixel_values=pixels)
        return output.logits, output.pred_boxes


def _cached(loader: Any, name: str) -> Any:
    return loader.from_pretrained(name, revision=revision_of(name), local_files_only=True)


def detector(name: str, folder: Path) -> None:
    processor = _cached(AutoImageProcessor, name)
    model = _cached(AutoModelForObjectDetection, name)
    size = dict(processor.size)
    labels = model.config.id2label
    card = Card(
        labels=[labels[index].lower() for index in range(len(labels))],
        mean=processor.image_mean if processor.do_normalize else [0, 0, 0],
        std=processor.image_std if processor.do_normalize else [1, 1, 1],
        fixed_size=(size["width"], size["height"]) if size.get("width") else None,
    )
    module = _LogitsAndBoxes(model).eval()
    width, height = card.fixed_size or (640, 480)
    free = dict.fromkeys((0,) if card.fixed_size else (0, 2, 3), torch.export.Dim.DYNAMIC)
    torch.onnx.export(
        module,
        (torch.rand(2, 3, height, width),),
        folder / MODEL_FILE,
        input_names=["pixels"],
        dynamic_shapes={"pixels": free},
        external_data=False,
    )

    # An export can freeze the sample's size into the graph, so compare at another.
    width, height = card.fixed_size or (333, 417)
    probe = torch.rand(1, 3, height, width)
    logits = open_session(folder / MODEL_FILE, "cpu").run(None, {"pixels": probe.numpy()})[0]
    with torch.inference_mode():
        original = module(probe)[0].numpy()
    # Sorted, since a model that ranks its own queries may order near ties either way.
    if not np.allclose(np.sort(logits, axis=1), np.sort(original, axis=1), atol=0.05):
        raise ValueError("the exported model's output differs from the original's")
    if name == DEFAULT_DETECTOR:  # What 8 bits do to any other wasn't measured.
        shrink(folder, map(card.tensor, _samples()))
    (folder / CARD_FILE).write_text(card.model_dump_json(), encoding="utf-8")


def _samples() -> Iterator[Image.Image]:
    for name in ("astronaut", "camera", "cat", "coffee", "rocket", "grass"):
        image = Image.fromarray(getattr(skimage.data, name)()).convert("RGB")
        yield ImageOps.fit(image, (480, 384))


class _UnitVector(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Any) -> Any:
        return torch.nn.functional.normalize(self.model(pixels).pooler_output)


def matcher(name: str, folder: Path) -> None:
    """The text half is run here on the phrases, and then is never needed again."""
    model = _cached(AutoModel, name).eval()
    tokenizer = Tokenizer.from_file(str(fetch(name, "tokenizer.json")))
    length = model.config.text_config.max_position_embeddings
    tokenizer.enable_padding(pad_id=tokenizer.token_to_id("</s>"), length=length)
    ids = torch.tensor([tokenizer.encode(phrase).ids for *_, phrase in phrases()])
    with torch.inference_mode():
        vectors = torch.cat([*map(_UnitVector(model.text_model), ids.split(32))])
        vectors = (vectors * model.logit_scale.exp()).numpy()
    topics, names, _ = zip(*phrases(), strict=True)
    np.savez(folder / PHRASES_FILE, topics=topics, names=names, vectors=vectors)
    torch.onnx.export(
        _UnitVector(model.vision_model).eval(),
        (torch.rand(2, 3, SIDE_PX, SIDE_PX),),
        folder / MODEL_FILE,
        input_names=["pixels"],
        dynamic_shapes={"pixels": {0: torch.export.Dim.DYNAMIC}},
        external_data=False,
    )
    shrink(folder)


if __name__ == "__main__":
    try:
        {"detector": detector, "matcher": matcher}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
    except Exception as error:
        print("\n" + reason_of(error))
        sys.exit(1)
