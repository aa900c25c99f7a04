"""A program: DETR and RapidOCR as their own manuals run them.

For each line on its input it looks at the photo in the file that its argument names, and prints
the CPU time that each took.
"""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

from PIL import Image

from veridical._models import fetch, revision_of
from veridical.perception.models.export import DETECTOR
from veridical.perception.models.runtime import onnxruntime
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR


def _serve(photo: Path) -> None:
    with redirect_stdout(sys.stderr):
        onnxruntime()
        import rapidocr
        import torch
        import transformers

        for name in DETECTOR.files:
            fetch(DEFAULT_DETECTOR, name)
        cached = {"revision": revision_of(DEFAULT_DETECTOR), "local_files_only": True}
        processor = transformers.AutoImageProcessor.from_pretrained(DEFAULT_DETECTOR, **cached)
        model = transformers.AutoModelForObjectDetection.from_pretrained(DEFAULT_DETECTOR, **cached)
        reader = rapidocr.RapidOCR()
    for _ in sys.stdin:
        start = time.process_time()
        with Image.open(photo) as image, torch.inference_mode():
            outputs = model(**processor(images=image, return_tensors="pt"))
            processor.post_process_object_detection(outputs, target_sizes=[image.size[::-1]])
        middle = time.process_time()
        reader(photo)
        used = {"stock DETR": middle - start, "stock RapidOCR": time.process_time() - middle}
        print(json.dumps(used), flush=True)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
