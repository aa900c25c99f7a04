import json
import subprocess
import sys

import pytest

from veridical import Guard, Settings, VeridicalError
from veridical._cli.main import main
from veridical.benchmarks.samples import photo
from veridical.perception.models import bundle

# As on a host with the base install alone: the extra's packages can't be imported.
BASE_INSTALL = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "skimage", "matplotlib"]))
from veridical._cli.main import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "weights").write_bytes(b"12345")
    bundle.write(tmp_path / "models", "a/b", {"detector": {"model.onnx": tmp_path / "weights"}})
    return tmp_path / "models"


@pytest.mark.models
def test_with_the_folder_a_base_install_with_no_hub_checks_objects(tmp_path):
    assert main(["models", str(tmp_path / "made")]) == 0
    moved = (tmp_path / "made").rename(tmp_path / "on another host")
    photo("cat").save(tmp_path / "cat.png")
    arguments = ["check", "cat.png", "--question", "Is there a cat?", "--answer", "No.", "--json"]
    nothing = str(tmp_path / "empty")
    child = subprocess.run(
        [sys.executable, "-c", BASE_INSTALL, *arguments, "--models", str(moved)],
        cwd=tmp_path,
        env={"HF_HUB_OFFLINE": "1", "HF_HOME": nothing, "XDG_CACHE_HOME": nothing},
        capture_output=True,
    )
    assert json.loads(child.stdout)["findings"][0]["kind"] == "unsupported_claim"
    cached = {each.name for each in (tmp_path / "empty" / "veridical").iterdir()}
    assert cached == {"ocr", "reader"}  # No model was fetched or exported.


def test_a_folder_with_other_files_is_left_alone(tmp_path, capsys):
    (tmp_path / "detector").mkdir()
    assert main(["models", str(tmp_path)]) == 2
    assert "holds no models of ours" in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["detector"]


def test_a_folder_can_be_made_again(folder):
    bundle.require_room(folder)
    bundle.write(folder, "c/d", {"detector": {"other.onnx": folder.parent / "weights"}})
    assert bundle.detector_in(folder) == "c/d"
    assert [each.name for each in (folder / "detector").iterdir()] == ["other.onnx"]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("detector/model.onnx", b"12", "missing or cut short"),
        ("models.json", b'{"schema": 2}', "never finished"),
        ("models.json", b'{"schema": 3}', "newer Veridical"),
    ],
)
def test_a_faulty_folder_is_named_at_start_up(folder, file, content, cause):
    (folder / file).write_bytes(content)
    with pytest.raises(VeridicalError, match=cause):
        Guard(Settings(models=folder))


def test_an_older_folder_is_refused_with_the_command_that_renews_it(folder):
    older = {"schema": 1, "detector": "a/b", "files": {"detector/model.onnx": 5}}
    (folder / "models.json").write_text(json.dumps(older))
    with pytest.raises(VeridicalError, match="older Veridical") as raised:
        Guard(Settings(models=folder))
    assert f"`veridical models {folder}`" in str(raised.value)
    bundle.require_room(folder)


def test_a_wrong_path_is_named_at_start_up(tmp_path):
    with pytest.raises(VeridicalError, match="Check the 'models' setting"):
        Guard(Settings(models=tmp_path / "none"))


def test_a_folder_with_another_detector_is_named(folder):
    from veridical.perception.sources.objects.detector import open_detector

    with pytest.raises(VeridicalError, match="holds the detector 'a/b'"):
        open_detector("c/d", "cpu", bundle=folder)
