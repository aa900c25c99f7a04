import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from veridical._errors import ModelError
from veridical.benchmarks.samples import photo
from veridical.perception.models import export, matcher, network, runtime
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR


class Doubling:
    """A session whose first run lasts until the others wait."""

    def __init__(self):
        self.batches, self.gate, self.began = [], threading.Event(), threading.Event()

    def run(self, _, feed):
        self.began.set()
        assert self.gate.wait(30)
        self.batches.append(feed["pixels"].shape)
        if (feed["pixels"] < 0).any():
            raise RuntimeError("out of memory")
        return [feed["pixels"] * 2]


def run_together(monkeypatch, tmp_path, inputs, is_gpu):
    session = Doubling()
    monkeypatch.setattr(network, "open_session", lambda *_: session)
    monkeypatch.setattr(network, "on_cuda", lambda _: is_gpu)
    model = network.Network(tmp_path, "cpu")
    with ThreadPoolExecutor(len(inputs)) as pool:
        results = [pool.submit(model, inputs[0])]
        assert session.began.wait(30)
        results += [pool.submit(model, each) for each in inputs[1:]]
        while len(model._waiting) < len(inputs) - 1:
            threading.Event().wait(0.001)
        session.gate.set()
    return session.batches, results


def test_a_gpu_takes_waiting_images_of_one_size_together(monkeypatch, tmp_path):
    inputs = [np.full(3 if at < 11 else 5, at) for at in range(13)]
    batches, results = run_together(monkeypatch, tmp_path, inputs, True)
    assert sorted(batches) == [(1, 3), (2, 3), (2, 5), (8, 3)]
    assert [each.result()[0].tolist() for each in results] == [(2 * x).tolist() for x in inputs]


def test_a_cpu_takes_one_at_a_time(monkeypatch, tmp_path):
    batches, _ = run_together(monkeypatch, tmp_path, [np.ones(3)] * 4, False)
    assert batches == [(1, 3)] * 4


def test_a_failed_batch_fails_its_own_callers_alone(monkeypatch, tmp_path):
    inputs = [np.ones(3), -np.ones(3), np.ones(3), np.ones(5)]
    _, results = run_together(monkeypatch, tmp_path, inputs, True)
    assert [bool(each.exception()) for each in results] == [False, True, True, False]


@pytest.mark.parametrize(("given", "threads"), [("3", 3), ("32", 32)])
def test_the_thread_budget_follows_the_usual_variable(monkeypatch, given, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", given)
    assert runtime.thread_budget() == threads


@pytest.mark.models
@pytest.mark.skipif(runtime.tries_cuda("auto"), reason="there is a GPU")
def test_cuda_is_an_error_where_there_is_none():
    with pytest.raises(ModelError, match="device is 'cuda'"):
        network.Network(matcher.export(), "cuda")


@pytest.mark.models
def test_the_gpus_detector_takes_a_batch_and_sees_what_the_cpus_does():
    folder = export.exported(DEFAULT_DETECTOR)
    card = export.Card.model_validate_json((folder / export.CARD_FILE).read_bytes())
    pixels = np.stack([card.tensor(photo(name).resize((320, 256))) for name in ("cat", "camera")])
    half = runtime.open_session(folder / network.HALF_FILE, "cpu").run(None, {"pixels": pixels})[0]
    whole = network.Network(folder, "cpu")
    for image, logits, label in zip(pixels, half, ("cat", "person"), strict=True):
        for each in (logits, whole(image)[0]):
            assert label in {card.labels[at] for at in each.argmax(axis=1) if at < len(card.labels)}


@pytest.mark.models
def test_the_gpus_image_text_model_agrees_with_the_cpus():
    image = photo("coffee").resize((224, 224))
    pixels = np.asarray(image, np.float32).transpose(2, 0, 1)[None] / 127.5 - 1
    half = runtime.open_session(matcher.export() / network.HALF_FILE, "cpu")
    assert half.run(None, {"pixels": pixels})[0][0] @ matcher.Matcher("cpu").embed(image) > 0.97
