"""Which words of an answer are taken for its reply."""

import pytest

from tests.claims.figures import RECEIPT
from tests.claims.statuses import refuted
from tests.fakes import check, scene

DOGS = scene("dog", "dog", "person")
COUNT, DESCRIBE, TOTAL = "How many dogs are there?", "Describe the image.", "What is the total?"
WHICH = "Is there a cat?\nA. No\nB. Yes"


@pytest.mark.parametrize(
    ("seen", "question", "answer"),
    [
        (RECEIPT, TOTAL, 'The total is 19.50.\n\n{"confidence": 0.9}'),
        (RECEIPT, TOTAL, '{"total": 19'),
        (DOGS, COUNT, 'There are 2 dogs.\n{"people": 1}'),
        (DOGS, COUNT, '2\n\nSources: ["1"]'),
        (DOGS, COUNT, '{"count": null, "confidence": 0}'),
        (DOGS, COUNT, "2. I don't think the answer is 5."),
        (DOGS, COUNT, "Correct answer: 2\nStudent answer: 5"),
        (DOGS, "Is there a dog?", "Yes. Your answer is No, which is incorrect."),
        (DOGS, "Is there a dog?", "~~No~~ Yes"),
        (DOGS, COUNT, "2 (answer: 5 is incorrect)"),
        (DOGS, COUNT, 'For example:\n{"answer": 5}\nIt is really 2.'),
        (DOGS, WHICH, "B. No, wait: it is the other one."),
        (DOGS, WHICH, "Option B: not so.\nOption A: so it is."),
        (DOGS, DESCRIBE, 'Two dogs.\n\nNot visible: ["cat", "car"]'),
        (DOGS, DESCRIBE, 'Two dogs.\n```js\n["cat"]\n```'),
    ],
)
def test_what_stands_beside_a_right_reply_is_not_taken_for_it(seen, question, answer):
    assert check(seen, question, answer).findings == []


@pytest.mark.parametrize(
    ("seen", "question", "answer", "wrong"),
    [
        (DOGS, WHICH, "<think>Hm.</think><answer>B</answer>", "B"),
        (DOGS, WHICH, '{"reasoning": "whiskers", "answer": "B"}', "B"),
        (DOGS, WHICH, "### Answer\nB", "B"),
        (DOGS, WHICH, "Answer - B", "B"),
        (DOGS, WHICH, "B. I checked. So there is no doubt.", "B"),
        (DOGS, WHICH, '```JSON\n{"answer": "B"}\n```', "B"),
        (DOGS, "Is there a cat?", "<answer>Yes</answer>", "Yes"),
        (DOGS, "Is there a cat?", "__Yes__", "Yes"),
        (DOGS, COUNT, "Counting them, the final answer is \\boxed{5}.", "5"),
        (DOGS, COUNT, 'Here it is.\n```json\n{"count": 5}\n```', "5"),
        (DOGS, COUNT, '{"dogs": 2, "cats": true}', "true"),
        (RECEIPT, TOTAL, '{"answer": "91.50"', "91.50"),
        (DOGS, DESCRIBE, "I see a cat by a flag of the U.S. Do you want more?", "a cat"),
        (DOGS, DESCRIBE, "There is no cat. a car is parked.", "a car"),
    ],
)
def test_a_wrong_reply_is_found_in_any_dress(seen, question, answer, wrong):
    assert refuted(seen, question, answer) == [wrong]
