import pytest

from veridical.perception import perceiver


@pytest.fixture
def perceive(monkeypatch):
    """The real perception of PDFs, without OCR's models."""
    monkeypatch.setattr(perceiver, "TextReader", lambda _: None)
    return perceiver.Perceiver("none", "cpu")
