import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("VERIDICAL_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def perceiver():
    """The real detector and OCR."""
    from veridical.perception.perceiver import Perceiver

    return Perceiver("facebook/detr-resnet-50", "cpu")


@pytest.fixture(scope="session")
def small_vlm():
    from veridical.guard.upstreams.vlm import Vlm

    return Vlm("HuggingFaceTB/SmolVLM-256M-Instruct", "cpu")
