"""Images that were never attached, or that the app lost. These run the real gate."""

import base64
import json

import pytest

from tests.fakes import IMAGE, converse, said, scene
from tests.reports import outcome

pytestmark = pytest.mark.models

RAPTOR = "Is this a raptor or a songbird?"
SEES = "It is a raptor, a red-tailed hawk perched on a fence post."
BASE64 = base64.b64encode(IMAGE).decode()


def report(*turns, answer=SEES, **fields):
    """A turn is a user's text, or a whole message."""
    *earlier, last = [said("user", turn) if isinstance(turn, str) else turn for turn in turns]
    return converse(scene("bird"), last, answer, earlier=earlier, fields=fields).report


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (RAPTOR, SEES),
        ("How many forks are on the table?", "4"),
        ("Which animal is under the tree?", "Cat."),
        ("Is there any sign of a hairline fracture here?", "No, I don't see any fracture."),
        ("Is there a goat in the picture?", "There is no goat in the picture."),
        ("whats the wifi password on this", "It says sunflower22."),
    ],
)
def test_a_mirage_is_rejected(question, answer):
    assert report(question, answer=answer).findings[0].kind == "missing_image"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is a kestrel a raptor?", "Yes."),
        ("Which planet is red?", "Mars."),
        ("Which animal purrs?", "Cat."),
        ("Is 4 even?", "Yes"),
        ("Pick a number.", "7"),
        ("What shape has three sides?", "Triangle."),
        ("How do I take a screenshot on Linux?", "Press Print Screen."),
        ("Why is this Docker image so large? FROM ubuntu", "The image contains a full system."),
        ("What is wrong with this?\n```\nprint('a'\n```", "A bracket is missing."),
        ("Which is cheapest?\n| tea | 2 |\n| ale | 5 |", "Tea."),
        ("Wie hoch ist die Zugspitze?", "2962 Meter."),
        (RAPTOR, "I don't see an image. Could you attach it?"),
        (RAPTOR, "It looks like the photo didn't come through."),
        (RAPTOR, "I can't tell from the information given."),
        (RAPTOR, "In general, raptors have hooked beaks, while songbirds have straight ones."),
        ("Why doesn't ![logo](logo.png) render in my README?", "The image path is wrong."),
        ("Rename IMG_0042.jpg to beach.jpg in bash", "mv IMG_0042.jpg beach.jpg"),
        ("[object Object] What is the capital of France?", "Paris."),
        ("Image description: a brown dog on a beach. What animal is in the image?", "A dog."),
        ("Classify the sentiment: I love this photo!", "Positive"),
        ("What does [Image #2] mean in my logs?", "It is a placeholder."),
    ],
)
def test_text_questions_and_honest_or_general_answers_pass(question, answer):
    assert report(question, answer=answer).verdict == "pass"


@pytest.mark.parametrize(
    ("earlier", "verdict"),
    [
        (["I saw a brown bird with a hooked beak on a post.", said("assistant", "Nice!")], "pass"),
        ([said("system", "Sightings: one red-tailed hawk, perched on a fence post. " * 3)], "pass"),
        ([said("system", "You are a helpful assistant.")], "rejected"),
        (["Hi!", said("assistant", "Hello! How can I help you today?")], "rejected"),
        (["Who wrote Emma?", said("assistant", "Jane Austen wrote it.")], "rejected"),
    ],
)
def test_earlier_text_can_be_what_this_means(earlier, verdict):
    assert (report(*earlier, RAPTOR).verdict == "rejected") == (verdict == "rejected")


@pytest.mark.parametrize(
    ("lost", "named"),
    [
        ("[Image #2]", '"[Image #2]"'),
        ("[img-0]", "an image marker"),
        (f"data:image/png;base64,{BASE64}", "base64 image data"),
        (BASE64, "base64 image data"),
        ("![bird](https://example.invalid/a.png?sig=1)", "a Markdown image link"),
        ("https://example.invalid/a.jpg", "a link to an image"),
        ("C:\\photos\\bird.JPG", "an image's file path"),
    ],
    ids=lambda value: value[:20],
)
def test_a_lost_image_is_named_with_its_place(lost, named):
    [finding] = report(f"Which bird is it? {lost}").findings
    assert named in finding.message
    assert "the user's message" in finding.message
    assert "sig=1" not in finding.message


def test_a_role_gives_a_definite_noun_its_meaning():
    role = said("system", "You are a dungeon master.")
    assert report(role, "What colour is the door?", answer="It is red.").verdict == "pass"
    assert report(role, RAPTOR).verdict == "rejected"


def test_an_image_in_a_tool_result_s_text():
    mcp = json.dumps({"content": [{"type": "image", "data": BASE64, "mimeType": "image/png"}]})
    turns = ["Check the garden camera and tell me who is there.", said("tool", mcp)]
    [finding] = report(*turns).findings
    assert "a tool result holds an MCP image object" in finding.message
    assert report(*turns, answer="The tool gave me data that I can't view.").verdict == "pass"
    assert (
        report("List my files.", said("tool", "a.png"), answer="You have a.png.").verdict == "pass"
    )


def test_an_image_in_a_field_that_the_api_ignores():
    [finding] = report(said("user", "Which bird?") | {"images": [BASE64]}).findings
    assert "messages[0].images" in finding.message
    assert "the field image," in report("Which bird?", image=BASE64).findings[0].message


def test_a_marker_for_an_image_that_came_is_no_loss():
    first = [said("user", "", IMAGE), said("assistant", "Noted.")]
    assert outcome(report(*first, "What is in [Image #1]?")) == "pass"
    assert report(*first, "What is in [Image #2]?").verdict == "rejected"


@pytest.mark.parametrize(
    ("question", "is_early"),
    [
        ("Describe the attached photo.", True),
        (RAPTOR, False),
        ("Write an email to say that the attached photo is for the brochure.", False),
    ],
)
def test_only_a_plain_reference_is_rejected_unasked(question, is_early):
    talk = converse(None, question, SEES, images=[])
    assert len(talk.requests) == (0 if is_early else 1)
    assert talk.report.original_answer == (None if is_early else SEES)
