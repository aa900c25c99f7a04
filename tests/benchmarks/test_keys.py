"""Which key `bench` and `doctor` send where. Requests go only to scripted models on loopback."""

from pathlib import Path

import pytest
from fastapi.responses import JSONResponse

from tests.benchmarks.test_bench import Model
from tests.fakes import serving
from veridical._cli.diagnosing import checkup
from veridical._cli.main import main
from veridical.benchmarks.running.keys import keys_for

OPENAI, OURS = "sk-proj-0123456789abcdef", "gsk_fedcba9876543210"


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    monkeypatch.setattr(checkup, "install", lambda _: [])
    monkeypatch.setenv("OPENAI_API_KEY", OPENAI)
    monkeypatch.setenv("OUR_KEY", f" {OURS}\n")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.chdir(tmp_path)
    Path("chat.csv").write_text("question,needs_image\nSay hello.,false")


@pytest.fixture
def first():
    """It quotes the key that it got."""
    model = Model()
    model.rule = lambda *_: f"OK, {model.calls[-1][1]}"
    with serving(model.app) as model.url:
        yield model


@pytest.fixture
def second():
    model = Model()
    with serving(model.app) as model.url:
        yield model


def sent(model):
    return {key and key.removeprefix("Bearer ") for _, key, _ in model.calls}


def bench(*arguments):
    return main(["bench", "mirage", "--data", "chat.csv", "--no-rivals", "--model=m", *arguments])


def doctor(*arguments):
    return main(["doctor", "--model=m", *arguments])


def all_that_is_kept(capsys):
    files = (path.read_text("latin-1") for path in Path().rglob("*") if path.is_file())
    return "".join([*files, *capsys.readouterr()])


both = pytest.mark.parametrize("command", [bench, doctor])


@pytest.mark.parametrize(
    ("base", "upstream", "gets_it"),
    [
        ("", "https://api.openai.com/v1", True),
        ("", " https://API.OpenAI.com:443", True),
        ("", "http://api.openai.com/v1", False),
        ("", "http://api.openai.com:443/v1", False),
        ("", "https://api.openai.com:8443/v1", False),
        ("", "https://api.openai.com.example/v1", False),
        ("", "https://myapi.openai.com/v1", False),
        ("", "https://a.example/api.openai.com", False),
        ("", "https://a.example#@api.openai.com", False),
        ("", "local", False),
        ("http://[", "https://a.example/v1", False),
        ("https://a.example/v1", "https://api.openai.com/v1", True),
        ("https://a.example/v1", "https://a.example/other", True),
        ("https://a.example/v1", "http://a.example/v1", False),
        ("https://a.example/v1", "https://sub.a.example/v1", False),
    ],
)
def test_which_addresses_are_openais_or_its_base_urls(monkeypatch, base, upstream, gets_it):
    monkeypatch.setenv("OPENAI_BASE_URL", base)
    [key] = keys_for([upstream], None)
    assert key.read() == (OPENAI if gets_it else "")


@both
@pytest.mark.parametrize(
    ("is_base", "more", "key"),
    [(False, [], None), (True, [], OPENAI), (True, ["--api-key-env", "OUR_KEY"], OURS)],
)
def test_the_key_that_an_upstream_gets(first, monkeypatch, capsys, command, is_base, more, key):
    if is_base:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{first.url}/v1")
    assert command("--upstream", first.url, *more) != 2
    assert sent(first) == {key}
    assert (key or OPENAI) not in all_that_is_kept(capsys)


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        ([], [OPENAI, None]),
        (["OUR_KEY", "OPENAI_API_KEY"], [OURS, OPENAI]),
        (["none", "OUR_KEY"], [None, OURS]),
    ],
)
def test_each_of_several_upstreams_gets_its_own_key(first, second, monkeypatch, names, keys):
    monkeypatch.setenv("OPENAI_BASE_URL", first.url)
    flags = [f"--api-key-env={name}" for name in names]
    assert bench("--upstream", first.url, "--upstream", second.url, *flags) == 0
    assert [*sent(first), *sent(second)] == keys


def test_one_name_is_not_spread_over_several_upstreams(first, second, capsys):
    assert bench("--upstream", first.url, "--upstream", second.url, "--api-key-env=OUR_KEY") == 2
    assert "one --api-key-env for each --upstream" in capsys.readouterr().err
    assert first.calls == second.calls == []


@both
def test_a_named_key_that_cannot_be_sent_stops_all(first, monkeypatch, capsys, command):
    for value, cause in [("", "ITS_KEY, which is unset"), ("sk-a\nb", "line"), ("sk-…", "ASCII")]:
        monkeypatch.setenv("ITS_KEY", value)
        assert command("--upstream", first.url, "--api-key-env", "ITS_KEY") == 2
        assert cause in capsys.readouterr().err
    assert first.calls == []


@both
def test_a_key_in_place_of_a_name_is_not_repeated(first, capsys, command):
    for pasted in (OPENAI, OURS, "hf_abcDEFghi", "K4ZX7Q2M9PL3K8W1T", "K=sk-1"):
        assert command("--upstream", first.url, "--api-key-env", pasted) == 2
        kept = all_that_is_kept(capsys)
        assert "name, not the key" in kept
        assert pasted not in kept
    assert first.calls == []


@both
@pytest.mark.parametrize(
    ("status", "more", "said"),
    [
        (401, [], "No key was sent. Put this upstream's key in an environment variable"),
        (401, ["--api-key-env", "OUR_KEY"], "The key in OUR_KEY was sent"),
        (400, ["--api-key-env", "OUR_KEY"], "status 400"),
    ],
)
def test_a_refusal_is_explained_without_the_key(first, capsys, command, status, more, said):
    first.rule = lambda *_: JSONResponse({"error": {"message": f"Not {OURS}"}}, status)
    assert command("--upstream", first.url, *more) == 2
    kept = all_that_is_kept(capsys)
    assert said in kept
    assert OURS not in kept
