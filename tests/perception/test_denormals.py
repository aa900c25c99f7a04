import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from veridical.perception.models import denormals


def saved(path, *values):
    weights = numpy_helper.from_array(np.array(values, np.float32), "w")
    onnx.save(helper.make_model(helper.make_graph([], "g", [], [], [weights])), path)
    return path


def weights_of(model):
    data = model if isinstance(model, bytes) else model.read_bytes()
    return numpy_helper.to_array(onnx.load_from_string(data).graph.initializer[0]).tolist()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("veridical.perception.models.kept.cache_dir", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def test_the_second_start_reads_the_kept_model(tmp_path, cache):
    path = saved(tmp_path / "m.onnx", 0.5, 1e-40, -2)
    first, second = denormals.without_denormals(path), denormals.without_denormals(path)
    assert weights_of(first) == weights_of(second) == [0.5, 0, -2]
    assert list((cache / "ocr").iterdir()) == [second]


def test_new_weights_under_an_old_name_are_not_taken_for_the_old(tmp_path, cache):
    denormals.without_denormals(saved(tmp_path / "m.onnx", 1))
    assert weights_of(denormals.without_denormals(saved(tmp_path / "m.onnx", 2))) == [2]


def test_it_needs_no_cache(tmp_path, cache):
    cache.touch()
    assert weights_of(denormals.without_denormals(saved(tmp_path / "m.onnx", 1e-40, 3))) == [0, 3]


@pytest.mark.parametrize("content", [b"", b"junk", None])
def test_a_damaged_copy_is_made_again(tmp_path, cache, content):
    path = saved(tmp_path / "m.onnx", 1)
    denormals.without_denormals(path)
    [kept] = (cache / "ocr").iterdir()
    kept.write_bytes(saved(tmp_path / "n.onnx", 2).read_bytes() if content is None else content)
    assert weights_of(denormals.without_denormals(path)) == weights_of(kept) == [1]
