import pytest

from veridical import Settings, VeridicalError
from veridical.guard.settings import load_settings


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    config = tmp_path / "v.toml"
    text = 'mode = "shadow"\r\ntimeout_s = 1\r\nmax_extra_calls = 1\r\n'
    config.write_bytes(text.encode("utf-8-sig"))
    monkeypatch.setenv("VERIDICAL_TIMEOUT_S", "2")
    monkeypatch.setenv("VERIDICAL_MAX_EXTRA_CALLS", "2")
    settings = load_settings(config, {"max_extra_calls": "3"})
    assert (settings.mode, settings.timeout_s, settings.max_extra_calls) == ("shadow", 2, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'stricness = "strict"', "no setting 'stricness'. The nearest is 'strictness'"),
        (b"mode = shadow", "isn't valid TOML"),
        (b'mode = "loud"', "mode: Input should be 'enforce' or 'shadow'"),
        ('mode = "shadow"'.encode("utf-16"), "isn't UTF-8"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, content, message):
    (tmp_path / "v.toml").write_bytes(content)
    with pytest.raises(VeridicalError, match=message):
        load_settings(tmp_path / "v.toml", {})


def test_a_misspelt_variable_is_an_error_and_an_unrelated_one_is_not(monkeypatch):
    monkeypatch.setenv("VERIDICAL_SERVICE_PORT", "80")
    assert Settings().mode == "enforce"
    monkeypatch.setenv("VERIDICAL_STRICNESS", "strict")
    with pytest.raises(VeridicalError, match="VERIDICAL_STRICTNESS"):
        Settings()


def test_the_token_is_never_shown():
    assert "s3cret" not in repr(Settings(token="s3cret"))
