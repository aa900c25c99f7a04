import pytest

from tests.fakes import IMAGE, engine_seeing, page, scene
from veridical.benchmarks.samples import photo
from veridical.guard.engine import Engine
from veridical.guard.exchange import Answer, Attachment, Conversation
from veridical.guard.loop import advance
from veridical.guard.settings import Settings
from veridical.perception.images.decode import encode
from veridical.perception.models.runtime import onnxruntime


def watching(seen):
    wishes = []
    return engine_seeing(lambda _, wish: wishes.append(wish) or seen), wishes


def about(question, image=IMAGE):
    return Conversation(question, (Attachment(image),))


def test_the_second_look_that_a_question_needs_is_taken_before_the_answer():
    engine, wishes = watching(scene(possible=["dog"], doubtful={"dog"}, ceilings=()))
    review = engine.review(about("Is there a dog in the photo?"))
    for other in (b"a", b"b"):  # The queue is in order, and the look joins it during the first.
        engine.scenes.start(other).result()
    early = list(wishes)
    assert any(wish.doubts == {"dog"} for wish in early)
    assert advance(review.steps([Answer("Yes.")])).verdict == "pass"
    assert wishes == early


@pytest.mark.parametrize(("answer", "is_thorough"), [("Yes.", False), ("No.", True)])
def test_a_sure_sighting_gets_a_second_look_only_before_an_objection(answer, is_thorough):
    engine, wishes = watching(scene("dog", doubtful={"dog"}))
    engine.check(about("Is there a dog in the photo?"), answer)
    assert any(wish.doubts and wish.clarity for wish in wishes) == is_thorough


@pytest.mark.parametrize(
    ("question", "answer", "wants_objects"),
    [("What is the total?", "12.50", False), ("Is there a dog?", "No.", True)],
)
def test_a_page_is_searched_for_things_only_when_asked(question, answer, wants_objects):
    engine, wishes = watching(page("Total 12.50"))
    engine.check(about(question), answer)
    assert any(wish.objects for wish in wishes) == wants_objects


@pytest.mark.models
def test_no_model_runs_on_an_image_seen_before(perceiver, monkeypatch):
    engine, image = Engine(Settings(timeout_s=120), perceiver), encode(photo("cat"))
    engine.check(about("Is there a cat in the photo?", image), "Yes.")
    runs = []
    monkeypatch.setattr(onnxruntime().InferenceSession, "run", lambda *_: runs.append(1))
    report = engine.check(about("How many cats are there?", image), "One.")
    assert (report.verdict, runs) == ("pass", [])
