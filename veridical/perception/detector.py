"""Opens the detector that the settings name."""

from pathlib import Path

from veridical._errors import InputError
from veridical._json import load_object
from veridical._models import fetch, require_models_extra
from veridical.perception.calibration import YOLO_PREFIX, load_calibration
from veridical.perception.detectors.base import AnyDetector
from veridical.perception.detectors.exported import Detector
from veridical.perception.detectors.open_vocabulary import MODEL_TYPES, OpenVocabulary
from veridical.perception.detectors.yolo import Yolo
from veridical.perception.export import folder_of
from veridical.perception.runtime import Device

__all__ = ["Detector", "open_detector"]


def open_detector(name: str, device: Device, calibration: Path | None = None) -> AnyDetector:
    fitted = load_calibration(calibration, name) if calibration else None
    detector = _open(name, device)
    if fitted:
        known = fitted.labels if detector.labels is None else detector.labels
        if strays := [label for label in fitted.labels if label not in known]:
            raise InputError(
                f"{calibration} lists {strays[0]!r}, which {name} never finds. Take it out of "
                "the labels, or make the file again with `veridical calibrate`."
            )
        detector.calibration = fitted
    return detector


def _open(name: str, device: Device) -> AnyDetector:
    if name.startswith(YOLO_PREFIX):
        return Yolo(name, device)
    if not Path(name).is_dir():
        if folder_of(name).is_dir():  # An export needs neither the hub nor the extra.
            return Detector(name, device)
        require_models_extra(f"The first use of the detector {name}")
    config = load_object(fetch(name, "config.json").read_bytes()) or {}
    if config.get("model_type") in MODEL_TYPES:
        return OpenVocabulary(name, device)
    return Detector(name, device)
