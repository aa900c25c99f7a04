"""Exit status 1 is a verdict, so no crash may give it."""

import asyncio
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from veridical._cli.main import main

COMMANDS = ["demo", "serve", "check", "bench", "report", "calibrate", "models", "doctor"]
KEY = "gsk_" + "a" * 52


def crash(monkeypatch, command, error):
    def configure(_):
        raise error

    monkeypatch.setattr(import_module(f"veridical._cli.{command}"), "configure", configure)
    return main([command])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_crash_gives_one_line_with_its_cause_and_no_key(monkeypatch, capsys, command):
    assert crash(monkeypatch, command, RuntimeError(f"bad\nheader {KEY}")) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"{command} stopped on RuntimeError: bad header [removed] (test_crashes.py" in line


@pytest.mark.parametrize(
    "error", [MemoryError(), asyncio.CancelledError(), SystemExit(1), SystemExit("No GPU")]
)
def test_so_does_a_library_that_gives_up(monkeypatch, capsys, error):
    assert crash(monkeypatch, "check", error) == 2
    assert type(error).__name__ in capsys.readouterr().err


def test_help_is_no_crash():
    with pytest.raises(SystemExit) as stop:
        main(["check", "--help"])
    assert stop.value.code == 0


def test_a_reader_that_leaves_ends_the_command_quietly(tmp_path):
    log = tmp_path / "audit.jsonl"
    log.write_bytes((Path(__file__).parents[1] / "stored/v1/audit.jsonl").read_bytes())
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "veridical", "report", str(log)]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (2, b"")
