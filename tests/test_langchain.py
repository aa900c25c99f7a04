import re
from pathlib import Path

from tests.fakes import IMAGE, Scripted, engine_seeing, scene, serving
from veridical.server.app import create_app


def test_the_manual_s_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[1] / "docs/integrations.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "dogs.png").write_bytes(IMAGE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")
    upstream = Scripted("5", "2", "5", "2")
    with serving(create_app(engine_seeing(scene("dog", "dog")), upstream)) as url:
        assert code.count("http://127.0.0.1:8080") == 1
        exec(code.replace("http://127.0.0.1:8080", url), {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", code)
    assert upstream.replies == []
