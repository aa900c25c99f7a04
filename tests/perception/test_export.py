import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from veridical._errors import ModelError
from veridical.perception.models import export


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(export, "cache_dir", lambda: tmp_path / "cache")


def test_callers_that_start_together_share_one_export(monkeypatch):
    exports, someone_waits = [], threading.Event()

    def slow_export(model, job, folder):
        exports.append(model)
        assert someone_waits.wait(30)
        (folder / "model.onnx").write_bytes(b"weights")

    monkeypatch.setattr(export, "_export", slow_export)
    monkeypatch.setattr(export._log, "info", lambda *_: someone_waits.set())
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(export.exported, ["a/b", "a/b"])
    assert first == second
    assert exports == ["a/b"]


def test_a_failed_export_gives_the_cause_and_is_not_cached(tmp_path):
    for name in ("config.json", "preprocessor_config.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(ModelError, match=r"Can't export the detector .* Name a DETR-style"):
        export.exported(str(tmp_path))
    assert not list((tmp_path / "cache").rglob(export.CARD_FILE))


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"has no model\.safetensors"):
        export.exported(str(tmp_path))
