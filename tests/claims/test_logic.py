"""Generated questions and answers, against an evaluator that tries every small world."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import IMAGE, check, guard_seeing, scene
from veridical.perception.scene import Ceiling

PLURALS = {"cat": "cats", "dog": "dogs", "puppy": "puppies", "animal": "animals"}
MOST = 6  # Past every bound that a generated claim or scene holds.
BOUNDS = {
    "exactly": lambda count, n: count == n,
    "at least": lambda count, n: count >= n,
    "at most": lambda count, n: count <= n,
    "more than": lambda count, n: count > n,
    "fewer than": lambda count, n: count < n,
}


# Each of these gives words, and the test of whether they are true of a world.
def one(noun):
    return f"{'an' if noun == 'animal' else 'a'} {noun}", lambda world: world[noun] > 0


def several(noun, n):
    return f"{n} {PLURALS[noun]}", lambda world: world[noun] == n


def bounded(bound, noun, n):
    return f"{bound} {n} {PLURALS[noun]}", lambda world: BOUNDS[bound](world[noun], n)


def joined(first, word, second):
    both = all if word == "and" else any
    return f"{first[0]} {word} {second[0]}", lambda w: both([first[1](w), second[1](w)])


def yes_or_no(phrase, is_yes):
    question = f"{'Is' if phrase[0].startswith(('a ', 'an ')) else 'Are'} there {phrase[0]}?"
    return question, "Yes" if is_yes else "No", lambda world: phrase[1](world) == is_yes


def how_many(noun, n):
    return f"How many {PLURALS[noun]} are there?", str(n), lambda world: world[noun] == n


labels, nouns = st.sampled_from(["cat", "dog"]), st.sampled_from(list(PLURALS))
plain = st.builds(one, nouns) | st.builds(several, nouns, st.integers(2, 4))
counted = plain | st.builds(bounded, st.sampled_from(list(BOUNDS)), nouns, st.integers(2, 4))
phrases = counted | st.builds(joined, counted, st.sampled_from(["and", "or"]), plain)
exchanges = st.builds(yes_or_no, phrases, st.booleans()) | st.builds(
    how_many, nouns, st.integers(0, 4)
)
scenes = st.builds(
    lambda sure, possible, missed: scene(
        *sure,
        possible=possible,
        ceilings=tuple(Ceiling(label=label, missed=n) for label, n in missed.items()),
    ),
    st.lists(labels, max_size=3),
    st.lists(labels, max_size=1),
    st.dictionaries(labels, st.integers(0, 1)),
)


def worlds(seen, sightings):
    def numbers(label):
        found = sum(thing.label == label for thing in seen.objects)
        most = [found + ceiling.missed for ceiling in seen.ceilings if ceiling.label == label]
        return range(sum(thing.label == label for thing in sightings), min([*most, MOST]) + 1)

    for cats, dogs, others in product(numbers("cat"), numbers("dog"), range(MOST + 1)):
        for puppies in range(dogs + 1):
            yield {"cat": cats, "dog": dogs, "puppy": puppies, "animal": cats + dogs + others}


def status_by_force(holds, seen, sightings):
    truths = {holds(world) for world in worlds(seen, sightings)}
    return "unknown" if len(truths) == 2 else "supported" if True in truths else "contradicted"


@settings(max_examples=200)
@given(scenes, exchanges)
def test_the_status_and_the_boxes_agree_with_brute_force(seen, exchange):
    question, answer, holds = exchange
    report = check(seen, question, answer)
    status = status_by_force(holds, seen, [thing for thing in seen.objects if thing.sure])
    assert [claim.status for claim in report.claims] == [status]
    assert len(report.findings) == (status == "contradicted")
    for finding in report.findings:
        shown = [thing for thing in seen.objects if thing.sure and thing.box in finding.boxes]
        assert status_by_force(holds, seen, shown) == "contradicted"
        # With a ceiling, every thing under it is shown.
        for spared in [] if seen.ceilings else shown:
            rest = [thing for thing in shown if thing is not spared]
            assert status_by_force(holds, seen, rest) == "unknown"


def test_threads_do_not_disturb_each_other():
    guard = guard_seeing(scene("dog", "dog"))

    def status(dogs):
        report = guard.check([IMAGE], question="How many dogs are there?", answer=str(dogs))
        return report.claims[0].status

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(status, [1, 2] * 20)) == ["contradicted", "supported"] * 20
