"""Sends the relay's spans on, when OpenTelemetry's own variables name a collector."""

import os

from opentelemetry import trace

from veridical._errors import MissingExtraError


def start_tracing() -> None:
    names = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    is_set_up = not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
    if is_set_up or not any(map(os.environ.get, names)):
        return
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError as error:
        raise MissingExtraError(
            "An OTLP endpoint is set, and sending spans needs the 'otel' extra. In the Veridical "
            'folder, run: pip install ".[otel]"'
        ) from error
    os.environ.setdefault("OTEL_SERVICE_NAME", "veridical")
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def flush_spans() -> None:
    """The server ends by its signal, which skips the SDK's own hook at exit."""
    if flush := getattr(trace.get_tracer_provider(), "force_flush", None):
        flush(2000)
