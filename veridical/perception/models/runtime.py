"""ONNX Runtime sessions, on the device that the settings name."""

import ctypes
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal
from weakref import WeakSet

import numpy as np

from veridical import _forks
from veridical._errors import ModelError
from veridical._models import cache_dir, reason_of

Device = Literal["auto", "cpu", "cuda"]

_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
# Its default tries every algorithm anew for each size of image.
_CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}
_MOST_THREADS = 8  # Our models are too small to gain from more.

_log = logging.getLogger("veridical")
_sessions: WeakSet[Any] = WeakSet()


class NoGpuError(ModelError):
    """CUDA was asked for, and doesn't start."""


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


def open_session(
    model: Path | bytes, device: Device, threads: int | None = None, *, keeps_memory: bool = False
) -> Any:
    """Asked for CUDA, it gives CUDA or raises: ONNX Runtime alone falls back in silence.

    One that `keeps_memory` is spared the page faults of fresh memory, but needs `release_memory`.
    """
    ort, try_cuda = onnxruntime(), tries_cuda(device)
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads or thread_budget()
    # Spinning threads would take the cores from the next model, or from a local upstream.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Each session would keep the memory that its largest image took, and a plan for each size.
    options.enable_cpu_mem_arena, options.enable_mem_pattern = keeps_memory, False
    providers = [(_CUDA, _CUDA_OPTIONS), _CPU] if try_cuda else [_CPU]
    try:
        with _prints_logged(ort):
            if try_cuda:
                ort.preload_dlls()
            session = ort.InferenceSession(model, options, providers=providers)
    except Exception as error:  # Its errors share no base class.
        name = model if isinstance(model, Path) else "a model"
        raise ModelError(
            f"Can't load {name}: {reason_of(error)}. If another version of ONNX Runtime made it, "
            f"delete {cache_dir()} to have it made again."
        ) from error
    _sessions.add(session)
    session.disable_fallback()  # Or a run that fails on the GPU moves the model to the CPU.
    if not on_cuda(session):
        if device == "cuda":
            raise NoGpuError(
                "device is 'cuda', but ONNX Runtime can't use a CUDA GPU here. "
                f"{_cuda_needs(ort)} Or set device to 'cpu'."
            )
        if try_cuda:
            _log.warning("CUDA didn't start, so perception uses the CPU. %s", _cuda_needs(ort))
    return session


def release_memory(session: Any) -> None:
    """Of a model of images. ONNX Runtime gives memory back only at the end of a run."""
    if on_cuda(session):
        return
    options = onnxruntime().RunOptions()
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    session.run(None, {session.get_inputs()[0].name: np.zeros((1, 3, 32, 32), np.float32)}, options)


def _never_close_sessions() -> None:
    """To close one is to wait for its threads, which a forked child lacks. Even exit would hang."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


_forks.IN_CHILD.append(_never_close_sessions)


def _cuda_needs(ort: Any) -> str:
    if not (cuda := getattr(ort, "cuda_version", "")):
        return "It needs the onnxruntime-gpu package in place of onnxruntime."
    return (
        f"It needs CUDA {cuda.partition('.')[0]}, an NVIDIA driver for that, and cuDNN 9. For the "
        f'libraries, run: pip install "onnxruntime-gpu[cuda,cudnn]=={ort.__version__}".'
    )


@contextmanager
def _prints_logged(ort: Any) -> Iterator[None]:
    """It prints its troubles with CUDA. To redirect stdout would take other threads' output too."""
    modules = vars(ort), vars(sys.modules[ort.InferenceSession.__module__])
    for module in modules:
        module["print"] = lambda text: _log.info("%s", text)
    try:
        yield
    finally:
        for module in modules:
            module.pop("print", None)


def on_cuda(session: Any) -> bool:
    return _CUDA in session.get_providers()


@cache
def _has_cuda_driver() -> bool:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
