"""Wheels that install the same files, so that each overwrites the other's and pip says nothing."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version

from veridical._cli.diagnosing.routes import Result
from veridical.perception.models.runtime import onnxruntime

# By module: a use of it, and its wheels. Of those that are installed, the first is the one to keep.
_MODULES: dict[str, tuple[Callable[[], object], tuple[str, ...]]] = {
    "onnxruntime": (
        lambda: onnxruntime().InferenceSession,
        (
            *("onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino"),
            *("onnxruntime-qnn", "onnxruntime-rocm", "onnxruntime-training", "onnxruntime"),
        ),
    ),
    "cv2": (
        lambda: import_module("cv2").resize,
        (
            *("opencv-contrib-python-headless", "opencv-contrib-python"),
            *("opencv-python-headless", "opencv-python"),
        ),
    ),
}


def clashes() -> Iterator[Result]:
    """A note for a module with several wheels, and a failure for one that doesn't load."""
    for module, (use, wheels) in _MODULES.items():
        installed, faults = _versions(wheels), []
        if len(installed) > 1:
            named = " and ".join(f"{name} {number}" for name, number in installed.items())
            faults.append(f"{named} are installed over each other")
        is_good = None
        try:
            use()
        except (ImportError, AttributeError, OSError) as error:
            faults.append(f"it doesn't load ({' '.join(str(error).split())[:200]})")
            is_good = False
        if faults:
            yield Result(module, is_good, f"{', and '.join(faults)}. Run: {_cure(installed)}")


def _versions(wheels: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for name in wheels:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def _cure(installed: dict[str, str]) -> str:
    """Removing one wheel takes the other's files with it, so all go and one comes back."""
    if not installed:
        return "pip install . (in the Veridical folder)"
    name, number = next(iter(installed.items()))
    if name.startswith("opencv"):  # The wheels with windows need libGL, which servers lack.
        name = name.removesuffix("-headless") + "-headless"
    return f"pip uninstall -y {' '.join(installed)} && pip install --no-deps {name}=={number}"
