"""The guardrail in a real LiteLLM proxy, with the real detector and a scripted model."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import openai
import pytest
import yaml
from fastapi import FastAPI, Request, Response

from tests.fakes import completion, data_url, event_stream, saved, serving
from veridical.benchmarks.samples import photo

pytestmark = [
    pytest.mark.models,
    pytest.mark.skipif(not os.environ.get("LITELLM_BIN"), reason="run `make test-litellm`"),
]
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])

KEY = "sk-loopback-test-0123456789abcdef"
QUESTION = "How many cats are there?"
# What LiteLLM fetches from the internet unless it is told to use its own copies.
DOWNLOADS = ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS"]
DOWNLOADS += ["BLOG_POSTS", "POLICY_TEMPLATES"]


class Model:
    def __init__(self):
        self.replies, self.requests, self.paths, self.ids = [], [], [], []
        self.app = FastAPI()
        self.app.post("/{deployment}/chat/completions")(self.answer)

    async def answer(self, deployment: str, request: Request):
        self.requests.append(body := await request.json())
        self.paths.append(deployment)
        self.ids.append(request.headers.get("x-client-request-id"))
        reply = self.replies.pop(0)
        if isinstance(reply, str):
            reply = completion(body, reply, f"call-{len(self.requests)}")
        return Response(reply.content, reply.status_code, media_type=reply.headers["content-type"])


def config(url):
    """The manual's guardrail, for requests that name it, and two more with other settings."""
    page = (Path(__file__).parents[1] / "docs/integrations.md").read_text(encoding="utf-8")
    [manual] = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])["guardrails"]
    params = manual["litellm_params"] | {"default_on": False}
    kinds = {
        "veridical": params["veridical"],
        "erring": {"on_reject": "error", "max_extra_calls": 0},
        "shadow": {"mode": "shadow"},
    }
    routes = [("vlm", "m", "a"), ("pair", "m", "b"), ("pair", "m", "c"), ("any/*", "*", "d")]
    return {
        "guardrails": [
            {
                "guardrail_name": name,
                "litellm_params": params | {"veridical": settings | {"timeout_s": 120}},
            }
            for name, settings in kinds.items()
        ],
        "model_list": [
            {
                "model_name": name,
                "litellm_params": {
                    "model": f"openai/{model}",
                    "api_base": f"{url}/{path}",
                    "api_key": "upstream-key",
                    "max_retries": 0,
                },
            }
            for name, model, path in routes
        ],
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
        "litellm_settings": {"telemetry": False},
        "general_settings": {"master_key": KEY, "forward_client_headers_to_llm_api": True},
    }


