"""OWL-ViT, OWLv2 and Grounding DINO, which run in torch and find the nouns that they are given."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from veridical._models import cannot_load, require_models_extra
from veridical.perception.images.decode import Picture
from veridical.perception.models.runtime import Device
from veridical.perception.sources.objects import base
from veridical.perception.sources.objects.calibration import Calibration, Candidate

MODEL_TYPES = ("owlvit", "owlv2", "grounding-dino", "mm-grounding-dino")

# These keep within OWL's 16 tokens a phrase, and Grounding DINO's 256 a prompt.
_MOST_TOKENS_A_NOUN = 10
_NOUNS_A_PASS = 16
_SAME_BOX_IOU = 0.5


class OpenVocabulary:
    labels: Sequence[str] | None = None

    def __init__(self, model: str, device: Device) -> None:
        require_models_extra(f"The detector {model}")
        self.calibration = Calibration.of(model)
        self._lock = threading.Lock()  # Its tokenizer is no use to two threads at once.
        self._device = base.torch_device(device)
        try:
            try:
                self._load(model, local_files_only=True)
            except Exception:  # The hub is asked only for what isn't cached.
                self._load(model, local_files_only=False)
        except Exception as error:  # Transformers' errors share no base class.
            raise cannot_load(model, error) from error

    def _load(self, model: str, local_files_only: bool) -> None:
        from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

        where = {"local_files_only": local_files_only}
        self._processor = AutoProcessor.from_pretrained(model, **where)
        # With no tokenizer files, Transformers makes a tokenizer that reads every word alike.
        if self._ids("cat") == self._ids("dog"):
            raise ValueError("its tokenizer's files are missing")
        network = AutoModelForZeroShotObjectDetection.from_pretrained(model, **where)
        self._model = network.float().to(self._device).eval()

    def detect(
        self, picture: Picture, nouns: Sequence[str] = (), side_px: int = base.SHORT_SIDE_PX
    ) -> list[Candidate]:
        with self._lock:
            return self._detect(picture, nouns)

    def _detect(self, picture: Picture, nouns: Sequence[str]) -> list[Candidate]:
        import torch
        from torchvision.ops import nms

        kind = self._model.config.model_type
        ask = self._ask_owl if kind.startswith("owl") else self._ask_dino
        side = max(picture.pixels.size)
        frame = (side, side) if kind == "owlv2" else picture.pixels.size  # It pads to a square.
        asked = sorted({noun for noun in nouns if 0 < len(self._ids(noun)) <= _MOST_TOKENS_A_NOUN})
        found = []
        for start in range(0, len(asked), _NOUNS_A_PASS):
            some = asked[start : start + _NOUNS_A_PASS]
            with torch.inference_mode():
                logits, boxes = ask(picture.pixels, some)
            logits, corners = logits.cpu(), base.corners_of(boxes.cpu().numpy(), frame)
            scores = np.zeros(logits.shape)
            for column, own in enumerate(logits.T):
                rows = nms(torch.tensor(corners).float(), own.contiguous(), _SAME_BOX_IOU).numpy()
                scores[rows, column] = base.sigmoid(own.numpy()[rows])
            found += base.candidates(picture, some, scores, corners)
        return found

    def _ask_owl(self, image: Image.Image, nouns: Sequence[str]) -> tuple[Any, Any]:
        phrases = [f"a photo of a {noun}" for noun in nouns]
        text = self._processor.tokenizer(phrases, padding=True, return_tensors="pt")
        output = self._run(image, text["input_ids"], text["attention_mask"])
        return output.logits[0], output.pred_boxes[0]

    def _ask_dino(self, image: Image.Image, nouns: Sequence[str]) -> tuple[Any, Any]:
        """It reads "cat. dog." and scores each token. A noun is as likely as its weakest token."""
        import torch

        ids, spans = [self._processor.tokenizer.cls_token_id], []
        for noun in nouns:
            own = self._ids(noun)
            spans.append(slice(len(ids), len(ids) + len(own)))
            ids += own + self._ids(".")
        prompt = torch.tensor([[*ids, self._processor.tokenizer.sep_token_id]])
        output = self._run(image, prompt, torch.ones_like(prompt))
        logits = [output.logits[0, :, span].amin(dim=1) for span in spans]
        return torch.stack(logits, dim=1), output.pred_boxes[0]

    def _run(self, image: Image.Image, ids: Any, mask: Any) -> Any:
        pixels = self._processor.image_processor(images=image, return_tensors="pt")
        inputs = {**pixels, "input_ids": ids, "attention_mask": mask}
        return self._model(**{name: value.to(self._device) for name, value in inputs.items()})

    def _ids(self, text: str) -> list[int]:
        return list(self._processor.tokenizer(text, add_special_tokens=False)["input_ids"])
