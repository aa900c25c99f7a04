import pytest

from veridical import Settings, VeridicalError
from veridical.guard.upstreams import open_upstream


@pytest.mark.models
def test_cuda_is_an_error_where_there_is_none(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(VeridicalError, match="device is 'cuda'"):
        open_upstream(f"local:{tmp_path}", Settings(device="cuda"))
