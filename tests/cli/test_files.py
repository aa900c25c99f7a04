"""What commands write replaces only their own files, whole, and for no more readers."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fakes import IMAGE, scene, see_everywhere
from veridical._cli.main import main

CHECK = ["check", "a.png", "--question", "Is there a dog?", "--answer", "Yes"]
PAGE = b'<!doctype html>\n<html lang="en"><title>Veridical audit: my notes</title>'
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX files")


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    see_everywhere(monkeypatch, scene("dog"))
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "stored/v1", tmp_path / "v1"))
    Path("a.png").write_bytes(IMAGE)
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def mode(name):
    return Path(name).stat().st_mode & 0o777


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ([*CHECK, "--html", "a.png"], "a.png", None),
        ([*CHECK, "--html", "index.html"], "index.html", PAGE),
        ([*CHECK, "--html", "checked.jsonl"], "checked.jsonl", None),
        ([*CHECK, "--audit-log", "a.png"], "a.png", None),
        ([*CHECK, "--audit-log", "cases.jsonl"], "cases.jsonl", None),
        (["check", "--cases", "cases.jsonl", "--out", "cases.jsonl"], "cases.jsonl", None),
        (["check", "--cases", "cases.jsonl", "--out", "audit.jsonl"], "audit.jsonl", None),
        (["report", "audit.jsonl"], "report.html", PAGE),
        (["report", "bench"], "bench/report.html", PAGE),
        (["report", "bench"], "bench/summary.json", b'{"schema": 1, "results": [1, 2]}'),
        (["calibrate", "--data", "questions.jsonl", "--out", "rules.toml"], "rules.toml", None),
        (["calibrate", "--data", "cases.jsonl", "--out", "cases.jsonl"], "cases.jsonl", None),
    ],
    ids=lambda value: " ".join(value[-2:]) if isinstance(value, list) else "",
)
def test_a_file_of_another_kind_is_left_alone(capsys, command, name, content):
    if content:
        Path(name).write_bytes(content)
    before = contents()
    assert main(command) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert str(Path(name)) in message and "left alone" in message
    assert {path: data for path, data in contents().items() if path.suffix != ".lock"} == before


@pytest.mark.parametrize("name", ["bench", "nowhere/page.html", "a.png/page.html"])
def test_a_place_that_can_not_be_written_is_named(capsys, name):
    assert main([*CHECK, "--html", name]) == 2
    assert f"Can't write {Path(name)}" in capsys.readouterr().err


def test_an_empty_file_and_then_our_own_page_are_replaced():
    Path("page").touch()
    for answer in ("Yes", "Yes, indeed"):
        assert main([*CHECK[:-1], answer, "--html", "page"]) == 0
    assert "indeed" in Path("page").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [[*CHECK, "--html", "check.html"], ["report", "bench"]])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(monkeypatch, capsys, command):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents()
    monkeypatch.setattr(os, "fsync", full)
    assert (main(command), contents()) == (2, before)
    assert "No space left" in capsys.readouterr().err


@posix
@pytest.mark.parametrize("bits", [0o600, 0o664])
def test_a_link_stays_a_link_and_its_file_keeps_its_permissions(bits):
    Path("check.html").chmod(bits)
    Path("latest").symlink_to("check.html")
    assert main([*CHECK, "--html", "latest"]) == 0
    assert (Path("latest").is_symlink(), mode("check.html")) == (True, bits)
    assert "Is there a dog?" in Path("check.html").read_text(encoding="utf-8")


@posix
def test_a_page_can_go_down_a_pipe():
    command = ["check", "--question", "What is 2 + 2?", "--answer", "4", "--html", "/dev/stdout"]
    run = subprocess.run([sys.executable, "-m", "veridical", *command], capture_output=True)
    assert (run.returncode, run.stdout[:15]) == (0, b"<!doctype html>")


@posix
@pytest.mark.parametrize(("log", "made"), [(0o600, 0o600), (0o640, 0o600), (0o644, 0o644)])
def test_what_report_makes_is_no_more_readable_than_the_log(log, made):
    for name in ("bench/report.html", "bench/summary.json"):
        Path(name).chmod(0o644)
    for name in ("audit.jsonl", "bench/log.jsonl"):
        Path(name).chmod(log)
        assert main(["report", name]) == 0
    assert set(map(mode, ["report.html", "bench/report.html", "bench/summary.json"])) == {made}


def test_a_key_in_an_old_log_stays_off_the_page():
    key, line = "hf_" + "a" * 34, json.loads(Path("audit.jsonl").read_text().splitlines()[0])
    line |= {"question": f"Is {key} valid?", "enforcing": "rejected"}
    line["report"] |= {"original_answer": key}
    Path("audit.jsonl").write_text(json.dumps(line))
    assert main(["report", "audit.jsonl"]) == 0
    shown = Path("report.html").read_text(encoding="utf-8")
    assert key not in shown and "Is [removed] valid?" in shown


def test_a_log_with_an_unknown_suite_is_bad_use(capsys):
    log = Path("bench/log.jsonl")
    log.write_text(log.read_text().replace('"suite":"claims"', '"suite":"video"'))
    before = contents()
    assert (main(["report", "bench"]), contents()) == (2, before)
    [message] = capsys.readouterr().err.splitlines()
    assert "the suite 'video'" in message and "Use the version" in message
