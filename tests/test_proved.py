"""`proved` goes wherever the verdict does: the headers, the audit log and the benchmark."""

import json

import httpx
import pytest

from tests.fakes import IMAGE, closed_port, converse, data_url, engine_seeing, serving
from tests.test_contract import KITS, QUESTION, TWO_DOGS
from tests.ways import all_ways, each_api, each_way
from veridical.benchmarks.items import Case
from veridical.benchmarks.log import Outcome, Record
from veridical.benchmarks.reporting.scoring import objections
from veridical.guard.upstreams.remote import Remote
from veridical.server.app import create_app

CHAT = "/v1/chat/completions"
HELLO = {"model": "m", "messages": [{"role": "user", "content": "Hello."}]}


@pytest.fixture(scope="module")
def ways():
    with all_ways() as ways:
        yield ways


@pytest.fixture
def heard(monkeypatch):
    """The headers of the replies that any SDK's HTTP client has finished with, in order."""
    import httpx2

    replies = []
    for library in (httpx, httpx2):

        def close(self, real=library.Response.close):
            replies.append(self.headers)
            real(self)

        async def aclose(self, real=library.Response.aclose):
            replies.append(self.headers)
            await real(self)

        monkeypatch.setattr(library.Response, "close", close)
        monkeypatch.setattr(library.Response, "aclose", aclose)
    return replies


def said(headers):
    return headers.get("x-veridical-verdict"), headers.get("x-veridical-proved")


@each_api
@pytest.mark.parametrize("way", ["proxy", "wrapper"])
@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
def test_each_api_has_the_header(ways, heard, kit, way, stream):
    for answers, expected in [
        (["2"], ("pass", "true")),
        (["Two dogs, and they look happy."], ("pass", "false")),
        (["5", "2"], ("corrected", "true")),
        (["5", "5"], ("rejected", "false")),
    ]:
        ways.upstream.script(kit, *answers)
        heard.clear()
        ways.asker(kit, way)(stream=stream)
        assert set(map(said, heard)) - {(None, None)} == {expected}


@each_way
def test_the_sdk_s_own_error_has_it(ways, way):
    kit = KITS["chat"]
    ways.upstream.script(kit, "5", "5")
    with pytest.raises(kit.unprocessable) as caught:
        ways.asker(kit, way, on_reject="error")()
    assert said(caught.value.response.headers) == ("rejected", "false")


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        (CHAT, [], 400),
        (CHAT, HELLO, 429),
        ("/v1/embeddings", {}, 200),
        ("/veridical/check", {}, 400),
    ],
)
def test_what_is_not_judged_is_not_proved_whatever_the_upstream_says(ways, path, body, status):
    ways.upstream.script(None, httpx.Response(status, headers={"x-veridical-proved": "true"}))
    reply = httpx.post(ways.proxy() + path, json=body)
    assert (reply.status_code, *said(reply.headers)) == (status, "unchecked", "false")


def test_nor_is_an_outage():
    with closed_port() as down, serving(create_app(engine_seeing(TWO_DOGS), Remote(down))) as url:
        reply = httpx.post(url + CHAT, json=HELLO)
    assert (reply.status_code, *said(reply.headers)) == (502, "unchecked", "false")


@pytest.mark.parametrize(("answer", "proved"), [("2", True), ("Two dogs. They look happy.", False)])
def test_the_check_route_has_it(ways, answer, proved):
    case = {"images": [data_url(IMAGE)], "question": QUESTION, "answer": answer}
    reply = httpx.post(f"{ways.proxy()}/veridical/check", json=case)
    assert (said(reply.headers), reply.json()["proved"]) == (("pass", json.dumps(proved)), proved)


@pytest.mark.parametrize("secret", ["", "sk-" + "a" * 24])
def test_the_audit_log_keeps_a_correction_s_claims_unless_they_may_quote_a_key(tmp_path, secret):
    log = tmp_path / "log"
    later = f'There are 2 dogs. The sign says "Hello {secret}".'
    report = converse(TWO_DOGS, QUESTION, "There are 5 dogs.", later, audit_log=log).report
    assert any(secret in claim.text for claim in report.final_claims)
    logged = json.loads(log.read_text())["report"]
    assert logged["final_claims"] == (
        [] if secret else report.model_dump(mode="json")["final_claims"]
    )
    assert logged["claims"] and "sk-a" not in log.read_text()


def test_the_benchmark_counts_the_proofs_of_unguarded_answers():
    def record(truth, *answers):
        case = Case(item="1", condition="clean", prompt=QUESTION, expect="answer", truth=truth)
        report = converse(TWO_DOGS, QUESTION, *answers).report
        return Record(
            run="", case=case, arms={"unguarded": Outcome(answer=answers[0])}, report=report
        )

    wrong = [record("3", "2"), record("2", "5", "2"), record("2", "Cheerful."), record("2", "5")]
    [table] = objections("", [*wrong, record("2", "2"), record("2", "Two dogs. They look happy.")])
    shares = {name: figure.value for name, figure in table.rows["all"].items()}
    assert (shares["wrong answers proved"], shares["right answers proved"]) == (0.25, 0.5)
    assert (shares["wrong answers caught"], shares["false alarms"]) == (0.5, 0)
