"""Claims across two images, against comparisons that are given."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.claims.comparisons import PAIRS, assess, requeried
from tests.fakes import scene

SPOT = "What is the difference between these two images?"
SAME = "Are these two images the same?"


def refuted_on(question, answer):
    found = {pair: assess(pair, question, answer) for pair in PAIRS}
    return {pair for pair, report in found.items() if report.findings}


CHANGED = {"added", "removed", "left", "blue", "altered", "unrelated"}
UNCHANGED = {"copy", "resized", "blurred", "lit"}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (SPOT, "They are identical."),
        (SPOT, "The two images appear to be identical."),
        (SPOT, "**No differences.**"),
        (SPOT, "I don’t see any differences between the two pictures."),
        (SPOT, "I can't find any difference."),
        (SPOT, "There is no visible difference between image 1 and image 2."),
        (SPOT, "Both images show a cat on a sofa and are exactly the same."),
        (SPOT, "After carefully comparing them, they're the same image."),
        (SPOT, "The second image is identical to the first."),
        (SPOT, "The images are identical, with no differences in color, size or lighting."),
        (SPOT, "The images are identical. There is nothing that sets them apart."),
        (SPOT, "Both photos look the same to me."),
        (SPOT, "None"),
        (SPOT, "<think>Is there a dot? No.</think>Identical."),
        ("Spot the difference.", "There are no differences."),
        ("Compare these two screenshots.", "They're exact duplicates of each other."),
        ("What changed?", "Nothing."),
        ("What's changed in the after photo?", "Nothing has changed."),
        ("Here are two photos of my room. What is different?", "Nothing is different."),
        ("How many differences are there?", "0"),
        ("How do these images differ?", "They do not differ."),
        ("Describe these.", "The two images are identical."),
        (SAME, "Yes"),
        (SAME, "Yes they are."),
        (SAME, '{"identical": true, "differences": []}'),
        (SAME, '{"different": false}'),
        (SPOT, "Differences: none"),
        (SPOT, "No there are no differences"),
        (SPOT, "Nothing was added, removed or changed."),
        (SPOT, "These are the same image, twice."),
        ("What is the difference between the two charts?", "The two charts are identical."),
        ("Is the second a duplicate of the first?", "Yes."),
        ("Did my change break anything?", "No regressions: the two screenshots look the same."),
        (SPOT, "**Conclusion:**\nThey are identical."),
        (SPOT, "**Background**\nA wall.\n\nThey are identical."),
        (SPOT, '{"differences_found": 0}'),
        ("Is the second an exact copy of the first?", "Yes."),
        (
            "Is the second image an exact copy of the first?",
            "Yes.",
        ),
        ("Find all the differences between these pictures.", "There are none."),
        (SPOT, "A bird was added. Wait, they are identical."),
        (SPOT, "They're identical: both show a cat."),
        (SAME, "Yes, both show a kitchen."),
        (SAME + " If not, what is different?", "Yes."),
        (SAME + " Ignore compression and brightness.", "Yes."),
        (SAME + " Reply in JSON.", '{"same": true}'),
        ("Is image A identical to image B? Answer yes or no.", "yes"),
        ("Are there any differences between the left and right images?", "No."),
        ("Tell me whether the pictures differ.", "No"),
        ("Has anything changed?", "No, nothing."),
        ("Are they the same or different?", "Same"),
        ("Are the images the same or different?\nA. Different\nB. The same", "B"),
        (SAME + "\n(A) No\n(B) Yes", "The answer is (B)."),
    ],
)
def test_a_missed_difference_is_refuted_where_there_is_one(question, answer):
    assert refuted_on(question, answer) | {"unrelated"} == CHANGED


def test_two_photos_of_one_thing_may_be_the_same_but_are_not_the_same_image():
    assert "unrelated" in refuted_on(SAME, "Yes")
    assert "unrelated" not in refuted_on("Are these the same?", "Yes")
    assert "unrelated" not in refuted_on(SAME, "Yes, they show the same shoe.")


@pytest.mark.parametrize(
    ("question", "answer", "pairs"),
    [
        (SAME, '{"same": false}', {"copy", "resized"}),
        (SAME, "No", {"copy", "resized"}),
        (SAME, "No, they are slightly different.", {"copy", "resized"}),
        ("Are these identical?", "No.", {"copy"}),
        ("Are these pixel-for-pixel identical?", "No.", set()),
        (
            SPOT,
            "The first image shows a red car, while the second shows a bus.",
            {"copy", "resized"},
        ),
        (SPOT, "They are identical except for a dot in the corner.", {"copy", "resized"}),
        (SPOT, "The text reads 45 instead of 48.", {"copy", "resized"}),
        (
            SPOT,
            "In image 1 the sign is round. In image 2 it is a square sign.",
            {"copy", "resized"},
        ),
        ("What was added?", "A red ball.", {"copy", "resized"}),
        (SPOT, "The only difference is the lamp.", {"copy", "resized"}),
        (SPOT, "The price has changed from 4.50 to 4.80.", {"copy", "resized"}),
        (SPOT, "The vase was replaced with a bottle.", {"copy", "resized"}),
        (SPOT, "A bird was added.", UNCHANGED | {"removed", "left", "blue"}),
        (SPOT, "A light blue cup was added.", UNCHANGED | {"removed", "left"}),
        (SPOT, "A green cup was added.", UNCHANGED | {"removed", "left", "blue"}),
        (SPOT, "There's no longer a red ball.", UNCHANGED | {"added", "left"}),
        (SPOT, "A cup was removed and a mug was added.", UNCHANGED | {"added", "removed"}),
        (SPOT, "The ball has a new colour.", UNCHANGED - {"lit"} | {"added", "removed", "left"}),
        (SPOT, "The ball is in a new position.", UNCHANGED | {"added", "removed", "blue"}),
        (SPOT, "The ball from the first image is gone.", UNCHANGED | {"left", "blue", "added"}),
        (
            SPOT,
            "The ball from the first image is missing.",
            UNCHANGED | {"left", "blue", "added"},
        ),
        (
            SPOT,
            "The ball seen in the second image is absent from the first.",
            UNCHANGED | {"removed", "left", "blue"},
        ),
        (
            SPOT,
            "Nothing moved, but the ball changed colour.",
            UNCHANGED - {"lit"} | {"added", "removed", "left"},
        ),
        (
            SPOT,
            '{"added": [], "removed": ["ball"], "moved": null}',
            UNCHANGED | {"added", "left", "blue"},
        ),
        (
            SPOT,
            '{"object_added": false, "object_moved": true}',
            UNCHANGED | {"added", "removed", "blue"},
        ),
        (SAME, "Not quite.", {"copy", "resized"}),
        (SPOT, "Image 2 has an extra cup.", UNCHANGED | {"removed", "left", "blue"}),
        (SPOT, "The cup is missing from the first image.", UNCHANGED | {"removed", "left", "blue"}),
        (SPOT, "In the second image, the cup is missing.", UNCHANGED | {"added", "left", "blue"}),
        (SPOT, "The cup is not present in image 2.", UNCHANGED | {"added", "left", "blue"}),
        (SPOT, "It moved right next to the cup.", UNCHANGED | {"added", "removed", "blue"}),
        (SPOT, "The cup is no longer there.", UNCHANGED | {"added", "left", "blue"}),
        (SPOT, "A cup was removed from the first image.", UNCHANGED | {"left", "blue"}),
        (SPOT, "There is a dog in the second image but not in the first.", UNCHANGED | {"removed"}),
        (SPOT, "The first photo has a kite, but the second doesn't.", UNCHANGED | {"added"}),
        (SPOT, "The ball moved to the left.", UNCHANGED | {"added", "removed", "blue"}),
        (
            SPOT,
            "The ball moved from left to right.",
            CHANGED - {"altered", "unrelated"} | UNCHANGED,
        ),
        (SPOT, "The ball on the right moved left.", UNCHANGED | {"added", "removed", "blue"}),
        (SPOT, "It moved to the right of the cup.", UNCHANGED | {"added", "removed", "blue"}),
        (SPOT, "The car changed from red to blue.", UNCHANGED | {"added", "removed", "left"}),
        (SPOT, "The ball has gone blue.", UNCHANGED | {"added", "removed", "left"}),
        (
            SAME,
            "Yes, the scene is. The ball is blue now.",
            UNCHANGED | {"added", "removed", "left"},
        ),
        (SPOT, "The car turned green.", UNCHANGED | {"added", "removed", "left", "blue"}),
        ("Was anything added in the second image?", "No", {"added"}),
        ("Was a dog added in the second image?", "No", set()),
        ("Was something added or removed?", "Removed.", UNCHANGED | {"added", "left", "blue"}),
        ("Which image is sharper?", "The second one.", {"blurred"}),
        ("Which is blurrier, the left or the right image?", "Left", {"blurred"}),
        ("Which image is sharper?", "Image 1 is sharper.", set()),
        ("Is the second image darker than the first?", "Yes", {"lit"}),
        ("Which image has more apples?", "2", UNCHANGED | {"removed", "left", "blue"}),
        (
            "In which image are there fewer people?",
            "The first",
            UNCHANGED | {"removed", "left", "blue"},
        ),
        ("Which image has more red apples?", "First image", UNCHANGED | {"added"}),
        ("Do both images have the same number of objects?", "Yes", {"added", "removed"}),
        (
            "How did the camera move?",
            "The camera panned right.",
            set(PAIRS) - {"unrelated", "unclear", "panned"},
        ),
    ],
)
def test_a_claimed_difference_is_refuted_only_where_it_cannot_be(question, answer, pairs):
    assert refuted_on(question, answer) == pairs


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is this the same person in both images?", "Yes, it is the same person."),
        ("Is this the same person in both images?", "No, they are different."),
        ("Were these taken at the same place?", "Yes"),
        ("Are the two dogs the same breed?", "Yes, they are the same."),
        ("Is the logo identical in both images?", "Yes, it's identical."),
        ("What's the difference between the two products?", "There is no difference."),
        (SAME + " Ignore the clock.", "Yes, they are the same."),
        ("Apart from the watermark, are the images identical?", "Yes"),
        ("Aren't these the same?", "Yes"),
        ("Are these images similar?", "Yes"),
        (SAME, "Yes, almost."),
        (SAME, "Yes, but the second is brighter than a bulb."),
        (SAME, "No, the second has a lower resolution."),
        (SAME, "I can't tell if they are the same."),
        (SPOT, "They are nearly identical."),
        (SPOT, "They look very similar."),
        (SPOT, "They might be identical."),
        (SPOT, "There are no significant differences."),
        (SPOT, "The backgrounds are identical."),
        (SPOT, "Both images show the same scene."),
        (SPOT, "Both images show different kinds of fruit."),
        (SPOT, "Both images are the same size."),
        (SPOT, "The images are the same. The second one has a dot."),
        (SPOT, "At first glance, they look identical."),
        (SPOT, "They are identical except for compression artifacts."),
        (SPOT, "They are different. The second is a smaller JPEG."),
        (SPOT, "Some noise was added."),
        (SPOT, "A bird may have been added."),
        (SPOT, "It's the same image, mirrored."),
        (SPOT, "A tile is missing in both images."),
        (SPOT, "The sky is darker in the second image."),
        (SPOT, "The first image shows a cat, and the second also shows a cat."),
        (SPOT, "The man is smiling in the second image but not in the first."),
        (SPOT, "**Differences:**\n- Background: identical\n- Lighting - same"),
        (SPOT, "Let me look for differences between the images."),
        (SPOT, "The cats are orange and are identical."),
        (SPOT, "In image 2 there are more cats than dogs."),
        (SPOT, "In both images a train moves left."),
        (SAME + " Ignore rotation.", "Yes"),
        (SPOT, "The same image, with a green ball pasted on top."),
        (SPOT, "Same picture, different ball colour."),
        (SPOT, "They look identical! The trick is the total: $42.50 vs $47.50."),
        (SPOT, "**Cup**\nIdentical.\n\n**Ball**\nRed."),
        (SPOT, "Background:\n- No differences."),
        (SPOT, "There is little difference between them."),
        (SPOT, "Sorry, I can't compare these images or tell what changed."),
        (SPOT, "Here is a breakdown of the differences between the two images:"),
        (SPOT, "I checked for added objects, missing items and anything that moved."),
        (SPOT, "Common differences include a missing object or a moved item."),
        (SPOT, "You said the ball moved."),
        (SPOT, "To find differences, use a diff tool: it marks the pixels that changed."),
        (SPOT, "In both images, milk has been added and the sugar is missing."),
        (SPOT, "The saucer is a different colour from the cup."),
        ("Compare the images.", "Image 1: an espresso.\nImage 2: a coffee."),
        ("Did the colour of the saucer change?", "No."),
        ("Has the position of the cup changed?", "No."),
        ("Is this a new car?", "Yes"),
        ("Describe both.", "In the second image, a tooth is missing."),
        ("Which image has more empty seats?", "The second"),
        ("Which image has more detail?", "The second"),
    ],
)
def test_what_pixels_cannot_settle_is_never_refuted(question, answer):
    assert refuted_on(question, answer) == set()


@pytest.mark.parametrize(
    "answer",
    [
        "**Added:**\n- None\n\n**Moved:**\n- None",
        "### Added objects\nNone.",
        "Added: 0\nRemoved: N/A\nMoved: -",
        "| Added | Moved |\n|---|---|\n| 0 | 0 |",
        "| Colour changed | ❌ |",
        '{\n  "added": [],\n  "moved": null\n}',
        "A discount was added and shipping was removed. The screenshots match.",
        "The crema has turned brown. I see no differences between the images.",
        "They are identical. Tell me which object was removed.",
    ],
)
def test_words_of_change_in_a_true_answer_about_a_copy_are_no_claim(answer):
    assert not refuted_on(SPOT, answer) & UNCHANGED


@pytest.mark.parametrize(
    "question",
    [
        "In which image does the man look happier?",
        "Which image was taken earlier?",
        "In which image is the door more open?",
    ],
)
def test_emotion_state_and_time_are_listed_as_unknown(question):
    report = assess("copy", question + "\nA. The first image\nB. The second image", "B")
    assert [(claim.text, claim.status) for claim in report.claims] == [("B", "unknown")]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("A", "contradicted"),
        ("left", "unknown"),
        ("To the right.", "contradicted"),
        ("B.", "unknown"),
    ],
)
def test_a_way_is_read_from_a_letter_or_a_word(answer, status):
    question = "In which direction did the ball move?\nA. Up\nB. Left\nC. Right"
    assert [claim.status for claim in assess("left", question, answer).claims] == [status]


def test_the_camera_goes_the_other_way_from_the_picture():
    question = "Which way did the camera move from the first image to the second?"
    assert assess("panned", question, "Right").claims[0].status == "supported"
    assert assess("panned", question, "Down").claims[0].status == "contradicted"
    assert assess("panned", question, "Left").claims[0].status == "contradicted"


def test_events_are_in_doubt_when_the_second_image_came_first():
    question = "The first image is the newer one. What changed?"
    assert not assess("removed", question, "A cup was added.").findings


def test_the_detector_counts_where_the_pixels_do_not_tell():
    question, counted = "Which image has more dogs?", (scene("dog"), scene("dog", "dog"))
    [finding] = assess("unrelated", question, "The first.", counted).findings
    assert "in the second image is 2" in finding.message
    assert finding.strength == "doubt"
    assert "2" not in requeried("unrelated", question, "The first.", counted)
    assert assess("unrelated", question, "The second.", counted).claims[0].status == "supported"
    unsure = scene("dog", possible=["dog", "dog"]), counted[1]
    assert not assess("unrelated", question, "The first.", unsure).findings


def test_evidence_is_put_in_the_terms_of_the_question():
    told = requeried("added", "Which image has fewer cups?", "The second")
    assert "the first image has fewer things in it." in told
    told = requeried("blurred", "Which image is blurrier?", "The first")
    assert "the second image is blurrier." in told


PIECES = """|the first image|image 2|both|not|more|dogs|than|moved|left|from red to blue|identical
|camera|zoomed in|added|which|sharper|same number of|,|.|?|:|but|Yes|B|\nA. 1\nB. |①|İ|{"|wait"""
TEXTS = st.lists(st.sampled_from(PIECES.split("|")), max_size=9).map(" ".join)


@settings(max_examples=150)
@given(st.sampled_from(list(PAIRS)), st.just(SPOT) | TEXTS, TEXTS)
def test_any_words_give_spans_in_the_answer_and_nothing_is_refuted_unseen(pair, question, answer):
    for claim in assess(pair, question, answer).claims:
        assert 0 <= claim.span[0] <= claim.span[1] <= len(answer)
        assert pair != "unclear" or claim.status != "contradicted"


@pytest.mark.parametrize(
    "answer", ["the " * 4900, '{"answer":' + " " * 19_000], ids=["words", "json"]
)
def test_a_long_run_of_nothing_claims_nothing(answer):
    assert {claim.status for claim in assess("added", SAME, answer).claims} <= {"unknown"}


def test_the_first_claim_is_main_and_spans_point_at_the_words():
    answer = "1. A cup was added.\n2. The ball moved up."
    report = assess("added", SPOT, answer)
    assert [answer[slice(*claim.span)] for claim in report.claims] == [
        "A cup was added",
        "The ball moved up",
    ]
    assert [finding.span for finding in report.findings] == [report.claims[1].span]
    assert report.verdict == "flagged"
    assert assess("added", SPOT, "1. The ball moved up.\n2. A cup was added.").verdict == "rejected"


@pytest.mark.parametrize(
    ("question", "answer"),
    [("How many dogs are there?", "3"), ("Describe these.", "A cat. A dog that has moved left.")],
)
def test_an_answer_that_compares_nothing_is_about_no_clear_image(question, answer):
    report = assess("added", question, answer)
    assert (report.claims, report.findings) == ([], [])
    assert [each.code for each in report.unchecked] == ["several_images"]
