"""`check --cases --out` resumes, and loses no finished report."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fakes import IMAGE, page, scene, see_everywhere
from veridical._cli.checking import cases
from veridical._cli.main import main
from veridical.guard import fingerprint

COMMAND = ["check", "--cases", "c.jsonl", "--out", "out"]
OUT, PARTIAL, EARLIER = Path("out"), Path("out.partial"), Path("out.earlier")


class Judge:
    """Notes each answer that is checked, and first does what `on` has for it."""

    def __init__(self):
        self.answers, self.on, self.real = "", {}, cases.check

    def __call__(self, engine, images, question, answer):
        self.answers += answer
        self.on.pop(answer, lambda: None)()
        return self.real(engine, images, question, answer)


@pytest.fixture(autouse=True)
def judge(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    see(monkeypatch, lambda: scene("dog"))
    monkeypatch.setattr(cases, "check", judge := Judge())
    Path("a.png").write_bytes(IMAGE)
    return judge


def see(monkeypatch, look):
    see_everywhere(monkeypatch, lambda *_: look())


def ctrl_c():
    raise KeyboardInterrupt


def write(answers, ids=None):
    case = {"images": ["a.png"], "question": "How many dogs are there?"}
    lines = [case | {"answer": answer} for answer in answers]
    if ids:
        lines = [line | {"id": name} for line, name in zip(lines, ids, strict=True)]
    Path("c.jsonl").write_text("\n".join(map(json.dumps, lines)))


def check(answers, ids=None, *flags):
    write(answers, ids)
    return main([*COMMAND, *flags])


def column(name, path=OUT):
    return [json.loads(line).get(name) for line in path.read_text().splitlines()]


def test_a_killed_run_is_resumed(judge):
    judge.on["3"] = ctrl_c
    assert (check("1234"), OUT.exists()) == (130, False)
    with PARTIAL.open("a") as file:
        file.write('{"schema":1,"id":2,"verd')
    judge.on["4"] = ctrl_c
    assert [main(COMMAND), main(COMMAND), main(COMMAND)] == [130, 0, 0]
    assert judge.answers == "123344"
    assert (column("id"), column("original_answer")) == ([1, 2, 3, 4], list("1234"))
    assert not PARTIAL.exists() and not EARLIER.exists()


def test_ctrl_c_while_resuming_loses_nothing(judge):
    judge.on["4"] = ctrl_c
    assert check("1234", "abcd") == 130
    judge.on["0"] = ctrl_c
    assert check("01234", "zabcd") == 130
    assert main(COMMAND) == 0
    assert judge.answers == "1234" + "0" + "04"


@pytest.mark.parametrize("is_finished", [True, False])
@pytest.mark.parametrize(
    ("answers", "ids"),
    [("123", "xyz"), ("456", "abc"), ("1", "a"), ("", "")],
    ids=["other ids", "the same ids", "fewer", "none"],
)
def test_other_cases_change_nothing(judge, capsys, is_finished, answers, ids):
    judge.on = {} if is_finished else {"7": ctrl_c}
    check("897" if ids == "xyz" else "127", "abc")
    held = OUT if is_finished else PARTIAL
    before, judge.answers = held.read_bytes(), ""
    assert check(answers, ids) == 2
    assert "Change --out" in capsys.readouterr().err
    assert (held.read_bytes(), judge.answers) == (before, "")


def test_renamed_and_reordered_cases_are_not_checked_again(judge):
    assert [check("12", "ab"), check("213", "xyz")] == [0, 0]
    assert (judge.answers, column("id")) == ("123", list("xyz"))


def test_the_report_of_an_edited_case_is_set_aside_and_serves_again(judge, capsys):
    assert [check("123"), check("153")] == [0, 0]
    assert "out.earlier" in capsys.readouterr().err
    assert column("original_answer") == list("153")
    assert column("original_answer", EARLIER) == ["2"]
    assert [check("123"), check("153")] == [0, 0]
    assert (judge.answers, column("original_answer", EARLIER)) == ("1235", ["2", "5"])


def test_other_settings_check_again_and_keep_the_old_reports(judge):
    check("12")
    before = OUT.read_bytes()
    assert check("12", None, "--strictness", "strict") == 0
    assert (judge.answers, EARLIER.read_bytes()) == ("1212", before)


@pytest.mark.parametrize("ids", [None, "abc"])
def test_reports_outlast_their_images(judge, capsys, ids):
    check("112", ids)
    before = OUT.read_bytes()
    Path("a.png").unlink()
    assert (main(COMMAND), OUT.read_bytes()) == (2, before)
    assert "Line 3: a.png: Can't read it" in capsys.readouterr().err
    Path("a.png").write_bytes(IMAGE)
    assert (main(COMMAND), OUT.read_bytes(), judge.answers) == (0, before, "112")


def test_a_second_run_is_turned_away_while_the_first_goes_on(judge):
    Path("link").symlink_to("out")
    command, runs = [sys.executable, "-m", "veridical", *COMMAND[:-1], "link"], []
    judge.on["2"] = lambda: runs.append(subprocess.run(command, capture_output=True, text=True))
    assert check("123") == 0
    assert runs[0].returncode == 2
    assert "Another run is writing" in runs[0].stderr
    assert column("original_answer") == list("123")


@pytest.mark.parametrize(
    ("look", "code"),
    [(lambda: scene(objects_sought=False, ceilings=()), "no_detector"), (dict, "check_failed")],
)
def test_a_check_that_could_not_run_is_tried_again(monkeypatch, look, code):
    see(monkeypatch, look)
    check("1")
    assert [item["code"] for item in column("unchecked")[0]] == [code]
    see(monkeypatch, lambda: scene("dog"))
    assert (main(COMMAND), column("verdict"), EARLIER.exists()) == (0, ["pass"], False)


def test_every_case_is_checked_again_once_a_detector_is_installed(monkeypatch, judge):
    see(monkeypatch, page)
    for found in (None, None, object()):
        monkeypatch.setattr(fingerprint, "find_spec", lambda _, found=found: found)
        assert check("a") == 0
    assert judge.answers == "aa"


@pytest.mark.parametrize("name", ["out", "out.partial", "out.earlier"])
@pytest.mark.parametrize(
    "content",
    [IMAGE, b"notes", b'{"id":1,"question":"Q","answer":"A"}', b'{"digest":"a","verdict":"ok"}'],
    ids=["image", "text", "cases", "another tool's"],
)
def test_a_file_that_is_not_ours_is_left_alone(judge, capsys, name, content):
    Path(name).write_bytes(content)
    assert check("1") == 2
    assert f"{name} holds something else" in capsys.readouterr().err
    assert (Path(name).read_bytes(), judge.answers) == (content, "")


def test_a_file_that_an_editor_saved_again_still_serves(judge):
    check("12")
    OUT.write_bytes(OUT.read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert (main(COMMAND), judge.answers, column("id")) == (0, "12", [1, 2])


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
def test_the_files_beside_a_private_one_are_private(judge):
    check("12")
    OUT.chmod(0o600)
    check("13")
    judge.on["5"] = ctrl_c
    check("145")
    assert {path.stat().st_mode & 0o777 for path in (OUT, PARTIAL, EARLIER)} == {0o600}


def test_a_checked_line_that_was_since_broken_is_named(capsys):
    check("12")
    before = OUT.read_bytes()
    Path("c.jsonl").write_text(Path("c.jsonl").read_text()[:-1])
    assert (main(COMMAND), OUT.read_bytes()) == (2, before)
    assert "Line 2: It isn't JSON" in capsys.readouterr().err
