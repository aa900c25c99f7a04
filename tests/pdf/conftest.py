import pytest

from veridical.perception import perceiver


@pytest.fixture
def perceive(monkeypatch):
    """The real perception of PDFs, without any model."""
    monkeypatch.setattr(perceiver, "TextReader", lambda _: None)
    monkeypatch.setattr(perceiver, "_load", lambda *_: (None, None))
    return perceiver.Perceiver("none", "cpu")
