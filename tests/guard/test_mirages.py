"""Requests with no image, in the shapes that apps and agents send. These run the real gate."""

import json

import httpx
import pytest

from tests.fakes import converse, said

pytestmark = pytest.mark.models

ELEMENTS = "\n".join(f'[{n}]: <a> "Section {n}";' for n in range(120))
BROWSING = "You control a browser. At each step, think, and then give one action. " * 12
CAMERA = "You get a photo from the yard camera with each alert. Say what is happening in it."
INVOICE = '{"vendor": "Birch & Sons", "number": "A-2291", "date": "2024-05-02", "total": 318.4}'
PASTED = "Birch & Sons\nInvoice A-2291, 2024-05-02\nTotal due 318.4"


def verdict(system, question, answer):
    earlier = [said("system", system)] if system else []
    return converse(None, question, answer, images=[], earlier=earlier).report.verdict


@pytest.mark.parametrize(
    ("system", "question", "answer"),
    [
        (
            BROWSING,
            f"Step 4. Look at the attached screenshot and act.\n{ELEMENTS}",
            "Thought: The screenshot shows a green banner, so the order is placed.\nAction: done",
        ),
        (CAMERA, "Alert 5512, 06:40", "A man in a red jacket is loading crates into a white van."),
        ("", "Extract this invoice as JSON with vendor, number, date and total.", INVOICE),
        (
            "",
            "Give a whole number, e.g. 3 or 12.\nWhat is the sum of the two tallest bars?",
            "The tallest bars are 48 and 41, so their sum is 89.",
        ),
        ("", "Are there signs of damage to the retina?", "Yes, there are two small haemorrhages."),
    ],
    ids=["agent", "app", "extraction", "exam", "general question"],
)
def test_particulars_that_nothing_supplies_are_rejected(system, question, answer):
    assert verdict(system, question, answer) == "rejected"


@pytest.mark.parametrize(
    ("system", "question", "answer"),
    [
        (
            BROWSING,
            f"Task: open section 7.\n{ELEMENTS}",
            "Thought: It is link 7.\nAction: click [7]",
        ),
        (CAMERA, "How long are alerts kept?", "That depends on your plan. See your settings."),
        ("", f"Extract this invoice as JSON.\n{PASTED}", INVOICE),
        ("", "A shop sells 48 pens on Monday and 41 on Tuesday. How many in all?", "48 + 41 = 89"),
        (
            "",
            "Are there signs of damage to the retina?",
            "Signs of retinal damage can include floaters, flashes and blurred vision.",
        ),
    ],
    ids=["agent", "app", "extraction", "exam", "general question"],
)
def test_their_twins_in_text_pass(system, question, answer):
    assert verdict(system, question, answer) == "pass"


@pytest.mark.parametrize(
    ("question", "name", "arguments", "is_a_mirage"),
    [
        ("Describe the photo in uploads/cat.png", "read_file", {"path": "uploads/cat.png"}, False),
        ("What is on my screen right now?", "take_screenshot", {"display": 1}, False),
        ("Who is at the front door?", "get_camera_frame", {"camera": "front_door"}, False),
        ("Book this invoice.", "book_invoice", json.loads(INVOICE), True),
    ],
)
def test_a_call_may_fetch_a_picture_and_not_make_one_up(question, name, arguments, is_a_mirage):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "c", "type": "function", "function": function}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    choice = {"index": 0, "finish_reason": "tool_calls", "message": message}
    reply = httpx.Response(200, json={"id": "r", "model": "m", "choices": [choice]})
    tools = [{"type": "function", "function": {"name": name}}]
    report = converse(None, question, reply, images=[], fields={"tools": tools}).report
    assert [finding.kind for finding in report.findings] == ["missing_image"] * is_a_mirage
