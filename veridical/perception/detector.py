"""Finds objects with a Transformers detector that was exported to ONNX."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from veridical.perception.calibration import Calibration, Candidate
from veridical.perception.decode import Picture
from veridical.perception.export import CARD_FILE, MODEL_FILE, Card, exported
from veridical.perception.runtime import Device, open_session

# The thresholds in calibration.toml hold for this size.
_SHORT_SIDE_PX = 480
_LONG_SIDE_PX = 800
_LEAST_SIDE_PX = 64
_FAINTEST = 0.001


class Detector:
    def __init__(self, model: str, device: Device) -> None:
        folder = exported(model)
        self.calibration = Calibration.of(model)
        self._card = Card.model_validate_json((folder / CARD_FILE).read_bytes())
        self._session = open_session(folder / MODEL_FILE, device)

    def detect(
        self, picture: Picture, nouns: Sequence[str] = (), side_px: int = _SHORT_SIDE_PX
    ) -> list[Candidate]:
        """Every label that each box might have, down to the faintest that matters."""
        pixels = {"pixels": self._tensor(picture.pixels, side_px)}
        logits, boxes = (output[0] for output in self._session.run(None, pixels))
        labels = self._card.labels
        if logits.shape[1] > len(labels):
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            scores = (odds / odds.sum(axis=1, keepdims=True))[:, : len(labels)]
        else:
            scores = 0.5 + 0.5 * np.tanh(logits / 2)
        centres, sizes = boxes[:, :2], boxes[:, 2:]
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2]) * (picture.pixels.size * 2)
        return [
            Candidate(labels[label], float(scores[box, label]), picture.to_full(*corners[box]))
            for box, label in np.argwhere(scores >= _FAINTEST)
        ]

    def _tensor(self, image: Image.Image, side_px: int) -> np.ndarray:
        scale = min(side_px / min(image.size), _LONG_SIDE_PX / max(image.size))
        width, height = (max(_LEAST_SIDE_PX, round(side * scale)) for side in image.size)
        resized = image.resize(self._card.fixed_size or (width, height), Image.Resampling.BILINEAR)
        values = (np.asarray(resized) / 255 - self._card.mean) / self._card.std
        return np.asarray(values.transpose(2, 0, 1)[None], dtype=np.float32)
