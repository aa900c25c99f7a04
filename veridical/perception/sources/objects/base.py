"""What every kind of detector offers, and the parts that they share."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from veridical._errors import ModelError
from veridical.perception.images.decode import Picture
from veridical.perception.models.runtime import Device
from veridical.perception.sources.objects.calibration import Calibration, Candidate

# The thresholds in calibration.toml hold for this size.
SHORT_SIDE_PX = 480
FAINTEST = 0.001
_MOST_OF_A_LABEL = 100

# Pascal VOC's and Darknet's names, which RT-DETR and many YOLO files keep, and a few others.
_SPELLINGS = {
    "aeroplane": "airplane",
    "cellphone": "cell phone",
    "diningtable": "dining table",
    "doughnut": "donut",
    "hair dryer": "hair drier",
    "hotdog": "hot dog",
    "mobile phone": "cell phone",
    "motorbike": "motorcycle",
    "pottedplant": "potted plant",
    "remote control": "remote",
    "sofa": "couch",
    "television": "tv",
    "tvmonitor": "tv",
}


class AnyDetector(Protocol):
    calibration: Calibration
    labels: Sequence[str] | None
    """All that it can find. None when it finds what it is asked for."""

    def detect(
        self, picture: Picture, nouns: Sequence[str] = (), side_px: int = ...
    ) -> list[Candidate]:
        """Every label that each box might have, down to the faintest that matters.

        A kind ignores `nouns` if it has fixed labels, and `side_px` if it has a fixed size.
        """


def our_spelling(label: str) -> str:
    plain = " ".join(label.lower().replace("_", " ").split())
    return _SPELLINGS.get(plain, plain)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def corners_of(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """From centres and sizes as shares of `size`, to corners in pixels."""
    centres, sizes = boxes[:, :2], boxes[:, 2:]
    return np.asarray(np.hstack([centres - sizes / 2, centres + sizes / 2]) * (size * 2))


def candidates(
    picture: Picture, labels: Sequence[str], scores: np.ndarray, corners: np.ndarray
) -> list[Candidate]:
    """`scores` has a row for each box, and a column for each label."""
    ranks = (-scores).argsort(axis=0).argsort(axis=0)
    kept = (scores >= FAINTEST) & (ranks < _MOST_OF_A_LABEL)
    boxes = {row: picture.to_full(*corners[row]) for row in np.flatnonzero(kept.any(axis=1))}
    return [
        Candidate(labels[column], float(scores[row, column]), boxes[row])
        for row, column in np.argwhere(kept)
    ]


def torch_device(device: Device) -> Any:
    import torch

    has_cuda = device != "cpu" and torch.cuda.is_available()
    if device == "cuda" and not has_cuda:
        raise ModelError(
            "device is 'cuda', but torch can't use a CUDA GPU here. Check the NVIDIA driver and "
            "the torch build, or set device to 'cpu'."
        )
    return torch.device("cuda:0" if has_cuda else "cpu")
