"""A program: DETR and RapidOCR as their own manuals run them.

Its arguments are a file and the models' names. For each line on its input it looks at the picture
in that file, and prints the CPU time that each model took.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

from PIL import Image

from veridical._models import fetch, revision_of
from veridical.perception.models.export import DETECTOR
from veridical.perception.models.runtime import onnxruntime
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR


def _detr() -> Callable[[Path], object]:
    import torch
    import transformers

    for name in DETECTOR.files:
        fetch(DEFAULT_DETECTOR, name)
    cached = {"revision": revision_of(DEFAULT_DETECTOR), "local_files_only": True}
    processor = transformers.AutoImageProcessor.from_pretrained(DEFAULT_DETECTOR, **cached)
    model = transformers.AutoModelForObjectDetection.from_pretrained(DEFAULT_DETECTOR, **cached)

    def detect(photo: Path) -> None:
        with Image.open(photo) as image, torch.inference_mode():
            outputs = model(**processor(images=image, return_tensors="pt"))
            processor.post_process_object_detection(outputs, target_sizes=[image.size[::-1]])

    return detect


def _rapidocr() -> Callable[[Path], object]:
    import rapidocr

    reader: Callable[[Path], object] = rapidocr.RapidOCR()
    return reader


def _serve(picture: str, *names: str) -> None:
    with redirect_stdout(sys.stderr):
        onnxruntime()
        models = {name: {"DETR": _detr, "RapidOCR": _rapidocr}[name]() for name in names}
    for _ in sys.stdin:
        used = {}
        for name, look in models.items():
            start = time.process_time()
            look(Path(picture))
            used[f"stock {name}"] = time.process_time() - start
        print(json.dumps(used), flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
