"""When `bench` takes a stored reply, and what it says of that."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi import Response

from tests.benchmarks.test_bench import bench, model, values  # noqa: F401
from tests.fakes import page
from veridical._cli.main import main
from veridical.benchmarks import log
from veridical.benchmarks.running import examiner, plan, watch
from veridical.guard.upstreams import open_upstream

V1 = Path(__file__).parents[1] / "stored" / "v1"
V1_UPSTREAM = "http://127.0.0.1:43093"
FLAGS = ("--no-rivals", "--mode", "shadow")


@pytest.fixture
def scripted(model):  # noqa: F811
    return model


def says_yes(scripted, *more, suite="claims"):
    """The share of the run's answers that are a yes, and the calls that it made."""
    scripted.calls.clear()
    summary = bench(scripted, suite, *FLAGS, *more)
    return values(summary, "unguarded")["says yes"], len(scripted.calls)


def stored(path, table):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(f"SELECT * FROM {table}").fetchall()


@pytest.fixture
def replaced(scripted, capsys):
    """A finished run of a model that says yes, and now one that says no behind its name."""
    assert says_yes(scripted) == (1, 4)
    assert "reused" not in capsys.readouterr().out
    scripted.rule = lambda *_: "No"
    return scripted


@pytest.mark.parametrize(
    "change", ["--seed=1", "--temperature=1", "--max-tokens=9", "--data=other.csv", "--fresh"]
)
def test_a_new_run_takes_no_old_reply_and_deletes_none(replaced, capsys, change):
    shutil.copy("set.csv", "other.csv")
    before = stored("out/replies.sqlite", "run_replies")
    replaced.calls.clear()
    result = bench(replaced, "claims", *FLAGS, change)["results"][-1]
    assert result["tables"][0]["rows"]["unguarded"]["says yes"]["value"] == 0
    assert len(replaced.calls) == 4
    assert "reused" not in capsys.readouterr().out
    assert set(before) < set(stored("out/replies.sqlite", "run_replies"))


def test_each_seed_at_temperature_1_keeps_its_own_replies(scripted):
    assert says_yes(scripted, "--temperature=1") == (1, 4)
    scripted.rule = lambda *_: "No"
    assert says_yes(scripted, "--temperature=1", "--seed=1") == (0, 4)
    assert says_yes(scripted, "--temperature=1") == (1, 0)


@pytest.mark.parametrize("change", [[], ["--strictness=strict"], ["--data=./set.csv"]])
def test_the_same_run_reuses_replies_and_says_how_old(replaced, monkeypatch, capsys, change):
    monkeypatch.setattr(plan, "time", SimpleNamespace(time=lambda: time.time() + 3 * 86_400))
    assert says_yes(replaced, *change) == (1, 0)
    assert "claims on m reused 4 of 4 replies, up to 3 days old" in capsys.readouterr().out
    assert "4 of 4 replies, up to 3 days old" in Path("out/report.html").read_text("utf-8")


def test_a_finished_run_judges_nothing_again(replaced):
    before = Path("out/log.jsonl").read_bytes()
    says_yes(replaced)
    [added] = Path("out/log.jsonl").read_bytes().removeprefix(before).splitlines()
    assert json.loads(added)["type"] == "run"


def test_a_higher_limit_asks_only_the_rest(scripted, capsys):
    assert says_yes(scripted, "--limit=1") == (1, 1)
    assert says_yes(scripted) == (1, 3)
    assert "reused 1 of 4 replies" in capsys.readouterr().out


@pytest.mark.parametrize(("deleted", "calls"), [("log.jsonl", 0), ("replies.sqlite", 4)])
def test_after_a_fresh_run_the_old_replies_stay_out(replaced, deleted, calls):
    assert says_yes(replaced, "--fresh") == (0, 4)
    Path("out", deleted).unlink()
    assert says_yes(replaced, "--strictness=strict") == (0, calls)


def test_an_interrupted_fresh_run_goes_on_in_the_suites_that_it_had_not_reached(replaced):
    wait = Response(status_code=429, headers={"retry-after": "9999"})
    replaced.calls.clear()
    replaced.rule = lambda *_: "No" if len(replaced.calls) == 1 else wait
    where = ["--upstream", replaced.url, "--model=m", "--data=set.csv", "--out=out"]
    assert main(["bench", "mirage", "claims", *where, *FLAGS, "--concurrency=1", "--fresh"]) == 2
    replaced.rule = lambda *_: "No"
    replaced.calls.clear()
    bench(replaced, "claims", *FLAGS)
    assert len(replaced.calls) == 4


def test_a_fresh_run_that_got_no_reply_costs_none(replaced):
    replaced.rule = lambda *_: Response(status_code=401)
    where = ["--upstream", replaced.url, "--model=m", "--data=set.csv", "--out=out"]
    assert main(["bench", "claims", *where, *FLAGS, "--concurrency=1", "--fresh"]) == 2
    assert says_yes(replaced) == (1, 0)


@pytest.fixture
def v1(scripted, monkeypatch, tmp_path):
    """Runs the command that made the stored folder. Our scripted model stands for its upstream."""
    monkeypatch.chdir(shutil.copytree(V1, tmp_path / "v1"))
    monkeypatch.setattr(watch, "Perceiver", lambda *_: lambda *_: page("Tea 12.50", "Total 12.50"))
    monkeypatch.setattr(examiner, "open_upstream", lambda _, s: open_upstream(scripted.url, s))
    scripted.rule = lambda *_: "Coffee."

    def run(*more):
        where = ["--upstream", V1_UPSTREAM, "--model=m", "--data=questions.jsonl", "--out=bench"]
        assert main(["bench", "mirage", "claims", *where, *FLAGS, *more]) == 0
        assert stored("bench/replies.sqlite", "replies") == before
        return answers(Path("bench/log.jsonl"))

    before = stored("bench/replies.sqlite", "replies")
    return run


def answers(path):
    whole = log.read(path)
    return {
        (run.suite, record.case.item, record.case.condition): record.arms["unguarded"].answer
        for run in whole.runs
        for record in whole.of(run)
    }


def test_a_run_of_0_1_0_is_judged_again_from_its_replies(v1, scripted, capsys):
    assert v1() == answers(V1 / "bench/log.jsonl")
    assert scripted.calls == []
    said = capsys.readouterr().out
    assert "mirage on m reused 6 of 6 replies" in said
    assert "claims on m reused 2 of 2 replies" in said
    assert "since 2026-12-29 05:44 UTC" in said
    old = (V1 / "bench/log.jsonl").read_bytes()
    assert Path("bench/log.jsonl").read_bytes().startswith(old)


def test_a_killed_run_of_0_1_0_is_resumed(v1, scripted):
    lines = Path("bench/log.jsonl").read_bytes().splitlines(keepends=True)
    Path("bench/log.jsonl").write_bytes(lines[0] + lines[1] + lines[2][:50])
    found, old = v1(), answers(V1 / "bench/log.jsonl")
    never_begun = {key: "Coffee." for key in old if key[0] == "claims"}
    assert found == old | never_begun
    assert len(scripted.calls) == 2


@pytest.mark.parametrize("change", ["--seed=1", "--fresh"])
def test_a_new_run_takes_no_reply_of_0_1_0(v1, change):
    assert set(v1(change).values()) == {"Coffee."}
