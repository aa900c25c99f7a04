"""The manual's examples run, and its tables keep up with the code."""

import re
from pathlib import Path

import pytest

from tests.fakes import Scripted, engine_seeing, scene, serving
from veridical import Settings
from veridical.guard.settings import load_settings
from veridical.server.app import create_app

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize(
    "page", ["README.md", "docs/proxy.md", "docs/settings.md", "docs/report.md"]
)
def test_python_examples_run(page, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with serving(create_app(engine_seeing(scene()), Scripted("It is a beagle."))) as url:
        for code in blocks(page, "python"):
            exec(code.replace("http://127.0.0.1:8080", url), {})


def test_the_settings_page_has_a_good_file_and_every_setting(tmp_path):
    (tmp_path / "v.toml").write_text(blocks("docs/settings.md", "toml")[0])
    assert load_settings(tmp_path / "v.toml", {}).fetch_hosts == ("cdn.example.com",)
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/settings.md").read_text("utf-8"), re.M)
    assert set(listed) == set(Settings.model_fields)


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([\w/.-]+\.md)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
