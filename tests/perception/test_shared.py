"""A process has one set of models, and one queue, for all that agree on them."""

from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.fakes import IMAGE, scene
from veridical import Guard, Settings, VeridicalError, wrap
from veridical._errors import ModelError
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR, Calibration, to_toml


class Counted:
    loads = looks = failures = 0

    def load(self, *_):
        self.loads += 1
        if self.loads <= self.failures:
            raise ModelError("No network.")
        return self.look

    def look(self, *_):
        self.looks += 1
        return scene("dog")


@pytest.fixture
def counted(monkeypatch):
    counted = Counted()
    monkeypatch.setattr("veridical.guard.engine.Perceiver", counted.load)
    return counted


def verdict(**settings):
    guard = Guard(Settings(**settings))
    return guard.check([IMAGE], question="Is there a dog?", answer="No.").verdict


def test_ten_guards_and_a_wrapped_client_load_and_look_as_often_as_one(counted):
    with ThreadPoolExecutor(10) as pool:
        assert {*pool.map(lambda n: verdict(timeout_s=60 + n), range(10))} == {"rejected"}
    looks = counted.looks
    wrap(openai.OpenAI(api_key="none"))
    assert verdict(strictness="strict") == "rejected"
    assert (counted.loads, counted.looks) == (1, looks)


def test_other_models_or_an_edited_calibration_get_their_own(counted, tmp_path):
    verdict()
    verdict(detector="another/detector")
    for sure_from in (0.8, 0.8, 0.9):
        path = tmp_path / "fitted.toml"
        path.write_text(to_toml(Calibration(sure_from=sure_from), DEFAULT_DETECTOR))
        verdict(calibration=path)
    assert counted.loads == 4


def test_models_that_failed_to_load_are_tried_again(counted):
    counted.failures = 1
    with pytest.raises(VeridicalError, match="No network"):
        verdict()
    assert verdict() == "rejected"
