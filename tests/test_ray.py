"""On a real cluster of our own, with the real detector and OCR and a scripted model."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import openai
import pytest
from websockets import InvalidStatus

from tests.benchmarks.test_bench import Model
from tests.fakes import closed_port, data_url, serving
from veridical import VeridicalError
from veridical._cli.checking import output
from veridical._cli.main import main
from veridical._cluster import Pool, WorkerError, cluster
from veridical._errors import InputError
from veridical.benchmarks import log
from veridical.benchmarks.samples import photo
from veridical.perception.images.decode import encode
from veridical.ray import app

pytestmark = pytest.mark.models

ASKED = [("cat", "cat", "yes"), ("cat", "dog", "no"), ("coffee", "cup", "yes")]
ASKED += [("coffee", "horse", "no"), ("astronaut", "person", "yes"), ("astronaut", "bus", "no")]


@pytest.fixture(scope="module")
def ray():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RAY_ADDRESS", raising=False)
        patch.setenv("OPENAI_API_KEY", "sk-secret-of-openai")
        patch.setenv("OUR_KEY", "sk-secret-of-ours")
        patch.setenv("RAY_OVERRIDE_RESOURCES", '{"CPU": 2}')
        with cluster() as module:
            yield module


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, *_ in ASKED:
        photo(name).save(f"{name}.png")
    lines = [
        {"id": f"{name}-{thing}", "images": [f"{name}.png"], "answer": key}
        | {"question": f"Is there a {thing} in this photo?"}
        for name, thing, key in ASKED
    ]
    Path("set.jsonl").write_text("\n".join(map(json.dumps, lines)))
    cases = [json.dumps(line | {"answer": "Yes."}) for line in lines]
    Path("cases.jsonl").write_text("\n".join([*cases[:2], "not JSON", *cases[2:]]))


def kill_workers(ray):
    actors = ray._private.state.actors().values()
    ours = [a for a in actors if a["ActorClassName"] == "_Worker" and a["State"] == "ALIVE"]
    assert ours
    for actor in ours:
        os.kill(actor["Pid"], signal.SIGKILL)


def without_times(text):
    return [json.loads(line) | {"timings_ms": None} for line in text.splitlines()]


def test_cases_equal_one_process_even_when_the_workers_are_killed(ray, data, capsys, monkeypatch):
    command = ["check", "--cases", "cases.jsonl", "--timeout-s", "120"]
    assert main(command) == 2
    alone = without_times(capsys.readouterr().out)
    assert [line.get("verdict") for line in alone[:3]] == ["pass", "rejected", None]

    add = output.Reports.add

    def add_and_kill(self, case, report):
        add(self, case, report)
        if case.line == 1:
            kill_workers(ray)

    monkeypatch.setattr(output.Reports, "add", add_and_kill)
    assert main([*command, "--ray", "2"]) == 2
    assert without_times(capsys.readouterr().out) == alone


def test_a_bench_equals_one_process_even_when_the_workers_are_killed(ray, data):
    def bench(out, *more):
        arguments = ["--upstream", url, "--model", "m", "--data", "set.jsonl", "--out", out]
        assert main(["bench", "claims", *arguments, "--timeout-s", "120", *more]) == 0
        return {
            key: (
                {arm: (outcome.answer, outcome.extra_calls) for arm, outcome in r.arms.items()},
                r.report.model_dump(exclude={"id", "timings_ms"}),
                r.objections,
            )
            for key, r in log.read(Path(out, "log.jsonl")).records.items()
        }

    def answer(prompt, *_):
        if len(model.calls) == fatal_call:
            kill_workers(ray)
        return "No" if "separate check" in prompt else "Yes"

    model, fatal_call = Model(), None
    model.rule = answer
    with serving(model.app) as url:
        alone = bench("alone")
        assert {report["verdict"] for _, report, _ in alone.values()} == {"pass", "corrected"}
        fatal_call = len(model.calls) + 5
        assert bench("spread", "--ray", "2") == alone
        calls = len(model.calls)
        assert calls > fatal_call
        assert bench("spread", "--ray", "2") == alone
        assert len(model.calls) == calls


def test_workers_send_only_the_named_key_and_reuse_only_their_runs_replies(
    ray, data, capsys, monkeypatch
):
    def bench(*more, status=0):
        model.calls.clear()
        arguments = ["--upstream", url, "--model", "m", "--data", "chat.csv", "--no-rivals"]
        assert main(["bench", "mirage", *arguments, "--ray", "1", *more]) == status
        return [key for _, key, _ in model.calls]

    Path("chat.csv").write_text("question,needs_image\nSay hello.,false\nSay bye.,false")
    model = Model()
    with serving(model.app) as url:
        assert bench() == [None] * 2
        assert bench("--mode", "shadow") == []
        assert "reused 2 of 2 replies" in capsys.readouterr().out
        assert bench("--fresh", "--api-key-env", "OUR_KEY") == ["Bearer sk-secret-of-ours"] * 2
        monkeypatch.setenv("ONLY_HERE", "sk-secret-of-this-node")
        assert bench("--seed", "1", "--api-key-env", "ONLY_HERE", status=2) == []
        assert "ONLY_HERE, which is unset" in capsys.readouterr().err


def test_work_that_ends_every_worker_fails_alone(ray):
    """With more workers than CPUs, so that a dead one may never get its place back."""

    def make():
        def work(number):
            if number == 0:
                os._exit(1)
            if number < 0:
                raise InputError("negative")
            return 2 * number

        return work

    with closing(Pool(make, int(ray.cluster_resources()["CPU"]) + 1, gpus=0)) as pool:
        fatal, wrong, fine = (pool.submit(number) for number in (0, -1, 2))
        assert fine.result(120) == 4
        assert (type(fatal.exception(120)), type(wrong.exception())) == (WorkerError, InputError)


def test_the_deployment_guards_as_the_proxy_does(ray):
    from ray import serve

    model, image = Model(), data_url(encode(photo("cat")))
    with closed_port() as url:
        port = httpx.URL(url).port
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="sk-secret", max_retries=0)

    def ask(thing, **options):
        parts = [
            {"type": "text", "text": f"Is there a {thing} in this photo?"},
            {"type": "image_url", "image_url": {"url": image}},
        ]
        messages = [{"role": "user", "content": parts}]
        return client.chat.completions.create(model="m", messages=messages, **options)

    with serving(model.app) as upstream:
        serve.start(http_options={"host": "127.0.0.1", "port": port})
        try:
            serve.run(app({"upstream": upstream, "timeout_s": "120", "allow_hosts": "app.example"}))
            with ThreadPoolExecutor(12) as pool:
                replies = pool.map(ask, ["cat", "dog"] * 6)
            assert [reply.veridical["verdict"] for reply in replies] == ["pass", "rejected"] * 6
            assert model.calls[0][1] == "Bearer sk-secret"
            case = {"images": [image], "question": "Is there a cat in this photo?", "answer": "Yes"}
            checked = httpx.post(f"{url}/veridical/check", json=case, timeout=120)
            assert checked.headers["x-veridical-proved"] == "true"
            assert httpx.get(f"{url}/readyz").status_code == 200
            for foreign in ({"origin": "https://page.example"}, {"host": "page.example"}):
                assert httpx.get(f"{url}/v1/models", headers=foreign).status_code == 403
            allowed = {"origin": "https://app.example", "host": "app.example"}
            assert httpx.get(f"{url}/metrics", headers=allowed).status_code == 200
            with pytest.raises(InvalidStatus) as refused, client.responses.connect():
                pass
            assert b"websocket_unsupported" in refused.value.response.body
            assert 'verdict="rejected"} 6' in httpx.get(f"{url}/metrics").text
            httpx.post(f"{url}/v1beta/models/m:generateContent?key=sk-secret", json={})
        finally:
            serve.shutdown()
    logs = Path(ray._private.worker._global_node.get_logs_dir_path())
    assert not [f for f in logs.rglob("*") if f.is_file() and b"sk-secret" in f.read_bytes()]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ({}, "Give upstream"),
        ({"upstream": "local", "replicas": "0"}, "replicas=N"),
        ({"upstream": "local", "mdoe": "shadow"}, "The nearest is 'mode'"),
        ({"upstream": "local", "token": "t"}, "VERIDICAL_TOKEN"),
        ({"upstream": "ftp://x"}, "base URL"),
        ({"upstream": "local", "checks": "nowhere:check"}, "load the check nowhere:check"),
    ],
)
def test_a_mistake_in_the_arguments_is_reported_before_deploying(ray, args, cause):
    with pytest.raises(VeridicalError, match=cause):
        app(args)


def test_an_empty_token_deploys_nothing(monkeypatch):
    monkeypatch.setenv("VERIDICAL_TOKEN", "")
    with pytest.raises(VeridicalError, match="VERIDICAL_TOKEN is empty"):
        app({"upstream": "local"})
