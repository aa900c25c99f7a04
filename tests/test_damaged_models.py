"""A damaged copy of a model is mended, or named with advice that works. All damage is to copies."""

import json
import re
import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants
from PIL import Image, ImageDraw

from tests.fakes import IMAGE
from veridical import _models
from veridical._cli.main import main
from veridical._errors import MissingExtraError, ModelError
from veridical.guard.upstreams import DEFAULT_LOCAL_MODEL
from veridical.guard.upstreams.vlm import Vlm
from veridical.perception.models import encoder, export, matcher
from veridical.perception.models.runtime import onnxruntime
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR
from veridical.perception.sources.text import ocr


def flip(path):
    """One bit, so that the file keeps its size and mostly still loads."""
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGES = {
    "flipped": flip,
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-3]),
    "empty": lambda path: path.write_bytes(b""),
    "gone": Path.unlink,
}
any_damage = pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)


@pytest.fixture
def exports(monkeypatch, tmp_path):
    """The models that were exported, into a cache of our own."""
    made = []

    def write(model, job, folder):
        made.append(model)
        (folder / "model.onnx").write_bytes(b"some weights")

    monkeypatch.setattr(export, "cache_dir", lambda: tmp_path / "cache")
    monkeypatch.setattr(export, "_export", write)
    return made


@any_damage
@pytest.mark.parametrize("name", ["model.onnx", "checksums.json"])
def test_an_export_is_made_again(exports, name, damage):
    damage(export.exported("a/b") / name)
    for _ in range(2):
        assert (export.exported("a/b") / "model.onnx").read_bytes() == b"some weights"
    assert exports == ["a/b"] * 2


def test_a_file_in_place_of_an_export_is_replaced(exports):
    shutil.rmtree(folder := export.exported("a/b"))
    folder.touch()
    assert (export.exported("a/b") / "model.onnx").is_file()


def test_a_damaged_export_is_not_used_where_none_can_be_made(exports, monkeypatch):
    flip(export.exported("a/b") / "model.onnx")
    monkeypatch.setattr(_models, "find_spec", lambda _: None)
    with pytest.raises(MissingExtraError, match="pip install"):
        export.exported("a/b")


def test_an_export_of_another_revision_is_not_taken(exports, monkeypatch):
    export.exported(DEFAULT_DETECTOR)
    monkeypatch.setattr(export, "revision_of", lambda _: "0" * 40)
    export.exported(DEFAULT_DETECTOR)
    assert len(exports) == 2


@pytest.mark.parametrize(
    "model", [encoder.MODEL, DEFAULT_DETECTOR, matcher.MODEL, DEFAULT_LOCAL_MODEL]
)
def test_each_default_model_is_pinned(model):
    assert re.fullmatch("[0-9a-f]{40}", _models.revision_of(model))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


def own_copy(model, name):
    path = _models.fetch(model, name)
    assert path.resolve().is_relative_to(Path(constants.HF_HUB_CACHE).resolve())
    return path


def tokenizer():
    return own_copy(encoder.MODEL, encoder.FILES[0])


@pytest.mark.models
def test_a_moved_main_changes_nothing(hub):
    pinned = tokenizer()
    newer = pinned.parents[1] / ("1" * 40)
    newer.mkdir()
    shutil.copy(pinned, newer)
    (pinned.parents[2] / "refs").mkdir(exist_ok=True)
    (pinned.parents[2] / "refs" / "main").write_text(newer.name)
    assert tokenizer() == pinned


@pytest.mark.models
@any_damage
def test_a_file_of_the_hub_is_downloaded_again(hub, damage):
    whole = tokenizer().read_bytes()
    damage(tokenizer().resolve())
    assert tokenizer().read_bytes() == whole


@pytest.mark.models
def test_with_no_hub_a_damaged_file_is_named_and_not_used(hub, monkeypatch):
    flip(tokenizer().resolve())
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=r"bpe\.model is damaged.* connection"):
        tokenizer()


@pytest.mark.models
def test_a_vlm_that_does_not_load_names_the_folder_to_delete(hub):
    config = own_copy(DEFAULT_LOCAL_MODEL, "config.json")
    config.resolve().write_text("{")
    with pytest.raises(ModelError) as raised:
        Vlm(DEFAULT_LOCAL_MODEL, "cpu")
    folder = Path(re.search("delete (.*) to have", str(raised.value))[1])
    assert folder.parent == hub
    shutil.rmtree(folder)
    assert json.loads(_models.fetch(DEFAULT_LOCAL_MODEL, "config.json").read_text())


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    assert main(["models", str(folder)]) == 0
    yield folder
    shutil.rmtree(folder)


@pytest.mark.models
@pytest.mark.parametrize(
    "name", ["detector/model.onnx", "matcher/model.onnx", "encoder/sentencepiece.bpe.model"]
)
def test_a_models_folder_is_named(made, tmp_path, capsys, name):
    folder = shutil.copytree(made, tmp_path / "m", copy_function=lambda a, b: Path(b).symlink_to(a))
    (folder / name).unlink()
    flip(Path(shutil.copy(made / name, folder / name)))
    (image := tmp_path / "a.png").write_bytes(IMAGE)
    arguments = [str(image), "--question=Is there a cat?", "--answer=No.", f"--models={folder}"]
    assert main(["check", *arguments]) == 2
    [said] = capsys.readouterr().err.splitlines()
    assert said.startswith(f"veridical: Can't load the models in {folder}")
    assert "veridical models NEW_FOLDER" in said
    shutil.rmtree(folder)


@pytest.fixture
def rapidocr_models(monkeypatch, tmp_path):
    onnxruntime()
    import rapidocr

    own = shutil.copytree(Path(rapidocr.__file__).with_name("models"), tmp_path / "models")
    monkeypatch.setattr(rapidocr, "__file__", str(tmp_path / "__init__.py"))
    return own


@pytest.mark.models
def test_other_models_in_rapidocr_s_folder_are_passed_over(rapidocr_models):
    for name in (f"{at}_{stage}_other.onnx" for stage in ("det", "cls", "rec") for at in "AMZamz"):
        (rapidocr_models / name).write_bytes(b"another model")
    line = Image.new("RGB", (120, 48), "white")
    ImageDraw.Draw(line).text((10, 4), "Total", "black", font_size=36)
    assert ocr.TextReader("cpu").recognise([line])[0][0] == "Total"


@any_damage
def test_a_model_of_rapidocr_s_is_named(rapidocr_models, damage):
    damage(rapidocr_models / "PP-OCRv6_rec_small.onnx")
    with pytest.raises(ModelError, match=r"rec_small\.onnx is missing.*--force-reinstall"):
        ocr.TextReader("cpu")
