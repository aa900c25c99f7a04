import json
import os
import socket
import subprocess
import sys

import pytest

from tests.fakes import IMAGE, closed_port, scene, see_everywhere
from veridical._cli.main import main

ASK = ["--question", "Is there a dog?", "--answer"]


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    see_everywhere(monkeypatch, scene("dog"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "a.png").write_bytes(IMAGE)
    (tmp_path / "notes.txt").write_text("stricness = 1")
    return tmp_path


@pytest.mark.parametrize(
    ("answer", "status", "verdict"), [("Yes", 0, "pass"), ("No", 1, "rejected")]
)
def test_the_exit_status_follows_the_verdict(capsys, answer, status, verdict):
    assert main(["check", "set/a.png", *ASK, answer, "--json"]) == status
    assert json.loads(capsys.readouterr().out)["verdict"] == verdict


def test_cases_go_on_past_bad_lines_in_order(folder, capsys):
    case = {"images": ["a.png"], "question": "Is there a dog?", "answer": "No"}
    lines = [
        json.dumps(case | {"id": "one"}),
        "",
        "{broken",
        json.dumps(case | {"id": 3, "images": ["gone.png"]}),
        json.dumps({"id": 4, "image": "a.png", "question": "Q", "answer": "A"}),
        json.dumps(case | {"id": 5, "answer": "Yes"}),
    ]
    (folder / "set" / "cases.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert main(["check", "--cases", "set/cases.jsonl"]) == 2
    out = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(line["id"], line.get("verdict") or line["error"][:6]) for line in out] == [
        ("one", "rejected"),
        (None, "Line 3"),
        (3, "Line 4"),
        (4, "Line 5"),
        (5, "pass"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "gone.png", *ASK, "Yes"], "gone.png: Can't read it"),
        (["check", "notes.txt", *ASK, "Yes"], "notes.txt: This is no image"),
        (["check", "--cases", "gone.jsonl"], "Check --cases"),
        (["check", "--question", "Q"], "Give both"),
        (["check", *ASK, "Yes", "--config", "notes.txt"], "The nearest is 'strictness'"),
        (["serve", "--upstream", "localhost:1", "--port", "0"], "base URL"),
    ],
)
def test_bad_use_gets_one_line(capsys, arguments, message):
    assert main(arguments) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_taken_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--upstream", "local", "--port", str(taken.getsockname()[1])]) == 2
    assert "Choose another --host or --port" in capsys.readouterr().err


def test_a_model_that_can_not_be_downloaded_gets_no_traceback():
    command = [sys.executable, "-m", "veridical", "serve", "--upstream", "local:a/b", "--port", "0"]
    with closed_port() as url:
        env = os.environ | {"HF_ENDPOINT": url, "HF_HUB_OFFLINE": "1"}
        run = subprocess.run(command, env=env, capture_output=True, text=True)
    assert run.returncode == 2
    assert "Can't download or load the model 'a/b'" in run.stderr
    assert "Traceback" not in run.stderr


def test_html_draws_the_case(folder):
    assert main(["check", "set/a.png", *ASK, "No <b>", "--html", "case.html"]) in (0, 1)
    page = (folder / "case.html").read_text()
    assert "data:image/jpeg;base64," in page
    assert "&lt;b" in page
