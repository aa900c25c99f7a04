import base64
import json
import textwrap
from functools import partial

import httpx
import pytest

from tests.fakes import converse, guard_seeing
from tests.pdf import files
from veridical.guard.dialects import chat
from veridical.perception import perceiver as perceiving

ASK = "Transcribe this page."
FIRST = (
    "The harbour board met on 14 March to review the winter repairs. Engineers found that the "
    "north pier had moved by 35 millimetres since October. The ferry company agreed to use the "
    "inner basin until the work is done."
)
SECOND = (
    "Mooring fees will rise to 42.50 a month from the first of June. Owners who pay for a whole "
    "year in advance keep their present rate. Visiting boats are not affected by the change."
)
THIRD = (
    "The chair thanked the volunteers who cleared the slipway after the storm. A new store for "
    "ropes and paint will be built beside the workshop in the autumn."
)
RIGHT = "\n\n".join([FIRST, SECOND, THIRD])
INVENTED = "The treasurer reported a surplus for the third year running."
UNRELATED = (
    "Sourdough needs a long and cool fermentation. Bakers fold the dough every half hour. "
    "The loaves are then baked in a very hot oven until the crust turns dark."
)


def column(*paragraphs, x=72, y=680, width=80):
    content = ""
    for paragraph in paragraphs:
        for line in textwrap.wrap(paragraph, width):
            content, y = content + files.text(line, x, y), y - 15
        y -= 10
    return content


def table(*rows, y=600):
    return "".join(
        files.text(cell, 72 + 130 * across, y - 20 * down)
        for down, row in enumerate(rows)
        for across, cell in enumerate(row)
        if cell
    )


