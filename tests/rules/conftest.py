import json
from functools import cache

import pytest

from tests.fakes import drawing, guard_seeing, saved, scene

BARE = scene(ceilings=())


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """On an answer about an image or a list of them, under one rule."""
    path = tmp_path_factory.mktemp("rules") / "rules.toml"
    scenes = {}

    @cache
    def image_of(seen):
        scenes[image := saved(drawing((64 + len(scenes), 64)))] = seen
        return image

    @cache
    def guard(require):
        path.write_text(f"[[rule]]\nname = 'r'\nrequire = {json.dumps(require)}")
        return guard_seeing(scenes, rules=path)

    def report(require, answer="A yard.", seen=BARE, question="Go on."):
        answer = answer if isinstance(answer, str) else json.dumps(answer)
        images = map(image_of, seen if isinstance(seen, list) else [seen])
        return guard(require).check(list(images), question=question, answer=answer)

    return report


@pytest.fixture(scope="module")
def ruling(report):
    def status(of):
        codes = {each.code for each in of.unchecked}
        assert "check_failed" not in codes
        if any(finding.kind == "rule_violation" for finding in of.findings):
            return "broken"
        return "unknown" if "rule_unknown" in codes else "holds"

    def ruling(require, *rest, **named):
        found = status(report(require, *rest, **named))
        if found == "holds":  # And not because the rule was passed over.
            assert status(report(f"not ({require})", *rest, **named)) == "broken"
        return found

    return ruling
