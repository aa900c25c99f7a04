"""The suite's tables, from its raw timings."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from veridical.benchmarks.log import Sample
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Figure, Table, Unit
from veridical.benchmarks.speed.arithmetic import FLOAT32, INT8
from veridical.benchmarks.speed.documents import LONG, MIDDLING, SHORT
from veridical.benchmarks.speed.parts import CLIENTS, IN_FLIGHT
from veridical.benchmarks.speed.watched import OTHER, PERCEPTION, READING, STAGES

_IMAGES = {
    "photo": "640x480 photo",
    "large photo": "12-megapixel photo",
    "receipt": "dense receipt",
}
_DOCUMENTS = {
    "short PDF": f"{SHORT}-page PDF",
    "middling PDF": f"{MIDDLING}-page PDF",
    "long PDF": f"{LONG}-page PDF",
    "dense scan": "dense A4 scan",
}
_Parts = Mapping[str, Sequence[Sample]]
_Summary = Callable[[Sequence[float]], Any]


def tables(samples: Sequence[Sample]) -> list[Table]:
    parts = defaultdict[str, list[Sample]](list)
    for sample in samples:
        parts[sample.part].append(sample)
    stages = (_stages(parts, part) for part in _IMAGES if parts[part])
    return [_bars(parts), _images(parts), _chats(parts), _documents(parts), _others(parts), *stages]


def _bars(parts: _Parts) -> Table:
    photo, large, receipt = (_slowdowns(parts[part]) for part in _IMAGES)
    chats, loads, stock = parts["chat"], parts["load"], parts["stock"]
    rival = "LiteLLM's" if _of(loads, "LiteLLM") or not loads else "LiteLLM's (not installed)"
    stock_s = [each.values["stock DETR"] + each.values["stock RapidOCR"] for each in stock]
    baseline = "stock DETR and RapidOCR's" + (" (not run)" if not stock else "")

    def added(summary: _Summary) -> Figure:
        return _over(*(_figure(_added(chats, arm), summary) for arm in ("ours", "LiteLLM")))

    rates = _over(*(_figure(_of(loads, arm)) for arm in ("ours", "LiteLLM")))
    memory, commands = parts["memory"], parts["command"]
    rows = {
        "guarded / direct time, new photo, median": _beside(_figure(photo), 1.03),
        "guarded / direct time, new photo, p95": _beside(_figure(photo, _p95), 1.10),
        "guarded / direct time, 12-megapixel photo, median": _beside(_figure(large), 1.25),
        "guarded / direct time, dense receipt, median": _beside(_figure(receipt), 1.25),
        f"time added to a chat / {rival}, median": _beside(added(np.median), 0.5),
        f"time added to a chat / {rival}, mean": _beside(added(np.mean), 0.5),
        f"chats a second / {rival}": _beside(rates, 2, "at least"),
        "CPU time for 100 tool results / the same bytes as chat, median": _beside(
            _over(*(_figure(_of(parts["tool results"], arm)) for arm in ("tools", "chat"))), 3
        ),
        f"CPU time for a photo / {baseline}": _beside(
            stats.ratio(_of(stock, "ours"), stock_s), 0.2
        ),
        "model runs for an image seen before, most": _beside(
            _figure(_of(parts["seen"], "again"), max, "whole"), 0
        ),
        "peak resident memory, GiB": _beside(_figure(_of(memory, "peak_gib")), 1.5),
        "torch imported": _beside(_figure(_of(memory, "torch"), max, "yes or no"), 0, "yes or no"),
        "veridical --help, seconds, median": _beside(_figure(_of(commands, "help")), 0.3),
        "veridical check, seconds, median": _beside(_figure(_of(commands, "check")), 4),
    } | _bars_of_documents(parts)
    note = "Guarded / direct time, and the cost of documents, count only the answers that passed."
    return Table(title="Beside the bars", note=note, rows=rows)


def _bars_of_documents(parts: _Parts) -> dict[str, dict[str, Figure]]:
    """Only a pass counts: a check that ran out of time did less work, and a re-query more."""
    short, middling, long, dense = (
        [each for each in parts[part] if each.verdict == "pass" and "cpu" in each.values]
        for part in _DOCUMENTS
    )

    def cpu_over(samples: Sequence[Sample], rival: str) -> Figure:
        return stats.ratio(_of(samples, "cpu"), _of(samples, rival))

    growth = _over(*(_figure(_of(each, "cpu"), np.mean) for each in (long, middling)))
    late = [not each for part in _DOCUMENTS for each in _of(parts[part], "in time")]
    return {
        **{
            f"CPU time for a {SHORT}-page PDF / {rival}'s": _beside(cpu_over(short, rival), 0.05)
            for rival in ("our OCR", "stock RapidOCR")
        },
        f"CPU time for a {LONG}-page PDF / a {MIDDLING}-page one's": _beside(growth, 12),
        f"peak resident memory after a {LONG}-page PDF, GiB": _beside(
            _figure(_of(long, "peak_gib"), max), 2
        ),
        "CPU time for a dense A4 scan / stock RapidOCR's": _beside(
            cpu_over(dense, "stock RapidOCR"), 0.333
        ),
        "PDFs and scans that ran out of time": _beside(_figure(late, sum, "whole"), 0),
    }


def _documents(parts: _Parts) -> Table:
    times = {
        "time": "seconds",
        "CPU": "cpu",
        "of it the PDF parser": "parser",
        "of it OCR": "OCR",
        f"of it {READING}": READING,
        "our OCR on its pages": "our OCR",
        "stock RapidOCR": "stock RapidOCR",
    }
    rows = {
        name: {k: _figure(_of(samples, v), np.mean, "milliseconds") for k, v in times.items()}
        | {"claims": _figure(_of(samples, "claims"), np.mean, "whole")}
        | {"passed": stats.share(sample.verdict == "pass" for sample in samples)}
        for part, name in _DOCUMENTS.items()
        for samples in [parts[part]]
    }
    note = "Means. The mock answers at once. CPU time and memory include the parser's process."
    return Table(title="Documents", note=note, rows=rows)


def _images(parts: _Parts) -> Table:
    rows = {
        name: {
            "direct, median": _figure(_of(samples, "direct"), unit="milliseconds"),
            "added, median": _figure(_added(samples, "guarded"), unit="milliseconds"),
            "added, most": _figure(_added(samples, "guarded"), max, "milliseconds"),
            "CPU, mean": _figure(_of(samples, "cpu"), np.mean, "milliseconds"),
            "MB, mean": _figure([size / 1e6 for size in _of(samples, "bytes")], np.mean),
            "passed": stats.share(sample.verdict == "pass" for sample in samples),
        }
        for part, name in _IMAGES.items()
        for samples in [parts[part]]
    }
    return Table(title="Requests with a new image", note="Whatever the verdict.", rows=rows)


def _chats(parts: _Parts) -> Table:
    chats = parts["chat"]
    summaries: dict[str, _Summary] = {"median": np.median, "mean": np.mean, "p95": _p95}
    rows = {
        arm: {
            f"added, {name}": _figure(_added(chats, arm), summary, "milliseconds")
            for name, summary in summaries.items()
        }
        | {"a second": _figure(_of(parts["load"], arm), unit="whole")}
        for arm in ("direct", "ours", "LiteLLM")
    }
    note = (
        "The mock answers at once. Added time is one request at a time. The rate is the "
        f"median of rounds with {CLIENTS} clients. The direct one is the client's and mock's limit."
    )
    return Table(title="Text-only chats", note=note, rows=rows)


def _others(parts: _Parts) -> Table:
    seen, stock, chats = parts["seen"], parts["stock"], parts["chat"]
    images, seconds = (sum(_of(parts["scenes"], name)) for name in ("images", "seconds"))
    device = "the GPU" if any(_of(parts["memory"], "on_gpu")) else "the CPU"
    figures = {
        f"images a second on {device}, {IN_FLIGHT} in flight": Figure(
            value=images / seconds if images else None, n=round(images), unit="number"
        ),
        **{
            f"CPU time on the same photos: {arm}": _figure(_of(stock, arm), np.mean, "milliseconds")
            for arm in ("ours", "stock DETR", "stock RapidOCR")
        },
        "model runs: a new photo": _figure(_of(seen, "new"), np.mean),
        "model runs: the same again": _figure(_of(seen, "again"), np.mean),
        "model runs: another question on it": _figure(_of(seen, "other question"), np.mean),
        "chats that reached the encoder": stats.share(map(bool, _of(chats, "model runs"))),
        "chats that passed": stats.share(chat.verdict == "pass" for chat in chats),
        **{
            f"{bits} multiply-adds a second on one core, billions": _figure(
                [rate / 1e9 for rate in _of(parts["matrix rate"], bits)]
            )
            for bits in (INT8, FLOAT32)
        },
    }
    return Table(title="Other figures", rows={k: {"mean": each} for k, each in figures.items()})


def _stages(parts: _Parts, part: str) -> Table:
    samples, n = parts[part], len(parts[part])
    counted = [each for each in parts["multiply-adds"] if each.label == part]
    rates = {bits: rate for each in parts["matrix rate"] for bits, rate in each.values.items()}

    def mean(name: str) -> float:
        return sum(_of(samples, name)) / n

    seconds = {stage: mean(stage) for stage in STAGES}
    seconds[OTHER] = max(0, mean(PERCEPTION) - sum(seconds.values()))
    seconds[READING] = mean(READING)
    seconds["HTTP, JSON and the rest"] = max(0, mean("cpu") - sum(seconds.values()))
    rows = {}
    for stage, spent in (seconds | {"all": mean("cpu")}).items():
        work = {
            bits: sum(
                sum(_of(counted, f"{name}, {bits}")) for name in seconds if stage in (name, "all")
            )
            / max(1, len(counted))
            for bits in rates
        }
        floor = sum(number / rates[bits] for bits, number in work.items()) or None
        billions = sum(work.values()) / 1e9 or None
        rows[stage] = {
            "CPU time": Figure(value=spent, n=n, unit="milliseconds"),
            "share": Figure(value=spent / mean("cpu"), n=n),
            "multiply-adds, billions": Figure(value=billions, n=n, unit="number"),
            "floor": Figure(value=floor, n=n, unit="milliseconds"),
            "time / floor": Figure(value=floor and spent / floor, n=n, unit="ratio"),
        }
    note = (
        "Means for a request, in the serving process. The floor is the multiply-adds of the ONNX "
        "graphs that ran, at the rate of one large matrix product of each precision."
    )
    return Table(title=f"Where the CPU time goes: {_IMAGES[part]}", note=note, rows=rows)


def _of(samples: Sequence[Sample], name: str) -> list[float]:
    return [sample.values[name] for sample in samples if name in sample.values]


def _added(samples: Sequence[Sample], arm: str) -> list[float]:
    return [each.values[arm] - each.values["direct"] for each in samples if arm in each.values]


def _slowdowns(samples: Sequence[Sample]) -> list[float]:
    passed = (sample.values for sample in samples if sample.verdict == "pass")
    return [values["guarded"] / values["direct"] for values in passed]


def _p95(values: Sequence[float]) -> float:
    return float(np.quantile(values, 0.95))


def _figure(
    values: Sequence[float], summary: _Summary = np.median, unit: Unit = "number"
) -> Figure:
    return Figure(value=float(summary(values)) if values else None, n=len(values), unit=unit)


def _over(top: Figure, bottom: Figure) -> Figure:
    value = top.value / bottom.value if top.value is not None and bottom.value else None
    return Figure(value=value, n=bottom.n, unit="ratio")


def _beside(measured: Figure, bar: float, kind: Unit = "at most") -> dict[str, Figure]:
    met, n = None, measured.n
    if measured.value is not None:
        met = measured.value >= bar if kind == "at least" else measured.value <= bar
    return {
        "measured": measured,
        "bar": Figure(value=bar, n=n, unit=kind),
        "met": Figure(value=met, n=n, unit="yes or no"),
    }