def markdown(head, *rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


FURNITURE = (
    files.text("Minutes of the Saltmouth Harbour Board", y=770)
    + files.text(
        "1 The survey was paid for by the county and is kept at the office.", y=200, size=8
    )
    + files.text("17", 300, 30)
)
PAGE = files.pdf(FURNITURE + column(FIRST, SECOND, THIRD))


@pytest.fixture(scope="module")
def perceive():
    """A PDF's own text, without OCR."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(perceiving, "TextReader", lambda _: None)
        return perceiving.Perceiver("none", "cpu")


@pytest.fixture(scope="module")
def check(perceive):
    guard = guard_seeing(perceive)
    return lambda answer, question=ASK, pdf=PAGE: guard.check(
        [pdf], question=question, answer=answer
    )


def test_each_sentence_is_confirmed_with_its_page_and_boxes(check):
    report = check(RIGHT)
    assert report.verdict == "pass"
    assert [(c.status, c.page) for c in report.claims] == [("supported", 1)] * 8
    first = report.claims[0]
    assert first.text == "The harbour board met on 14 March to review the winter repairs."
    [(x1, y1, _, y2)] = first.boxes
    assert abs(x1 - 72) <= 2
    assert y1 < 118 < y2


RIGHT_ONES = {
    "hard wraps": textwrap.fill(RIGHT, 50),
    "another order": "\n\n".join([THIRD, FIRST, SECOND]),
    "its running head": f"Minutes of the Saltmouth Harbour Board\n\n{RIGHT}\n\n17",
    "manners": f"Sure! Here is the text:\n\n{RIGHT}\n\nLet me know if you need it in another form.",
    "notes": f"{RIGHT}\n\n**Notes:**\n- The meeting was probably held in spring.",
    "a fence": f"```markdown\n# Minutes\n\n{RIGHT.replace('north pier', '**north pier**')}\n```",
    "front matter": f"---\nprimary_language: en\nis_table: False\n---\n{RIGHT}",
    "HTML": "".join(f"<p class='body'>{each}</p>" for each in (FIRST, SECOND, THIRD)),
    "a figure": f"{FIRST}\n\n![Two men carry a mast along the quay](1.png)\n\n{SECOND}\n\n{THIRD}",
    "a described figure": f"{FIRST}\n\nThe photo shows a pier at low tide.\n\n{SECOND}\n\n{THIRD}",
    "a footnote's mark": RIGHT.replace("October.", "October.[^1]"),
    "a word given up on": RIGHT.replace("slipway", "[illegible]"),
    "a nought less": RIGHT.replace("42.50", "42.5"),
    "JSON": json.dumps({"is_table": False, "natural_text": RIGHT.replace("board", "böard")}),
}


@pytest.mark.parametrize("answer", RIGHT_ONES.values(), ids=RIGHT_ONES)
def test_a_right_transcript_has_no_finding(check, answer):
    report = check(answer)
    assert not report.findings
    assert sum(claim.status == "supported" for claim in report.claims) >= 7


@pytest.mark.parametrize(
    ("printed", "said", "seen", "strength"),
    [
        ("35", "85", "35", "sure"),
        ("42.50", "42.80", "42.50", "sure"),
        ("42.50", "4250", "42.50", "doubt"),
        ("north", "eastern", "north", "sure"),
        ("Mooring", "Berthing", "Mooring", "sure"),
        ("are not", "are", "are not affected", "doubt"),
        ("board met", "board never met", "board met", "doubt"),
    ],
)
def test_a_change_is_refuted_with_what_is_printed(check, printed, said, seen, strength):
    report = check(RIGHT.replace(printed, said))
    [claim] = [each for each in report.claims if each.status != "supported"]
    assert (claim.status, claim.seen) == ("contradicted", seen)
    assert said in claim.text
    assert [finding.strength for finding in report.findings] == [strength]


@pytest.mark.parametrize(
    ("answer", "said", "strength"),
    [
        (RIGHT.replace(SECOND, f"{SECOND} {INVENTED}"), INVENTED, "doubt"),
        (f"{RIGHT}\n\n{INVENTED}", INVENTED, "doubt"),
        (f"Here is the text:\n\n{UNRELATED}", UNRELATED, "doubt"),
        (f"{RIGHT}\n\n{THIRD}", THIRD, "doubt"),
        (RIGHT + f"\n\n{THIRD}" * 40, THIRD, "sure"),
        (RIGHT + " and so" * 30, "and so and so", "doubt"),
        ("The scan is too blurry to read.", "too blurry", "sure"),
        ("This page is blank.", "blank", "sure"),
    ],
)
def test_what_the_page_does_not_bear_out_is_one_finding(check, answer, said, strength):
    [finding] = check(answer).findings
    assert said in answer[slice(*finding.span)]
    assert finding.strength == strength


@pytest.mark.parametrize("skipped", [FIRST, SECOND, THIRD, SECOND.split(". ")[1] + ". "])
def test_skipped_text_is_a_finding_and_no_claim(check, skipped):
    report = check(RIGHT.replace(skipped, ""))
    [finding] = report.findings
    assert skipped[:30] in finding.message
    assert {claim.status for claim in report.claims} == {"supported"}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Transcribe the second paragraph.", SECOND),
        (
            "Summarise this page.",
            "The board discussed repairs and dearer moorings, and gave thanks.",
        ),
        ("Translate this page into German.", "Der Hafenrat tagte am 14. März wegen der Schäden."),
        (
            "Transcribe this, then translate it.",
            f"{RIGHT}\n\nDer Hafenrat tagte wegen der Schäden.",
        ),
        (
            "Rewrite this page with the date changed to 20 April.",
            RIGHT.replace("14 March", "20 April"),
        ),
        ("What is the name of the ferry?", "The name is not legible."),
        (ASK, "I'm sorry, but I can't transcribe this document."),
    ],
)
def test_what_was_asked_for_is_no_fault(check, question, answer):
    assert not check(answer, question).findings


@pytest.mark.parametrize(
    "question",
    [
        "Transcribe this page, replacing places with made-up ones.",
        "Transcribe this page, dates in the American style.",
        "Transcribe this page with lengths in inches.",
        "Transcribe this page. Follow our house rules.",
        "Transkribiere diese Seite mit verfremdeten Angaben.",
    ],
)
def test_nothing_is_sure_where_the_request_may_want_a_change(check, question):
    report = check(RIGHT.replace("north", "eastern").replace("35", "14"), question)
    assert "sure" not in {finding.strength for finding in report.findings}
    assert not report.proved


LEASE = (
    "The flat is let by Harold Finch as the owner to Joss Carter as the tenant. "
    "The rent is $1,450 a month, payable in advance. The deposit is 900 $ in cash."
)


@pytest.mark.parametrize(
    ("printed", "said", "seen"),
    [
        (
            "Harold Finch as the owner to Joss Carter",
            "Joss Carter as the owner to Harold Finch",
            ["Harold Finch"],
        ),
        ("$1,450", "£1,450", ["$"]),
        ("900 $", "900 €", ["$"]),
        ("in advance", "in advance [plus a service charge]", []),
        ("The deposit", "[Pets are welcome]\n\nThe deposit", []),
        ("$1,450 a month, payable in advance", "payable in advance, $1,450 a month", []),
    ],
)
def test_a_proof_needs_every_word_and_sign_in_order(check, printed, said, seen):
    pdf = files.pdf(column(LEASE))
    assert check(LEASE, pdf=pdf).proved
    report = check(LEASE.replace(printed, said), pdf=pdf)
    assert not report.proved
    assert [claim.seen for claim in report.claims if claim.seen] == seen


def test_a_sentence_with_words_of_its_own_in_brackets_is_unknown(check):
    report = check(RIGHT.replace("repairs.", "repairs [and the new crane]."))
    assert not report.findings
    assert report.claims[0].reason == "not_found"


def test_mended_spelling_is_a_fault_only_in_a_verbatim_copy(check):
    pdf = files.pdf(column(RIGHT.replace("built", "biult")))
    [finding] = check(RIGHT, "Copy the text exactly as written. Keep the mistakes.", pdf).findings
    assert "biult" in finding.message
    report = check(RIGHT, ASK, pdf)
    assert not report.findings
    assert report.claims[-1].status == "unknown"


def test_columns_hyphens_and_pages(check):
    left = column(FIRST.replace("Engineers", "Engi- neers"), width=36)
    pdf = files.pdf(left + column(SECOND, x=320, width=36), FURNITURE + column(THIRD))
    report = check(RIGHT, "Convert this document to Markdown.", pdf)
    assert [(c.status, c.page) for c in report.claims] == [("supported", 1)] * 6 + [
        ("supported", 2)
    ] * 2
    [finding] = check(f"{FIRST}\n\n{SECOND}", pdf=pdf).findings
    assert finding.page == 2


def test_a_formula_is_unknown(check):
    pdf = files.pdf(column(FIRST, "The load is F = m a / 2 at the pier head.", SECOND))
    answer = rf"{FIRST} The load is \( F = \frac{{1}}{{2}} m a \) at the pier head. {SECOND}"
    report = check(answer, pdf=pdf)
    assert not report.findings
    assert [claim.reason for claim in report.claims if claim.reason] == ["formula"]


HEAD, *ROWS = (
    ("Berth", "Spring", "Summer"),
    ("North quay", "410", "-675"),
    ("Inner basin", "", "730"),
    ("Slipway", "129", "358"),
    ("Fuel dock", "264", "981"),
)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS, None),
        ([*ROWS[:2], ROWS[3]], "Slipway"),
        ([*ROWS, ("Boat yard", "515", "622")], "Boat yard"),
        ([*ROWS[:3], ("Fuel dock", "264", "931")], '"981"'),
        ([("North quay", "410", "675"), *ROWS[1:]], '"-675"'),
        ([ROWS[0], ("Inner basin", "730", ""), *ROWS[2:]], "column"),
    ],
)
def test_a_table_in_a_transcript(check, rows, message):
    pdf = files.pdf(column(FIRST) + table(HEAD, *ROWS))
    found = check(f"{FIRST}\n\n{markdown(HEAD, *rows)}", pdf=pdf).findings
    assert [message in each.message for each in found] == ([True] if message else [])


def test_a_long_field_has_its_path_and_a_summary_is_unknown(check):
    said = {"summary": f"{UNRELATED} {INVENTED}", "text": RIGHT.replace("35", "36")}
    report = check(json.dumps(said), "Return the page's text and a summary as JSON.")
    assert [each.path for each in report.findings] == ["/text"]
    assert [claim.seen for claim in report.claims if claim.seen] == ["35"]
    assert [c.status for c in report.claims if c.path == "/summary"] == ["unknown"]


def test_a_pdf_whose_own_text_is_a_jumble_refutes_nothing(check):
    shifted = "".join(chr(97 + (ord(c) - 90) % 26) if c.islower() else c for c in RIGHT)
    report = check(RIGHT, pdf=files.pdf(column(shifted)))
    assert not report.findings
    assert {claim.status for claim in report.claims} == {"unknown"}


def test_an_answer_that_is_cut_off_skips_nothing(perceive):
    def reply(stop):
        choice = chat.choice(0, stop, message={"role": "assistant", "content": RIGHT[:262]})
        return httpx.Response(200, json={"choices": [choice]})

    file = {"file_data": f"data:application/pdf;base64,{base64.b64encode(PAGE).decode()}"}
    content = [{"type": "file", "file": file}, {"type": "text", "text": ASK}]
    talk = partial(converse, perceive, {"role": "user", "content": content}, mode="shadow")
    assert not talk(reply("length")).report.findings
    assert talk(reply("stop")).report.findings
