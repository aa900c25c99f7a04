"""ONNX Runtime sessions, on the device that the settings name."""

import logging
import os
from functools import cache
from pathlib import Path
from typing import Any, Literal

from veridical._errors import ModelError

Device = Literal["auto", "cpu", "cuda"]

_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
# Its default tries every algorithm anew for each size of image.
_CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}
_MOST_THREADS = 8  # Our models are too small to gain from more.


def onnxruntime() -> Any:
    """The library, with its telemetry off unless the user has chosen otherwise."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.set_default_logger_severity(4)  # We report its errors ourselves.
    return onnxruntime


def thread_budget(processes: int = 1) -> int:
    """For all the models of one of so many processes. They run one at a time."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min((cores or 1) // processes, _MOST_THREADS))


def tries_cuda(device: Device) -> bool:
    return (
        device != "cpu" and _has_cuda_driver() and _CUDA in onnxruntime().get_available_providers()
    )


def open_session(model: Path | bytes, device: Device, threads: int | None = None) -> Any:
    """Asked for CUDA, it gives CUDA or raises: ONNX Runtime alone falls back in silence."""
    ort, try_cuda = onnxruntime(), tries_cuda(device)
    if try_cuda:
        ort.preload_dlls()
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads or thread_budget()
    # Spinning threads would take the cores from the next model, or from a local upstream.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Each session would keep the memory that its largest image took, and a plan for each size.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    providers = [(_CUDA, _CUDA_OPTIONS), _CPU] if try_cuda else [_CPU]
    try:
        session = ort.InferenceSession(model, options, providers=providers)
    except Exception as error:  # Its errors share no base class.
        name = model if isinstance(model, Path) else "a model"
        raise ModelError(f"Can't load {name}: {error}. Delete it, and make it again.") from error
    session.disable_fallback()  # Or a run that fails on the GPU moves the model to the CPU.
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


@cache
def _has_cuda_driver() -> bool:
    import ctypes

    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
