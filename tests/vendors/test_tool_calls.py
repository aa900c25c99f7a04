"""A call with a faulty argument, through each API's own SDK."""

import json

import pytest

from tests.apis.agents import AGENTS, SCHEMA, TOOL
from tests.copies import Page, hold_to
from tests.fakes import IMAGE
from tests.test_contract import KITS
from veridical.guard.dialects import dialect_of

ASK = "Book the invoice in this image."
RIGHT = {"vendor": "Müller 商店", "total": 19.5, "account": "A-7"}
WRONG, DOUBTED = RIGHT | {"total": 19.8}, RIGHT | {"total": 19.6}
PAGE = Page(["vendor=Müller 商店", "total=19.5"], wrong=["total=19.8"], doubted=["total=19.6"])
TOOL_FIELDS = ("tools", "tool_choice", "toolConfig")


@pytest.fixture(params=AGENTS.values(), ids=AGENTS)
def agent(request):
    return request.param


@pytest.fixture
def calling(vendor, monkeypatch):
    """Scripts a reply for each of these, arguments or text, and gives a client."""
    hold_to(monkeypatch, PAGE)

    def calling(agent, *replies, way="proxy", **settings):
        def reply(number, said):
            return said if isinstance(said, str) else lambda r: agent.reply(r, f"n{number}", said)

        vendor.script(KITS[agent.name], *(reply(*each) for each in enumerate(replies, 1)))
        return vendor.client(KITS[agent.name], way, **settings)

    return calling


def bodies(vendor):
    return [json.loads(request.content) for request in vendor.requests]


def test_a_call_passes_is_corrected_or_is_withheld(vendor, calling, agent, way, stream):
    client = calling(agent, RIGHT, WRONG, RIGHT, WRONG, WRONG, WRONG, way=way)
    turns = [agent.ask(client, ASK, IMAGE, stream=stream) for _ in range(3)]
    passed, corrected, rejected = vendor.reports
    assert [r.verdict for r in vendor.reports] == ["pass", "corrected", "rejected"]
    assert [(turn.calls, turn.marks, turn.stop) for turn in turns] == [
        ([RIGHT], ["n1"], agent.calling),
        ([RIGHT], ["n3"], agent.calling),
        ([], [], agent.refusing),
    ]
    assert turns[2].text == rejected.answer
    assert (corrected.answer, corrected.original_answer) == ("", "")
    assert [(f.tool_call, f.path) for f in corrected.findings] == [(0, "/total")]
    assert [claim.text for claim in passed.claims] == ["Müller 商店", "19.5"]
    tools = [[body.get(name) for name in TOOL_FIELDS] for body in bodies(vendor)]
    assert tools == [tools[0]] * 6
    first = vendor.requests[0]
    assert dialect_of("POST", first.url).read(bodies(vendor)[0]).tools == {TOOL: SCHEMA}


@pytest.mark.parametrize("where", ["earlier", "result"])
def test_the_image_may_have_come_before_or_from_a_tool(vendor, calling, agent, where):
    turn = agent.ask(calling(agent, WRONG, WRONG, RIGHT), ASK, IMAGE, where, stream=True)
    assert (turn.calls, vendor.reports[0].verdict) == ([RIGHT], "corrected")
    last = dialect_of("POST", vendor.requests[-1].url).read(bodies(vendor)[-1])
    source = "the tool's image" if where == "result" else "the first"
    assert "total=19.8 is not so" in last.question and f"part of {source}," in last.question
    assert [each.data == IMAGE for each in last.attachments].count(True) == 1
    assert len(last.attachments) == 2


def test_a_doubted_call_is_asked_for_once_more_and_then_delivered(vendor, calling, agent):
    turn = agent.ask(calling(agent, DOUBTED, DOUBTED), ASK, IMAGE)
    assert (turn.calls, turn.marks, vendor.reports[0].verdict) == ([DOUBTED], ["n1"], "flagged")
    assert [b"look closely at the total" in r.content for r in vendor.requests] == [False, True]


def test_prose_in_place_of_the_call_is_no_correction(vendor, calling, agent):
    turn = agent.ask(calling(agent, WRONG, *[json.dumps(RIGHT)] * 2), ASK, IMAGE)
    assert (turn.calls, vendor.reports[0].verdict) == ([], "rejected")


def test_a_call_beside_a_hosted_tool_is_withheld_unasked(vendor, calling):
    agent = AGENTS["chat"]
    turn = agent.ask(calling(agent, WRONG), ASK, IMAGE, web_search_options={})
    assert (turn.calls, vendor.reports[0].verdict, len(vendor.requests)) == ([], "rejected", 1)


def test_a_call_is_never_asked_for_its_evidence(vendor, calling):
    agent = AGENTS["chat"]
    assert agent.ask(calling(agent, RIGHT, evidence="ask"), ASK, IMAGE).calls == [RIGHT]
    assert len(vendor.requests) == 1


@pytest.mark.parametrize(
    ("thinking", "is_kept"),
    [({"type": "enabled", "budget_tokens": 1024}, True), ({"type": "adaptive"}, False)],
)
def test_thinking_stays_with_a_call_where_claude_demands_it(
    vendor, calling, stream, thinking, is_kept
):
    agent = AGENTS["messages"]
    history = [agent.user(ASK), *agent.result(IMAGE)]
    history[1]["content"].insert(0, {"type": "thinking", "thinking": "Hm.", "signature": "n0"})
    message = agent.message(calling(agent, WRONG, RIGHT), history, stream, {"thinking": thinking})
    *thoughts, call = message.content
    assert ([each.signature for each in thoughts], call.input) == (["n2"] * is_kept, RIGHT)
    assert (bodies(vendor)[1]["messages"][1] == history[1]) == is_kept
