"""A host with an NVIDIA driver and none of CUDA's libraries."""

import ctypes
import logging

import pytest
from onnx import TensorProto, helper

from veridical._errors import ModelError
from veridical.perception.models import runtime

ort = runtime.onnxruntime()
pytestmark = pytest.mark.skipif(
    runtime.tries_cuda("auto") or "CUDAExecutionProvider" not in ort.get_available_providers(),
    reason="needs the GPU wheel and no GPU",
)


@pytest.fixture
def model(monkeypatch):
    def no_library(name, *_, **__):
        raise OSError(f"{name}: cannot open shared object file")

    monkeypatch.setattr(runtime, "_has_cuda_driver", lambda: True)
    monkeypatch.setattr(ctypes, "CDLL", no_library)
    x, y = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, [1])] for name in "xy")
    graph = helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "g", x, y)
    opsets = [helper.make_opsetid("", 20)]
    return helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString()


def test_auto_takes_the_cpu_and_leaves_stdout_clean(model, capfd, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("veridical"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "veridical")
    assert not runtime.on_cuda(runtime.open_session(model, "auto"))
    assert capfd.readouterr().out == ""
    assert "Failed to load" in caplog.text
    ort.preload_dlls()  # For its other users, it prints as before.
    assert "Failed to load" in capfd.readouterr().out


def test_cuda_names_the_versions_that_it_needs(model, capfd):
    with pytest.raises(ModelError, match=f"needs CUDA {int(float(ort.cuda_version))}, .* cuDNN 9"):
        runtime.open_session(model, "cuda")
    assert capfd.readouterr().out == ""