@contextmanager
def started(folder, settings):
    """LiteLLM's URL, once it is up. Raises `ChildProcessError` with its log if it ends first."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(os.environ["LITELLM_BIN"]).absolute()
    command = [program, "--config", "config.yaml", "--host", "127.0.0.1", "--port", str(port)]
    env = {name: value for name, value in os.environ.items() if not name.startswith("VERIDICAL_")}
    env |= {f"LITELLM_LOCAL_{name}": "True" for name in DOWNLOADS}
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    with (folder / "log").open("w") as log:
        proxy = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        try:
            url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 600
            while not is_up(url):
                if proxy.poll() is not None:
                    raise ChildProcessError((folder / "log").read_text())
                assert time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(1)
            yield url
        finally:
            proxy.terminate()
            proxy.wait()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    model, folder = Model(), tmp_path_factory.mktemp("litellm")
    with (
        serving(model.app) as upstream,
        started(folder, config(upstream)) as url,
        openai.OpenAI(base_url=url, api_key=KEY, max_retries=0) as client,
    ):
        yield client, model


def is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health/liveliness").is_success
    return False


@pytest.fixture
def model(running):
    model = running[1]
    model.replies, model.requests, model.paths, model.ids = [], [], [], []
    return model


@pytest.fixture
def ask(running, model):
    """Gives the text, the report, the headers and the documents of a reply."""
    image = {"type": "image_url", "image_url": {"url": data_url(saved(photo("cat")))}}

    def ask(stream, *replies, content=None, guardrail="veridical", **fields):
        model.replies += replies
        content = content or [image, {"type": "text", "text": QUESTION}]
        raw = running[0].chat.completions.with_raw_response.create(
            messages=[{"role": "user", "content": content}],
            stream=stream,
            extra_body={"guardrails": [guardrail]},
            **{"model": "vlm"} | fields,
        )
        documents = [each.to_dict() for each in (raw.parse() if stream else [raw.parse()])]
        said = [c["delta" if stream else "message"] for d in documents for c in d["choices"]]
        text = "".join(piece.get("content") or "" for piece in said)
        assert model.replies == []
        return text, documents[0].get("veridical"), raw.headers, documents

    return ask


@both_ways
def test_a_true_answer_passes(ask, model, stream):
    text, report, headers, _ = ask(stream, "There is one cat.")
    assert (text, report["verdict"], len(model.requests)) == ("There is one cat.", "pass", 1)
    if not stream:
        assert (headers["x-veridical-verdict"], headers["x-veridical-id"]) == ("pass", report["id"])


@pytest.mark.parametrize(
    ("replies", "proved"), [(["1"], True), (["7", "1"], True), (["1. It is called Tom."], False)]
)
def test_the_headers_say_whether_it_is_proved(ask, replies, proved):
    _, report, headers, _ = ask(False, *replies)
    assert (report["proved"], headers["x-veridical-proved"]) == (proved, json.dumps(proved))


@both_ways
@pytest.mark.parametrize("name", ["vlm", "pair", "pair", "pair", "any/thing"])
def test_a_false_answer_is_asked_again_of_the_same_deployment(ask, model, stream, name):
    options = {"stream_options": {"include_usage": True}} if stream else {}
    text, report, _, documents = ask(stream, "7", "1", model=name, temperature=0.3, **options)
    assert (text, report["verdict"], report["original_answer"]) == ("1", "corrected", "7")
    assert documents[-1]["usage"]["prompt_tokens"] == 1800
    assert {(document["id"], document["model"]) for document in documents} == {("call-2", name)}
    first, second = model.requests
    assert first["messages"] != second["messages"]
    assert first | {"messages": []} == second | {"messages": []}
    assert len(set(model.paths)) == 1


@both_ways
def test_a_failed_requery_ends_in_a_refusal(ask, stream):
    text, report, _, documents = ask(stream, "7", httpx.Response(500, json={"error": "down"}))
    assert (report["verdict"], report["answer"]) == ("rejected", text)
    assert documents[0]["choices"][0]["delta" if stream else "message"]["refusal"] == text


def test_a_requery_has_no_request_id_of_the_caller_s(ask, model):
    ask(False, "7", "1", extra_headers={"X-Client-Request-Id": "1"})
    assert model.ids == ["1", None]


@pytest.mark.parametrize(
    ("status", "replies", "codes"),
    [(400, ["Green.", "Yellow."], []), (429, [], ["route_untested"])],
)
def test_a_route_test_goes_on_after_a_400_and_not_after_a_429(ask, status, replies, codes):
    error = httpx.Response(status, json={"error": {"message": "No."}})
    _, report, _, _ = ask(False, "I can't see an image.", error, *replies, model=f"any/{status}")
    assert [item["code"] for item in report["unchecked"]] == codes
    assert report["route_calls"] == 1 + len(replies)


@both_ways
def test_a_corrected_reply_has_no_signed_thinking(ask, model, stream):
    reply = completion({"stream": stream}, "1")
    thought = b'"thinking_blocks": [{"type": "thinking", "thinking": "", "signature": "sealed"}], '
    content = reply.content.replace(b'"role"', thought + b'"role"')
    signed = httpx.Response(200, headers=reply.headers, content=content)
    assert "sealed" in json.dumps(ask(stream, signed)[3])
    text, _, _, documents = ask(stream, "7", signed)
    assert (text, "sealed" in json.dumps(documents)) == ("1", False)


@both_ways
def test_a_refusal_under_structured_output_has_no_content(ask, stream):
    fields = {"response_format": {"type": "json_object"}}
    fields["extra_headers"] = {"x-veridical-image": "required"}
    text, report, _, _ = ask(stream, "{}", content=QUESTION, **fields)
    assert (text, report["findings"][0]["kind"]) == ("", "missing_image")


@both_ways
def test_a_rejection_can_be_a_422(ask, stream):
    with pytest.raises(openai.UnprocessableEntityError) as caught:
        ask(stream, "7", guardrail="erring")
    assert caught.value.type == "veridical_rejected"
    assert caught.value.body["provider_specific_fields"]["veridical"]["verdict"] == "rejected"
    headers = caught.value.response.headers
    said = [headers.get(f"x-veridical-{name}") for name in ("verdict", "proved")]
    assert said == ["rejected", "false"] or (stream and said == [None, None])


@both_ways
def test_shadow_mode_changes_no_answer(ask, stream):
    text, report, _, _ = ask(stream, "7", guardrail="shadow")
    assert (text, report and report["verdict"]) == ("7", None if stream else "flagged")


def test_a_text_stream_flows_untouched(ask):
    assert ask(True, "Paris.", content="What is the capital of France?")[:2] == ("Paris.", None)


@pytest.mark.parametrize("content", [None, "What is the capital of France?"], ids=["held", "text"])
def test_an_error_in_mid_stream_stays_an_error(ask, content):
    begun = completion({"stream": True}, "One").content.split(b"\n\n")[0]
    error = json.dumps({"error": {"message": "The model fell over.", "code": 500}}).encode()
    with pytest.raises(openai.APIError, match="fell over"):
        ask(True, event_stream(b"%b\n\ndata: %b\n\n" % (begun, error)), content=content)


def test_a_check_that_can_not_be_loaded_stops_start_up(tmp_path):
    settings = config("http://127.0.0.1:9")
    settings["guardrails"][0]["litellm_params"]["veridical"]["checks"] = ["nowhere:check"]
    refusal = pytest.raises(ChildProcessError, match="Can't load the check nowhere:check")
    with refusal, started(tmp_path, settings):
        pass
