"""Prometheus metrics. Every label takes its values from a short list of ours."""

import os

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
)

from veridical.guard.audit import Event
from veridical.guard.checks.own import BUILT_IN_KINDS

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"veridical_{name}", text, labels, registry=registry)

        self._requests = counter("requests", "Replies, by HTTP status", "status")
        self._verdicts = counter("verdicts", "Answers judged", "verdict")
        self._findings = counter("findings", "Faults found", "kind")
        self._unchecked = counter("unchecked", "Checks that couldn't run", "code")
        self._extra_calls = counter("extra_calls", "Re-queries")
        self._seconds = Histogram(
            "veridical_check_seconds", "The guard's own time", registry=registry, buckets=_SECONDS
        )

    def count_reply(self, status: int) -> None:
        self._requests.labels(status).inc()

    def count_verdict(self, event: Event) -> None:
        report = event.report
        self._verdicts.labels(report.verdict).inc()
        for finding in report.findings:
            self._findings.labels(finding.kind if finding.kind in BUILT_IN_KINDS else "own").inc()
        for item in report.unchecked:
            self._unchecked.labels(item.code).inc()
        self._extra_calls.inc(report.extra_calls)
        self._seconds.observe(report.timings_ms["checks"] / 1000)

    def text(self) -> bytes:
        """Summed over all workers, where there are several."""
        registry = self._registry
        if SHARED_FOLDER in os.environ:
            registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return generate_latest(registry)
