"""Z3 against an evaluator that tries every small world."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import scene
from veridical.perception.scene import Ceiling, Detection
from veridical.reasoning.solver.theory import judge
from veridical.reasoning.text.statements.forms import AllOf, AnyOf, Claim, Count, Kind, Not

CAT, DOG = Kind("cat", ("cat",), ("cat",)), Kind("dog", ("dog",), ("dog",))
PUPPY, ANIMAL = Kind("puppy", (), ("dog",)), Kind("animal", ("cat", "dog"))
MOST = 5  # Past every bound that a generated claim or scene holds.

labels = st.sampled_from(["cat", "dog"])
counts = st.builds(
    Count,
    st.sampled_from([CAT, DOG, PUPPY, ANIMAL]),
    st.integers(0, 4),
    st.none() | st.integers(0, 4),
)
formulas = st.recursive(
    counts,
    lambda parts: (
        st.builds(Not, parts)
        | st.builds(AllOf, st.lists(parts, max_size=3).map(tuple))
        | st.builds(AnyOf, st.lists(parts, max_size=3).map(tuple))
    ),
    max_leaves=4,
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


def worlds(seen, facts):
    for cats, dogs, puppies, others in product(range(MOST + 1), repeat=4):
        world = {"cat": cats, "dog": dogs, "puppy": puppies, "animal": cats + dogs + others}
        if puppies <= dogs and all(allows(fact, facts, seen, world) for fact in facts):
            yield world


def allows(fact, facts, seen, world):
    if isinstance(fact, Ceiling):
        return world[fact.label] <= fact.missed + sum(d.label == fact.label for d in seen.objects)
    sightings = sum(isinstance(f, Detection) and f.label == fact.label for f in facts)
    return world[fact.label] >= sightings


def holds(formula, world):
    match formula:
        case Count(kind, low, high):
            return low <= world[kind.name] and (high is None or world[kind.name] <= high)
        case Not(part):
            return not holds(part, world)
        case AllOf(parts):
            return all(holds(part, world) for part in parts)
        case AnyOf(parts):
            return any(holds(part, world) for part in parts)


def status_by_force(formula, seen, facts):
    truths = {holds(formula, world) for world in worlds(seen, facts)}
    return "unknown" if len(truths) == 2 else "supported" if True in truths else "contradicted"


@settings(max_examples=200)
@given(scenes, formulas)
def test_status_and_core_agree_with_brute_force(seen, formula):
    [judgement] = judge(seen, [Claim(formula, (0, 1))])
    facts = [*(found for found in seen.objects if found.sure), *seen.ceilings]
    assert judgement.status == status_by_force(formula, seen, facts)
    if judgement.status != "unknown":
        assert status_by_force(formula, seen, judgement.core) == judgement.status
        for spared in judgement.core:
            rest = [fact for fact in judgement.core if fact is not spared]
            assert status_by_force(formula, seen, rest) == "unknown"


def test_threads_do_not_disturb_each_other():
    def status(dogs):
        return judge(scene("dog", "dog"), [Claim(Count(DOG, dogs, dogs), (0, 1))])[0].status

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(status, [1, 2] * 20)) == ["contradicted", "supported"] * 20
