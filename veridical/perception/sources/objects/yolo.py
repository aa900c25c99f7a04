"""An Ultralytics model. That library is under the AGPL, so only the `yolo` extra brings it."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
from PIL import Image

from veridical._errors import MissingExtraError, ModelError
from veridical.perception.images.decode import Picture
from veridical.perception.models.runtime import Device
from veridical.perception.sources.objects import base
from veridical.perception.sources.objects.calibration import YOLO_PREFIX, Calibration, Candidate

_FIX = "After 'yolo:', name the file of an Ultralytics detector, such as yolo:yolo11n.pt."


class Yolo:
    def __init__(self, name: str, device: Device) -> None:
        path = Path(name.removeprefix(YOLO_PREFIX)).expanduser()
        if not path.is_file():  # Ultralytics would download a file of that name.
            raise ModelError(f"The detector {name!r} names no file on this machine. {_FIX}")
        ultralytics = _ultralytics()
        self.calibration = Calibration.of(name)
        self._device = base.torch_device(device)
        try:
            self._model = ultralytics.YOLO(str(path.absolute()))
            trial = self._predict(Image.new("RGB", (64, 64)))
        except Exception as error:  # Its errors share no base class.
            cause = str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
            raise ModelError(f"Can't load {path}: {cause}. {_FIX}") from error
        if trial.boxes is None:
            raise ModelError(
                f"{path} gives no upright boxes: its task is {self._model.task}. {_FIX}"
            )
        self._names = {index: base.our_spelling(label) for index, label in trial.names.items()}
        self.labels: Sequence[str] | None = list(self._names.values())

    def detect(
        self, picture: Picture, nouns: Sequence[str] = (), side_px: int = base.SHORT_SIDE_PX
    ) -> list[Candidate]:
        return [
            Candidate(self._names[int(index)], score, picture.to_full(*corners))
            for *corners, score, index in self._predict(picture.pixels).boxes.data.tolist()
        ]

    def _predict(self, image: Image.Image) -> Any:
        return self._model.predict(image, conf=base.FAINTEST, device=self._device, verbose=False)[0]


def _ultralytics() -> Any:
    """The library, kept from sending analytics, installing packages and patching Pillow."""
    if not find_spec("ultralytics"):
        raise MissingExtraError(
            "A YOLO detector needs the 'yolo' extra. It brings Ultralytics, whose licence is "
            "AGPL-3.0, unlike Veridical's. If that suits you, run in the Veridical folder: "
            'pip install ".[models,yolo]"'
        )
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="False")
    os.environ.setdefault("YOLO_VERBOSE", "False")  # It logs to stdout, where our JSON goes.
    open_image, threads = Image.open, cv2.getNumThreads()
    try:
        import torch  # noqa: F401  Loaded after Ultralytics, it would be held to one thread.
        import ultralytics
    except ImportError as error:
        raise ModelError(
            f"Can't import Ultralytics: {error}. Install the 'yolo' extra again."
        ) from error
    finally:
        Image.open = open_image
        cv2.setNumThreads(threads)
    return ultralytics
