"""The code of docs/checks.md, run as a user would, and the mistakes that stop start-up."""

import dataclasses
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import openai
import pytest

from tests.fakes import Scripted, scene, see_everywhere, serving
from tests.test_contract import KITS, scripted_upstream
from tests.test_docs import ROOT, blocks
from veridical import Guard, Settings, VeridicalError, plugins, wrap
from veridical._cli import serve
from veridical._cli.main import main
from veridical.guard.checks import own
from veridical.server.app import create_app

CHECK, WRAPPED = blocks("docs/checks.md", "python")
CHECKING, SERVING = (
    shlex.split(line)[1:] for line in blocks("docs/checks.md", "sh")[0].splitlines()
)
RIGHT, WRONG = "Pay to DE89 3704 0044 0532 0130 00.", "Pay to DE89 3704 0044 0532 0130 01."
PATH = "payments.checks:ibans"
ASK = ["--question", "Give me a sample German IBAN.", "--answer", WRONG]

outcomes = pytest.mark.parametrize(
    ("replies", "verdict"),
    [([RIGHT], "pass"), ([WRONG, RIGHT], "corrected"), ([WRONG] * 3, "rejected")],
)


def forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "payments"]:
        del sys.modules[name]


@pytest.fixture(autouse=True)
def module(tmp_path, monkeypatch):
    see_everywhere(monkeypatch, scene())
    monkeypatch.chdir(tmp_path)
    Path("payments").mkdir()
    Path("payments/__init__.py").touch()
    Path("payments/checks.py").write_text(CHECK)
    monkeypatch.syspath_prepend(tmp_path)
    yield Path("payments/checks.py")
    forget()


def test_it_takes_twenty_lines():
    assert len(CHECK.splitlines()) <= 20


def test_it_stops_an_answer_in_check(capsys):
    assert main(CHECKING) == 1
    said = capsys.readouterr().out
    assert said.startswith("rejected\n") and "bad_iban: An IBAN has the wrong check digits." in said
    assert main([*CHECKING[:-1], RIGHT]) == 0


@outcomes
def test_it_stops_an_answer_in_the_proxy(monkeypatch, replies, verdict):
    class Server:
        """The command's own app, before a scripted upstream."""

        def __init__(self, engine, *_):
            self.app = create_app(engine, Scripted(*replies))

        def run(self, _):
            with serving(self.app) as url:
                kit = KITS["chat"]
                heard.append(
                    kit.ask(kit.client(url), "Give me a sample German IBAN.", None, stream=False)
                )

    heard = []
    monkeypatch.setattr(serve, "_server", Server)
    assert main([*SERVING, "--port", "0"]) == 0
    assert heard[0].reply.veridical["verdict"] == verdict
    assert "0130 01" not in heard[0].text


