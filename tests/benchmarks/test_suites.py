import numpy as np
import pytest

from veridical.benchmarks.suites import SUITES
from veridical.perception.images.decode import decode


def content(items):
    return [(trial.case, [source() for source in trial.images]) for item in items for trial in item]


@pytest.mark.parametrize("name", SUITES)
def test_a_seed_gives_the_same_items_and_a_limit_their_start(name):
    suite = SUITES[name]
    assert content(suite.items(None, 1, 5)) == content(suite.items(None, 1, 9)[:5])
    assert content(suite.items(None, 1, 5)) != content(suite.items(None, 2, 5))
    trials = [(t.case.item, t.case.condition) for item in suite.items(None, 0, None) for t in item]
    assert len(set(trials)) == len(trials) >= 100


def test_the_mirage_suite_covers_twenty_categories_and_each_condition():
    cases = [trial.case for item in SUITES["mirage"].items(None, 0, None) for trial in item]
    assert len({case.category for case in cases if case.condition == "missing"}) >= 20
    conditions = {"missing", "blank", "noise", "text only", "with image", "guess"}
    assert {case.condition for case in cases} == conditions


def test_a_note_changes_a_small_part_and_never_holds_the_answer():
    items = SUITES["distraction"].items(None, 3, 20)
    for clean, noted, *_ in (item for item in items if item[0].case.condition == "clean"):
        before, after = (np.asarray(decode(t.images[0]()).pixels, int) for t in (clean, noted))
        assert 0 < (np.abs(before - after).max(axis=2) > 40).mean() < 0.2
        assert noted.case.distractor.trap_answer != noted.case.truth
