"""A new kind of claim is one file and one line."""

from tests.fakes import check, scene
from tests.test_docs import blocks
from veridical.reasoning.claims import kinds


def test_the_manual_s_kind_proves_and_refutes(monkeypatch):
    exec(blocks("docs/architecture.md", "python")[0], module := {})
    monkeypatch.setattr(kinds, "OF_ONE_IMAGE", [module["claims"], *kinds.OF_ONE_IMAGE])
    assert check(scene(), "Give its size as JSON.", '{"width": 640}').proved
    [finding] = check(scene(), "Give its size as JSON.", '{"width": 800}').findings
    assert finding.message == 'The answer says "800", but the image is 640 pixels wide.'
