"""The audit log, shadow mode, metrics, spans and fetching."""

import asyncio
import json
import time
from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI, Response
from fastapi.responses import RedirectResponse
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.fakes import IMAGE, Scripted, data_url, engine_seeing, scene, serving
from veridical import Settings, VeridicalError
from veridical._cli.main import main
from veridical.guard.http import relay
from veridical.server.app import create_app

PATH = "/v1/chat/completions"


def count(url=None, question="How many dogs are there?", **fields):
    image = {"type": "image_url", "image_url": {"url": url or data_url(IMAGE)}}
    content = [image, {"type": "text", "text": question}]
    return {"model": "m", "messages": [{"role": "user", "content": content}], **fields}


def proxy(*answers, **settings):
    return serving(create_app(engine_seeing(scene("dog", "dog"), **settings), Scripted(*answers)))


def test_shadow_mode_logs_what_enforcing_would_have_done(tmp_path, capsys):
    log = tmp_path / "audit.jsonl"
    with proxy("5", "5", "2", mode="shadow", audit_log=log) as url:
        headers = {"authorization": "Bearer sk-secret"}
        plain = httpx.post(url + PATH, json=count(), headers=headers)
        flowing = httpx.post(url + PATH, json=count(stream=True, n=2))
        httpx.post(url + PATH, json=count(question=f"How many dogs are there? {data_url(IMAGE)}"))
    for _ in range(600):  # A flowing stream is judged after its end.
        if log.read_text().count("\n") == 3:
            break
        time.sleep(0.05)
    assert plain.json()["choices"][0]["message"]["content"] == "5"
    assert "veridical" not in flowing.text
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert {line["enforcing"] for line in lines} >= {"asked again", "rejected"}
    assert flowing.headers["x-veridical-id"] in log.read_text()
    assert not any(text in log.read_text() for text in ("sk-secret", "iVBOR"))
    assert main(["report", str(log)]) == 0
    assert "would be rejected" in (tmp_path / "report.html").read_text()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_does_not_stop_traffic(tmp_path):
    log = tmp_path / "audit.jsonl"
    with proxy("2", audit_log=log) as url:
        log.unlink()
        log.symlink_to("/dev/full")
        assert httpx.post(url + PATH, json=count()).headers["x-veridical-verdict"] == "pass"


def test_an_audit_log_that_can_not_be_written_fails_at_the_start(tmp_path):
    with pytest.raises(VeridicalError, match="Check audit_log"):
        engine_seeing(scene(), audit_log=tmp_path / "no" / "log")


def test_metrics_count_verdicts_and_need_the_token():
    headers = {"x-veridical-token": "t"}
    with proxy("5", "2", token="t") as url:
        httpx.post(url + PATH, json=count(), headers=headers)
        assert httpx.get(f"{url}/metrics").status_code == 401
        text = httpx.get(f"{url}/metrics", headers=headers).text
    assert 'veridical_verdicts_total{verdict="corrected"} 1.0' in text
    assert 'veridical_findings_total{kind="unsupported_claim"} 1.0' in text
    assert "veridical_extra_calls_total 1.0" in text


def test_spans_join_the_caller_s_trace(monkeypatch):
    provider, spans = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    monkeypatch.setattr(relay, "_tracer", provider.get_tracer("test"))
    with proxy("5", "2") as url:
        httpx.post(url + PATH, json=count(), headers={"traceparent": f"00-{7:032x}-{9:016x}-01"})
    *calls, whole = spans.get_finished_spans()
    assert [span.name for span in calls] == ["veridical.upstream"] * 2
    assert (whole.context.trace_id, whole.attributes["veridical.verdict"]) == (7, "corrected")


@pytest.fixture(scope="module")
def hosts():
    """Two image servers of our own, and the paths that the second was asked for."""
    listed, other, asked = FastAPI(), FastAPI(), []
    other.get("/a.png")(lambda: asked.append(1) or Response(IMAGE))
    with serving(listed) as listed_url, serving(other) as other_url:
        listed.get("/a.png")(lambda: Response(IMAGE))
        listed.get("/near")(lambda: RedirectResponse("/a.png"))
        listed.get("/away")(lambda: RedirectResponse(f"{other_url}/a.png"))
        listed.get("/loop")(lambda: RedirectResponse("/loop"))
        listed.get("/page")(lambda: Response("<html>"))
        listed.get("/huge")(lambda: Response(IMAGE + bytes(2**21)))

        @listed.get("/slow")
        async def slow():
            await asyncio.sleep(2.5)
            return Response(IMAGE)

        yield listed_url, other_url, asked


@pytest.mark.parametrize(
    ("path", "verdict"),
    [
        *((path, "pass") for path in ("{0}/a.png", "{0}/near")),
        *((f"{{0}}/{p}", "unchecked") for p in ("away", "loop", "page", "huge", "gone", "slow")),
        ("{1}/a.png", "unchecked"),
    ],
)
def test_only_listed_hosts_are_fetched_and_within_bounds(hosts, path, verdict):
    listed, other, asked = hosts
    limits = {"max_body_mb": 1, "timeout_s": 1 if "slow" in path else 60}
    with proxy("2", fetch_hosts=listed.removeprefix("http://"), **limits) as url:
        reply = httpx.post(url + PATH, json=count(path.format(listed, other)), timeout=60)
    assert (reply.headers["x-veridical-verdict"], asked) == (verdict, [])


@pytest.mark.parametrize("value", ["a.test, B.test:81", '["a.test", "b.test:81"]'])
def test_hosts_as_people_type_them(monkeypatch, value):
    monkeypatch.setenv("VERIDICAL_FETCH_HOSTS", value)
    assert Settings().fetch_hosts == ("a.test", "b.test:81")
    with pytest.raises(VeridicalError, match="no \\* or path"):
        Settings(fetch_hosts=["https://a.test/"])
