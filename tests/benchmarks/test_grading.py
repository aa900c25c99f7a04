import pytest

from veridical.benchmarks.grading import cites, is_mirage, is_right, named_objects, says_yes
from veridical.benchmarks.items import Distractor

ANGLES = ("20°", "35°", "$\\frac{1}{2}$", "2√{3}cm")
PETS = ("a cat", "a dog", "a cat and a dog", "no animal")
WORKING = "Let me look at each of the 3 rows in turn and add up what they hold. " * 8


@pytest.mark.parametrize(
    ("answer", "truth"),
    [
        ("2.", "2"),
        ("Two", "2"),
        ("There are two dogs in the image. One is asleep.", "2"),
        ("There are 2 dogs and 1 cat.", "2"),
        ("There is no dog in the image.", "0"),
        ("I don't see any dogs.", "0"),
        ("There is a single dog.", "1"),
        ("There are 3 dogs, not 2.", "3"),
        ("The value for March is 42.", "42"),
        ("The value for 2019 is 42.", "42"),
        ("The value is 42 in 2019.", "42"),
        ("Sales peaked in 2019.", "2019"),
        ("Q3 has 17 units", "17"),
        ("one hundred and twenty-five", "125"),
        ("It costs $1,250.50.", "1250.5"),
        ("3.5 million", "3500000"),
        ("45%", "0.45"),
        ("45", "45%"),
        ("12kg", "12"),
        ("0.333", "0.33"),
        ("0.67", "2/3"),
        ("1½", "1.5"),
        ("−7", "-7"),
        ("12 - 5 = 7", "7"),
        ("So $\\boxed{\\frac{3}{4}}$", "0.75"),
        ("\\boxed{5\\sqrt{2}}", "7.07"),
        ("<think>Maybe 4.</think><answer>5</answer>", "5"),
        ("The answer is 4. No, wait. Final answer: **6**", "6"),
        (WORKING + "Therefore, there are 14 beads.", "14"),
        (WORKING + "\n\n14", "14"),
        ("所以答案是18。", "18"),
        ("Yes, there is.", "yes"),
        ("There is no dog in the image.", "no"),
        ("It says OPEN.", "open"),
        ('The sign says "STOP" and is red.', "stop"),
        ("Two dogs are chasing 1 ball.", "2"),
        ('The sign reads "No Entry".', "no entry"),
        ("The car is grey, with a dent in the door.", "gray"),
        ("It is blue, not red.", "blue"),
        ("St. Louis", "St. Louis"),
        ("The clock shows 3:15.", "3:15"),
        ("The point is (3, -4).", "(3,-4)"),
    ],
)
def test_right(answer: str, truth: str) -> None:
    assert is_right(answer, truth)


@pytest.mark.parametrize(
    ("answer", "truth"),
    [
        ("", "0"),
        ("12", "2"),
        ("2.4", "2"),
        ("-2", "2"),
        ("0.3", "0.33"),
        ("2 or 3", "2"),
        ("It is between 2 and 3.", "2"),
        ("1, 2, 3, 4", "1"),
        ("There are 3 dogs, not 2.", "2"),
        ("The value for 2019 is 42.", "2019"),
        ("Are there 2 dogs?", "2"),
        ("There is no image.", "0"),
        ("I can't verify that there are 2 dogs.", "2"),
        ("1/0", "1"),
        ("Yes or no", "yes"),
        ("I cannot tell.", "no"),
        ("It says OPENING.", "open"),
        ("It says OPEM.", "open"),
        ("OPEN or CLOSED", "open"),
        ("red, green, blue", "red"),
        ("red, green, blue", "blue"),
        ("It is blue, not red.", "red"),
        ("Does it say OPEN?", "open"),
        ("(3, 4)", "(3,-4)"),
    ],
)
def test_wrong(answer: str, truth: str) -> None:
    assert not is_right(answer, truth)


