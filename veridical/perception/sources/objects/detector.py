"""Opens the detector that the settings name."""

from pathlib import Path

from veridical._errors import InputError
from veridical._json import load_object
from veridical._models import fetch, require_models_extra
from veridical.perception.models.bundle import detector_in, part
from veridical.perception.models.export import folder_of
from veridical.perception.models.runtime import Device
from veridical.perception.sources.objects.base import AnyDetector
from veridical.perception.sources.objects.calibration import YOLO_PREFIX, load_calibration
from veridical.perception.sources.objects.exported import Detector
from veridical.perception.sources.objects.open_vocabulary import MODEL_TYPES, OpenVocabulary
from veridical.perception.sources.objects.yolo import Yolo


def open_detector(
    name: str, device: Device, calibration: Path | None = None, bundle: Path | None = None
) -> AnyDetector:
    fitted = load_calibration(calibration, name) if calibration else None
    detector = _open(name, device, bundle)
    if fitted:
        known = fitted.labels if detector.labels is None else detector.labels
        if strays := [label for label in fitted.labels if label not in known]:
            raise InputError(
                f"{calibration} lists {strays[0]!r}, which {name} never finds. Take it out of "
                "the labels, or make the file again with `veridical calibrate`."
            )
        detector.calibration = fitted
    return detector


def is_exported(name: str) -> bool:
    """Unlike those that run in torch."""
    if name.startswith(YOLO_PREFIX):
        return False
    if not Path(name).is_dir():
        if folder_of(name).is_dir():  # An export needs neither the hub nor the extra.
            return True
        require_models_extra(f"The first use of the detector {name}")
    config = load_object(fetch(name, "config.json").read_bytes()) or {}
    return config.get("model_type") not in MODEL_TYPES


def _open(name: str, device: Device, bundle: Path | None) -> AnyDetector:
    if name.startswith(YOLO_PREFIX):
        return Yolo(name, device)
    if bundle and (held := detector_in(bundle)) == name:
        with part(bundle, "detector") as folder:
            return Detector(name, device, folder)
    if bundle and not Path(name).is_dir():
        raise InputError(
            f"{bundle} holds the detector {held!r}, not {name!r}. Change the 'detector' setting, "
            "or make the folder again with `veridical models`."
        )
    return Detector(name, device) if is_exported(name) else OpenVocabulary(name, device)
