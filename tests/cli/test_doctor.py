"""`veridical doctor` on an install with two wheels of one module."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from veridical._cli.diagnosing import checkup
from veridical._cli.main import main


def install(folder, name):
    record = folder / f"{name.replace('-', '_')}-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")


@pytest.mark.parametrize(
    ("wheels", "kept"),
    [
        (["onnxruntime-gpu", "onnxruntime"], "onnxruntime-gpu"),
        (["opencv-python-headless", "opencv-python"], "opencv-python-headless"),
        (["opencv-contrib-python", "opencv-python-headless"], "opencv-contrib-python-headless"),
    ],
)
def test_a_clash_is_named_with_its_cure(tmp_path, monkeypatch, capsys, wheels, kept):
    monkeypatch.setattr(checkup, "install", lambda _: [])
    for name in wheels:
        install(tmp_path, name)
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["doctor"]) == 0
    said = capsys.readouterr().out
    assert f"{wheels[0]} 1.0 and {wheels[1]} 1.0 are installed over each other" in said
    assert f"pip uninstall -y {' '.join(wheels)} && pip install --no-deps {kept}==1.0" in said


@pytest.mark.parametrize("content", ["raise ImportError('libGL.so.1: cannot open it')", ""])
def test_a_clash_that_breaks_the_import_is_a_failure_and_no_traceback(tmp_path, content):
    install(tmp_path, "opencv-python")
    (tmp_path / "cv2.py").write_text(content)
    path = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])])
    command = [sys.executable, "-m", "veridical", "doctor"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert "FAIL  cv2: opencv-python-headless" in done.stdout
    assert done.stdout.endswith(f"opencv-python-headless=={version('opencv-python-headless')}\n")
