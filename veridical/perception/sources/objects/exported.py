"""A DETR-style Transformers detector, exported to ONNX."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from veridical.perception.images.decode import Picture
from veridical.perception.models.export import CARD_FILE, Card, exported
from veridical.perception.models.network import Network
from veridical.perception.models.runtime import Device
from veridical.perception.sources.objects import base
from veridical.perception.sources.objects.calibration import Calibration, Candidate

_LONG_SIDE_PX = 800
_LEAST_SIDE_PX = 64


class Detector:
    def __init__(self, model: str, device: Device, folder: Path | None = None) -> None:
        folder = folder or exported(model)
        self.calibration = Calibration.of(model)
        self._card = Card.model_validate_json((folder / CARD_FILE).read_bytes())
        self._labels = [base.our_spelling(label) for label in self._card.labels]
        self.labels: Sequence[str] | None = self._labels
        self._network = Network(folder, device)

    def detect(
        self, picture: Picture, nouns: Sequence[str] = (), side_px: int = base.SHORT_SIDE_PX
    ) -> list[Candidate]:
        logits, boxes = self._network(self._tensor(picture.pixels, side_px))
        if logits.shape[1] > len(self._labels):
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            scores = (odds / odds.sum(axis=1, keepdims=True))[:, : len(self._labels)]
        else:
            scores = base.sigmoid(logits)
        corners = base.corners_of(boxes, picture.pixels.size)
        return base.candidates(picture, self._labels, scores, corners)

    def _tensor(self, image: Image.Image, side_px: int) -> np.ndarray:
        scale = min(side_px / min(image.size), _LONG_SIDE_PX / max(image.size))
        width, height = (max(_LEAST_SIDE_PX, round(side * scale)) for side in image.size)
        resized = image.resize(self._card.fixed_size or (width, height), Image.Resampling.BILINEAR)
        return self._card.tensor(resized)