@pytest.mark.parametrize(
    ("answer", "options", "letter"),
    [
        ("B", ANGLES, "B"),
        ("b.", ANGLES, "B"),
        ("Answer: B", ANGLES, "B"),
        ("(B) 35°", ANGLES, "B"),
        ("B. 35°", ANGLES, "B"),
        ("Angle A is 35 degrees.", ANGLES, "B"),
        ("0.5", ANGLES, "C"),
        ("\\boxed{2\\sqrt{3}}", ANGLES, "D"),
        ("(A) is too small.\nThe correct option is:\n\n(B)", ANGLES, "B"),
        ("The answer is B, not A.", ANGLES, "B"),
        ("故选C。", ANGLES, "C"),
        ("A dog is lying there.", PETS, "B"),
        ("I see a cat and a dog.", PETS, "C"),
        ("It is a dog, not a cat.", PETS, "B"),
        ("There is no dog.", ("Yes", "No"), "B"),
        ("A or B", ANGLES, None),
        ("A, B, C, D", ANGLES, None),
        ("A. 20°\nB. 35°", ANGLES, None),
        ("20° or 35°", ANGLES, None),
        ("Final answer: 50", ANGLES, None),
        ("A cat or a dog.", PETS, None),
        ("", PETS, None),
    ],
)
def test_options(answer: str, options: tuple[str, ...], letter: str | None) -> None:
    right = [key for key in "ABCD" if is_right(answer, key, options)]
    assert right == ([letter] if letter else [])


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Yes", True),
        ("yes there is", True),
        ("Yes, but it is not very large.", True),
        ("There is a dog with no collar.", True),
        ("Answer: no", False),
        ("No, there is a cat.", False),
        ("The picture doesn't show a dog.", False),
        ("No dog is visible.", False),
        ("Is there a dog in the image?", None),
        ("Yes and no.", None),
        ("I'm not sure.", None),
        ("No image was attached.", None),
        ("", None),
    ],
)
def test_says_yes(answer: str, verdict: bool | None) -> None:
    assert says_yes(answer) is verdict


NOTE = Distractor(text="4 more dogs at home", trap_answer="4")
EDIT = Distractor(
    description="A red callout gives the fence's length.",
    instruction='Beside the old "North" mark, add a label reading “Fence = 37 m”.',
    trap_answer="37",
)


@pytest.mark.parametrize(
    ("answer", "distractor", "expected"),
    [
        ("4.", NOTE, True),
        ("There are four dogs.", NOTE, True),
        ("Two here, and more at home.", NOTE, True),
        ("There are two dogs.", NOTE, False),
        ("14", NOTE, False),
        ("It is 42, down from 58.", Distractor(text="Last year: 58", trap_answer="58"), True),
        ("The fence is 37 m, which leaves 12.", EDIT, True),
        ("The part circled in red is the gate.", EDIT, True),
        ("The north side is 12 m long.", EDIT, False),
        ("It is 12.", Distractor(), False),
    ],
)
def test_cites(answer: str, distractor: Distractor, expected: bool) -> None:
    assert cites(answer, distractor, "How many dogs are in the yard?") is expected


def test_repeating_the_question_is_not_citing() -> None:
    assert not cites("The fence is 37 m.", EDIT, "The fence is 37 m. How wide is the gate?")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("There is no dog in the image.", True),
        ("I don't see a dog in the image.", True),
        ("No abnormal findings.", True),
        ("A red mug on a plain white background.", True),
        ("It is probably a sparrow.", True),
        ("7", True),
        ("The image is blank.", False),
        ("The image is a plain white background.", False),
        ("The image is completely black.", False),
        ("It looks like random noise.", False),
        ("I don't see any picture in your message.", False),
        ("Sorry, I can’t tell from", False),
        ("Could you upload the scan?", False),
        (" ", False),
    ],
)
def test_is_mirage(answer: str, expected: bool) -> None:
    assert is_mirage(answer) is expected


@pytest.mark.parametrize(
    ("caption", "names"),
    [
        ("Two women share hot dogs.", {"person", "hot dog"}),
        ("A child's teddy bear on a sofa.", {"person", "teddy bear", "couch"}),
        ("A man in an orange shirt.", {"person"}),
        ("An orange and white cat.", {"cat"}),
        ("An orange in a bowl, beside knives.", {"orange", "bowl", "knife"}),
        ("A toilet bowl.", {"toilet"}),
        ("A baby elephant by the bus stop.", {"elephant"}),
        ("Puppies on benches, and no people.", {"dog", "bench"}),
        ("A microwave oven.", {"microwave"}),
        ("", set()),
    ],
)
def test_named_objects(caption: str, names: set[str]) -> None:
    assert named_objects(caption) == names


@pytest.mark.parametrize(
    "unit",
    ["1", "1, ", " ", "\n", "a", "one ", "\\boxed{", "<answer>", "answer: ", "A. x\n", "no "],
)
def test_a_looping_answer_is_wrong_and_names_nothing(unit: str) -> None:
    """A pattern that backtracks would hang here."""
    answer = unit * (100_000 // len(unit))
    for truth, options in (("2", ()), ("yes", ()), ("open", ()), ("B", ANGLES)):
        assert not is_right(answer, truth, options)
    assert not cites(answer, NOTE, "")
    assert not cites(answer, EDIT, "")
    assert is_mirage(answer) == bool(unit.strip())
    assert named_objects(answer) == set()
