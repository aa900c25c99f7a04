import json

import pytest

from tests.apis.gemini import said
from veridical import VeridicalError
from veridical.guard.dialects import CHAT
from veridical.guard.dialects.gemini import Gemini
from veridical.guard.dialects.messages import Messages
from veridical.guard.dialects.ollama import OllamaChat, OllamaGenerate
from veridical.guard.dialects.responses import Responses


@pytest.mark.parametrize("dialect", [CHAT, Gemini(), Messages(), OllamaChat(), Responses()])
def test_tools_that_nest_too_deeply_are_a_bad_request(dialect):
    tool = {}
    for _ in range(100_000):
        tool = {"items": tool}
    turns = [{"role": "user", "content": "Hi", "parts": [{"text": "Hi"}]}]
    with pytest.raises(VeridicalError, match="nested too deeply"):
        dialect.read({"messages": turns, "input": turns, "contents": turns, "tools": [tool]})


SCHEMA = {"type": "object", "properties": {"total": {"type": ["number", "null"]}}}
OPENAPI = {"type": "OBJECT", "properties": {"total": {"type": "NUMBER", "nullable": True}}}
FORMAT = {"type": "json_schema", "schema": SCHEMA}
TURNS = [{"role": "user", "content": "Hi", "parts": [{"text": "Hi"}]}]
HELLO = {"messages": TURNS, "input": TURNS, "contents": TURNS}


@pytest.mark.parametrize(
    ("dialect", "fields", "schema"),
    [
        (CHAT, {"response_format": {"type": "json_schema", "json_schema": FORMAT}}, SCHEMA),
        (CHAT, {"response_format": {"type": "json_object"}}, {}),
        (CHAT, {"response_format": {"type": "text"}}, None),
        (CHAT, {"structured_outputs": {"json": json.dumps(SCHEMA)}}, SCHEMA),
        (CHAT, {"structured_outputs": {"choice": ["yes", "no"]}}, None),
        (CHAT, {"json_schema": SCHEMA}, SCHEMA),
        (Responses(), {"text": {"format": FORMAT}}, SCHEMA),
        (Responses(), {"text": {"format": {"type": "json_object"}}}, {}),
        (Messages(), {"output_config": {"format": FORMAT}}, SCHEMA),
        (Messages(), {"output_format": FORMAT}, SCHEMA),
        (Gemini(), {"generationConfig": {"responseJsonSchema": SCHEMA}}, SCHEMA),
        (Gemini(), {"generation_config": {"response_schema": OPENAPI}}, SCHEMA),
        (Gemini(), {"generationConfig": {"responseMimeType": "application/json"}}, {}),
        (OllamaChat(), {"format": SCHEMA}, SCHEMA),
        (OllamaGenerate(), {"prompt": "Hi", "format": "json"}, {}),
    ],
)
def test_the_output_schema(dialect, fields, schema):
    assert dialect.read(HELLO | fields).schema == schema
    assert dialect.read(HELLO | {"prompt": "Hi"}).schema is None


BOOK = {"name": "book", "parameters": SCHEMA}
SCHEMAS = {"book": SCHEMA}


@pytest.mark.parametrize(
    ("dialect", "fields", "schemas"),
    [
        (CHAT, {"functions": [BOOK, {"name": "ping"}]}, SCHEMAS | {"ping": {}}),
        (CHAT, {"tools": [{"type": "custom", "custom": {"name": "run"}}, 5, {"name": []}]}, {}),
        (Responses(), {"tools": [{"type": "namespace", "name": "n", "tools": [BOOK]}]}, SCHEMAS),
        (Responses(), {"tools": [{"type": "web_search"}, {"type": "custom", "name": "run"}]}, {}),
        (
            Messages(),
            {"tools": [{"type": "custom", "name": "book", "input_schema": SCHEMA}]},
            SCHEMAS,
        ),
        (Messages(), {"tools": [{"type": "bash_20250124", "name": "bash"}]}, {}),
        (Gemini(), {"tools": {"functionDeclarations": [BOOK | {"parameters": OPENAPI}]}}, SCHEMAS),
        (
            Gemini(),
            {
                "tools": [
                    {"function_declarations": [{"name": "book", "parameters_json_schema": SCHEMA}]}
                ]
            },
            SCHEMAS,
        ),
    ],
)
def test_the_schemas_of_the_caller_s_tools(dialect, fields, schemas):
    assert dialect.read(HELLO | fields).tools == schemas


