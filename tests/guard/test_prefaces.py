"""In every API, counter-evidence goes before the question and leaves the image alone."""

import re

import pytest

from tests.fakes import IMAGE
from tests.test_contract import KITS, scripted_upstream
from veridical import wrap

QUESTION = "Is there a dog?"


def images(body):
    return re.findall(r"[\w+/=-]{1000,}", body)


@pytest.fixture(scope="module")
def upstream():
    with scripted_upstream() as upstream:
        yield upstream


@pytest.mark.parametrize("kit", KITS.values(), ids=KITS)
def test_the_preface_comes_first(upstream, kit):
    upstream.script(kit, "No", "Yes")
    assert kit.ask(wrap(kit.client(upstream.url)), QUESTION, IMAGE, stream=False).text == "Yes"
    first, again = (request.content.decode() for request in upstream.requests)
    before, _ = again.split(QUESTION)
    assert "found 2 dogs" in before and "found 2 dogs" not in first
    assert images(again) == images(first) != []