@outcomes
def test_it_stops_an_answer_in_a_wrapped_client(monkeypatch, capsys, replies, verdict):
    with scripted_upstream() as upstream:
        upstream.script(KITS["chat"], *replies)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{upstream.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        exec(WRAPPED, names := {})
    assert capsys.readouterr().out == f"{verdict}\n"
    assert "0130 01" not in names["reply"].choices[0].message.content
    for request in upstream.requests[1:]:
        assert b"Your answer is checked, and an IBAN was misread, so copy it" in request.content


@pytest.mark.parametrize("source", ["flag", "variable", "file"])
def test_the_setting_names_several_checks(module, monkeypatch, capsys, source):
    module.write_text(CHECK + "def more(*views):\n    return CheckResult(unchecked='Down.')\n")
    paths = [PATH, "payments.checks:more"]
    Path("v.toml").write_text(f"checks = {json.dumps(paths)}" if source == "file" else "")
    monkeypatch.setenv("VERIDICAL_CHECKS", ", ".join(paths) if source == "variable" else "")
    flags = ["--checks", ",".join(paths)] if source == "flag" else []
    assert main(["check", *ASK, "--config", "v.toml", *flags]) == 1
    assert re.findall(r"bad_iban|check_unknown", capsys.readouterr().out) == [
        "bad_iban",
        "check_unknown",
    ]


MISTAKES = {
    "a file": ("payments/checks.py", "", "give each as package.module:name"),
    "no package": ("paymints.checks:ibans", "", "put its folder on PYTHONPATH"),
    "no module": ("payments.cheques:ibans", "", "No module named 'payments.cheques'"),
    "no name": ("payments.checks:iban", "", "has no attribute 'iban'. Mend it"),
    "no function": ("payments.checks:IBAN", "", "is no check. Give a function of (question,"),
    "other arguments": (PATH, "def ibans(answer): ...", "is no check"),
    "async": (PATH, "async def ibans(q, a, s): ...", "is async"),
    "an async method": (PATH, "class ibans:\n async def __call__(self, q, a, s): ...", "is async"),
    "a class with arguments": (PATH, "class ibans:\n def __init__(self, key): ...", "'key'"),
    "a crash": (PATH, "raise OSError('No\\ndisk.')", "OSError: No disk (checks.py, line 17). Mend"),
    "an exit": (PATH, "raise SystemExit(0)", "SystemExit: 0 (checks.py, line 17)"),
    "bad syntax": (PATH, "def (", "invalid syntax (checks.py, line 17). Mend"),
    "a missing library": (PATH, "import payment", "'payment' (checks.py, line 17). Mend"),
}
COMMANDS = {
    "check": ["check", *ASK],
    "doctor": ["doctor"],
    "serve": ["serve", "--upstream", "http://127.0.0.1:9", "--port", "0"],
}


@pytest.mark.parametrize(("path", "code", "message"), MISTAKES.values(), ids=MISTAKES)
class TestAMistake:
    @pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
    def test_stops_a_command(self, module, monkeypatch, capsys, path, code, message, command):
        monkeypatch.setattr("veridical._cli.doctor.clashes", list)
        module.write_text(CHECK + code)
        assert main([*command, "--checks", path]) == 2
        [line] = capsys.readouterr().err.splitlines()
        assert message in line

    @pytest.mark.parametrize("start", [Guard, lambda s: wrap(openai.OpenAI(api_key="none"), s)])
    def test_stops_a_program(self, module, path, code, message, start):
        module.write_text(CHECK + code)
        with pytest.raises(VeridicalError, match=re.escape(message)):
            start(Settings(checks=[path]))


def test_a_mistake_stops_two_workers_with_one_message(module, tmp_path):
    module.write_text("1 / 0")
    command = [sys.executable, "-m", "veridical", *COMMANDS["serve"], "--workers", "2"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [ROOT, tmp_path]))}
    run = subprocess.run([*command, "--checks", PATH], env=env, capture_output=True, text=True)
    [line] = run.stderr.splitlines()
    assert (run.returncode, "ZeroDivisionError" in line) == (2, True)


@pytest.mark.parametrize("edited", ["checks.py", "neighbour.py"])
def test_stored_reports_go_stale_with_the_check_s_package(module, edited):
    module.write_text("from payments.neighbour import ibans\n")
    Path("payments/neighbour.py").write_text(CHECK)
    Path("cases").write_text(
        json.dumps({"question": "Give me a sample German IBAN.", "answer": WRONG})
    )

    def stored():
        forget()
        assert main(["check", "--cases", "cases", "--out", "out", "--checks", PATH]) == 0
        return json.loads(Path("out").read_text())

    first = stored()
    assert (first["verdict"], stored()) == ("rejected", first)
    Path("payments", edited).write_text(CHECK.replace("!= 1", "== 1000"))
    assert stored()["verdict"] == "pass"


def test_a_case_that_a_check_left_open_is_checked_again(module):
    module.write_text(
        f"{CHECK}import os\ndef ibans(*views):\n"
        "    return CheckResult(unchecked='Down.' if os.path.exists('down') else '')"
    )
    Path("cases").write_text(
        json.dumps({"question": "Give me a sample German IBAN.", "answer": RIGHT})
    )
    for change, verdict in [(Path("down").touch, "unchecked"), (Path("down").unlink, "pass")]:
        change()
        main(["check", "--cases", "cases", "--out", "out", "--checks", PATH])
        assert json.loads(Path("out").read_text())["verdict"] == verdict


def test_the_exports_are_these():
    assert plugins.__all__ == ["AnswerView", "Check", "CheckResult", "QuestionView", "SceneView"]
    assert [name for name in vars(plugins) if not name.startswith("_")] == plugins.__all__


def test_the_page_names_each_field_of_each_view():
    section = (ROOT / "docs/checks.md").read_text("utf-8").split("## What")[1]
    views = [view for name, view in vars(own).items() if name.endswith("View")]
    fields = {field.name for view in views for field in dataclasses.fields(view)}
    rows = "".join(re.findall(r"^\|.*", section, re.M))
    assert set(re.findall(r"`([a-z_]+)`", rows)) == fields


def test_the_guard_s_own_kinds_are_those_of_the_manual():
    section = (ROOT / "docs/report.md").read_text("utf-8").partition("## Findings")[2]
    listed = re.findall(r"^\| `(\w+)` \|", section.partition("\n#")[0], re.M)
    assert set(listed) == own.BUILT_IN_KINDS
