"""A program: the `veridical` command, with a meter on each stage and on each model.

For each line on its input it prints what has been used since the last one. Its first argument is
a folder, where models that are loaded from memory are written so that their graphs can be read.
"""

import json
import os
import pkgutil
import re
import runpy
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from veridical._json import Json
from veridical.perception.models.runtime import on_cuda, onnxruntime

PERCEPTION, OTHER, READING = "perception", "other perception", "reading and Z3"
STAGES = {
    "decode": ("perceiver:decode",),
    "statistics": (
        *(f"sources.quality.statistics:{name}" for name in ("defect", "is_photo", "is_colourful")),
        "sources.quality.flaws:measure",
    ),
    "detector": ("sources.objects.source:_detect",),
    "OCR": ("sources.text.ocr:TextReader.read",),
    "second look": ("sources.objects.source:second_look",),
}
_STAGE_OF_POOL = {"veridical-perception": OTHER, "veridical-ocr": "OCR"}


class _Meters:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._thread = threading.local()
        self._files: dict[int, str] = {}
        self._used, self._runs = Counter[str](), list[Json]()
        self._cpu_s, self._parser_s, self._on_gpu = 0.0, 0.0, False
        self._parser: int | None = None

    def attach(self) -> None:
        for stage, names in STAGES.items():
            for name in names:
                _wrap(f"veridical.perception.{name}", self._staged(stage))
        _wrap("veridical.perception.perceiver:Perceiver.__call__", self._timed(PERCEPTION))
        # Perception runs beside these, so only their own thread's time is theirs.
        for name in ("loop:Review.__init__", "driver:Driver._advance"):
            _wrap(f"veridical.guard.{name}", self._timed(READING, time.thread_time))
        _wrap("veridical.perception.pdf.child:Child._start", self._start_parser)
        onnxruntime()
        _wrap("onnxruntime:InferenceSession.__init__", self._open)
        _wrap("onnxruntime:InferenceSession.run", self._run)

    def read(self) -> Json:
        used, self._used, runs, self._runs = self._used, Counter(), self._runs, []
        since, self._cpu_s = self._cpu_s, time.process_time()
        return {
            "cpu_s": self._cpu_s - since,
            "stages": used,
            "runs": runs,
            "peak_gib": _peak_gib(),
            "parser": self._of_the_parser() if sys.platform == "linux" else None,
            "torch": "torch" in sys.modules,
            "on_gpu": self._on_gpu,
        }

    def _start_parser(self, call: Any, child: Any) -> Any:
        process = call(child)
        self._parser, self._parser_s = process.pid, 0.0
        return process

    def _of_the_parser(self) -> Json:
        """The process that reads PDFs, which has one thread that works."""
        if self._parser is None:
            return {"cpu_s": 0, "peak_gib": 0}
        nanoseconds = Path(f"/proc/{self._parser}/schedstat").read_bytes().split()[0]
        since, self._parser_s = self._parser_s, int(nanoseconds) / 1e9
        return {"cpu_s": self._parser_s - since, "peak_gib": _peak_gib(self._parser)}

    def _timed(self, name: str, clock: Callable[[], float] = time.process_time) -> Any:
        def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
            start = clock()
            try:
                return call(*arguments, **options)
            finally:
                self._used[name] += clock() - start  # type: ignore[assignment]

        return timed

    def _staged(self, stage: str) -> Any:
        """A stage inside another counts as the outer one."""

        def staged(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
            if hasattr(self._thread, "stage"):
                return call(*arguments, **options)
            self._thread.stage = stage
            try:
                return self._timed(stage)(call, *arguments, **options)
            finally:
                del self._thread.stage

        return staged

    def _open(self, call: Any, session: Any, model: Any, *arguments: Any, **options: Any) -> None:
        call(session, model, *arguments, **options)
        if isinstance(model, bytes):
            content, model = model, self._folder / f"{id(session)}.onnx"
            model.write_bytes(content)
        self._files[id(session)] = str(model)
        self._on_gpu |= on_cuda(session)

    def _run(self, call: Any, session: Any, outputs: Any, feed: Json, *arguments: Any) -> Any:
        shapes = {name: array.shape for name, array in feed.items()}
        pool = threading.current_thread().name.partition("_")[0]
        stage = getattr(self._thread, "stage", _STAGE_OF_POOL.get(pool, READING))
        self._runs.append({"stage": stage, "model": self._files[id(session)], "shapes": shapes})
        return call(session, outputs, feed, *arguments)


def _wrap(name: str, around: Callable[..., Any]) -> None:
    owner, attribute = re.split(r"[.:](?=\w+$)", name)
    inner = pkgutil.resolve_name(name)
    outer = wraps(inner)(lambda *arguments, **options: around(inner, *arguments, **options))
    setattr(pkgutil.resolve_name(owner), attribute, outer)


def _peak_gib(process: int | str = "self") -> float | None:
    if sys.platform == "linux":  # Here `getrusage` would count the parent's memory too.
        status = Path(f"/proc/{process}/status").read_text(encoding="utf-8")
        return int(status.partition("VmHWM:")[2].split()[0]) / 2**20
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**30
    return None


def _report(meters: _Meters) -> None:
    while os.read(0, 1):  # Unbuffered: a buffer's lock would hold up the interpreter's exit.
        print(json.dumps(meters.read()), flush=True)
    os.kill(os.getpid(), signal.SIGTERM)  # The process that started it is gone.


if __name__ == "__main__":
    _meters = _Meters(Path(sys.argv.pop(1)))
    _meters.attach()
    threading.Thread(target=_report, args=[_meters], daemon=True).start()
    runpy.run_module("veridical", run_name="__main__")