def deltas(*calls):
    return [{"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]} for call in calls]


def function(name, arguments, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


def block(index, name, *fragments):
    begun = {"type": "tool_use", "name": name, "input": {}}
    return [
        {"type": "content_block_start", "index": index, "content_block": begun},
        *({"index": index, "delta": {"partial_json": fragment}} for fragment in fragments),
    ]


def item(index, name, *fragments):
    begun = {"type": "function_call", "name": name, "arguments": ""}
    head = {"type": "response.function_call_arguments.delta", "output_index": index}
    return [
        {"type": "response.output_item.added", "output_index": index, "item": begun},
        *(head | {"delta": fragment} for fragment in fragments),
    ]


def leaf(path, **value):
    return {"functionCall": {"partialArgs": [{"jsonPath": path, **value}], "willContinue": True}}


PAY = {"to": "Zoë", "lines": [{"sum": 4}]}
TEXT = json.dumps(PAY)
HEAD, TAIL = TEXT[:9], TEXT[9:]
USES = [{"type": "tool_use", "name": "pay", "input": PAY}, block(1, "stop")[0]["content_block"]]
ITEMS = [item(0, "pay")[0]["item"] | {"arguments": TEXT}, item(1, "stop")[0]["item"]]
ITEMS[1]["arguments"] = "{}"
WHOLE = [function("pay", TEXT, id="a"), function("stop", "{}", id="b")]
CALLS = {
    "chat": (CHAT, [{"choices": [{"message": {"tool_calls": WHOLE}}]}]),
    "chat, interleaved": (
        CHAT,
        deltas(
            function("pay", HEAD, index=0, id="a"),
            function("stop", "{}", index=1, id="b"),
            function(None, TAIL, index=0),
        ),
    ),
    "chat, one index": (CHAT, deltas(*(call | {"index": 0} for call in WHOLE))),
    "chat, repeated names": (
        CHAT,
        deltas(function("pay", HEAD, id="a"), function("pay", TAIL, id="a"), WHOLE[1]),
    ),
    "responses": (Responses(), [{"output": ITEMS}]),
    "responses, streamed": (
        Responses(),
        [*item(0, "pay", HEAD, TAIL), *item(1, "stop", "{}"), {"response": {"output": []}}],
    ),
    "messages": (Messages(), [{"content": USES}]),
    "messages, streamed": (
        Messages(),
        [{"type": "message_start"}, *block(0, "pay", HEAD, TAIL), *block(1, "stop", "")],
    ),
    "gemini": (
        Gemini(),
        [said({"functionCall": {"name": "pay", "args": PAY}}, {"function_call": {"name": "stop"}})],
    ),
    "gemini, streamed": (
        Gemini(),
        [
            said({"functionCall": {"name": "pay", "willContinue": True}}),
            said(leaf("$.to", stringValue="Z"), leaf("$['to']", stringValue="oë")),
            said(leaf("$.lines[0].sum", numberValue=4), {"functionCall": {}}),
            said({"functionCall": {"name": "stop"}}),
        ],
    ),
    "ollama": (
        OllamaChat(),
        [{"message": {"tool_calls": [function(*call)]}} for call in (("pay", PAY), ("stop", {}))],
    ),
}


@pytest.mark.parametrize(("dialect", "reply"), CALLS.values(), ids=CALLS)
def test_tool_calls_come_whole(dialect, reply):
    before = json.dumps(reply)
    [answer] = dialect.answers(reply)
    calls = [(call.name, json.loads(call.arguments)) for call in answer.tool_calls]
    assert calls == [("pay", PAY), ("stop", {})]
    assert (answer.used_hosted_tools, answer.stop) == (False, "done")
    assert json.dumps(reply) == before
