"""ONNX Runtime sessions, on the device that the settings name."""

import logging
import os
from pathlib import Path
from typing import Any, Literal

from veridical._errors import ModelError

Device = Literal["auto", "cpu", "cuda"]

_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"


def onnxruntime() -> Any:
    """The library, with its telemetry off unless the user has chosen otherwise."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.set_default_logger_severity(4)  # We report its errors ourselves.
    return onnxruntime


def open_session(path: Path, device: Device) -> Any:
    """Asked for CUDA, it gives CUDA or raises: ONNX Runtime alone falls back in silence."""
    ort = onnxruntime()
    try_cuda = device != "cpu" and _CUDA in ort.get_available_providers() and _has_cuda_driver()
    if try_cuda:
        ort.preload_dlls()
    options = ort.SessionOptions()
    # Spinning threads would take the cores from the next model, or from a local upstream.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = ort.InferenceSession(path, options, providers=[_CUDA, _CPU][not try_cuda :])
    except Exception as error:  # Its errors share no base class.
        raise ModelError(f"Can't load {path}: {error}. Delete it, and it is made again.") from error
    if not on_cuda(session):
        if device == "cuda":
            raise ModelError(
                "device is 'cuda', but ONNX Runtime can't use a CUDA GPU here. Check the NVIDIA "
                "driver, cuDNN and the onnxruntime-gpu package, or set device to 'cpu'."
            )
        if try_cuda:
            logging.getLogger("veridical").warning("CUDA didn't start, so perception uses the CPU.")
    return session


def on_cuda(session: Any) -> bool:
    return _CUDA in session.get_providers()


def _has_cuda_driver() -> bool:
    import ctypes

    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
