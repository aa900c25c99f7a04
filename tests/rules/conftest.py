import json
from functools import cache

import pytest

from tests.fakes import drawing, guard_seeing, saved, scene
from tests.rules.samples import status_of

BARE = scene(ceilings=())


@pytest.fixture
def rules(tmp_path):
    """A file with a rule for each condition: r0, r1 and so on."""

    def rules(*conditions):
        tables = (
            f"[[rule]]\nname = 'r{at}'\nrequire = {json.dumps(each)}\n"
            for at, each in enumerate(conditions)
        )
        (path := tmp_path / "rules.toml").write_text("".join(tables))
        return path

    return rules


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
    def ruling(require, *rest, **named):
        found = status_of(report(require, *rest, **named))
        if found == "holds":  # And not because the rule was passed over.
            assert status_of(report(f"not ({require})", *rest, **named)) == "broken"
        return found

    return ruling
