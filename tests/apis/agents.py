"""An agent's side of each API: files and a tool in the request, and calls in the reply.

A stream has its arguments in fragments wherever the API cuts them up.
"""

import base64
import json
from dataclasses import dataclass
from typing import Any

import httpx

from tests.apis import gemini, messages, ollama_api, responses
from tests.fakes import event_stream
from veridical.guard.dialects import CHAT

TOOL = "book"
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}}
FUNCTION = {"name": TOOL, "parameters": SCHEMA}


@dataclass
class Turn:
    calls: list[dict]
    """The arguments of each."""
    marks: list[str]
    """What ties each call to the next request: its id, or its signature."""
    stop: str
    text: str


def encoded(data):
    return base64.b64encode(data).decode()


def media_type(data):
    return "application/pdf" if data.startswith(b"%PDF") else "image/png"


def url_of(data):
    return f"data:{media_type(data)};base64,{encoded(data)}"


def fragments(arguments):
    text = json.dumps(arguments, ensure_ascii=False)
    return [text[at : at + 7] for at in range(0, len(text), 7)]


def is_streamed(request):
    return json.loads(request.content).get("stream")


class Agent:
    name: str
    calling: str
    """The stop reason of a reply that calls."""
    refusing: str

    def ask(self, client, question, file, where="question", *, stream=False, **fields) -> Turn:
        """`where` the file is: with the "question", in an "earlier" turn, or in a "result"."""
        history = {
            "question": lambda: [self.user(question, file)],
            "earlier": lambda: [self.user("Here.", file), self.model("OK."), self.user(question)],
            "result": lambda: [self.user(question), *self.result(file)],
        }
        return self.turn(client, history[where](), stream, fields)

    def model(self, text) -> Any:
        return {"role": "assistant", "content": text}

    def user(self, text, file=None):
        return {"role": "user", "content": [self.part(file), self.text(text)] if file else text}

    def text(self, text):
        return {"type": "text", "text": text}


class ChatAgent(Agent):
    name, calling, refusing = "chat", "tool_calls", "stop"

    def part(self, file):
        if file.startswith(b"%PDF"):
            return {"type": "file", "file": {"filename": "a.pdf", "file_data": url_of(file)}}
        return {"type": "image_url", "image_url": {"url": url_of(file)}}

    def result(self, file):
        call = {"id": "c", "type": "function", "function": {"name": "open", "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": "c", "content": [self.part(file)]}
        return [{"role": "assistant", "tool_calls": [call]}, result]

    def turn(self, client, history, stream, fields):
        tools = [{"type": "function", "function": FUNCTION}]
        given = {"model": "m", "messages": history, "tools": tools, "tool_choice": "required"}
        if stream:
            with client.chat.completions.stream(**given | fields) as events:
                [choice] = events.get_final_completion().choices
        else:
            [choice] = client.chat.completions.create(**given | fields).choices
        calls = choice.message.tool_calls or []
        arguments = [json.loads(call.function.arguments) for call in calls]
        return Turn(arguments, [c.id for c in calls], choice.finish_reason, choice.message.content)

    def reply(self, request, mark, arguments):
        head = {"id": mark, "model": "m", "created": 1, "usage": {"prompt_tokens": 900}}
        call, end = {"id": mark, "type": "function"}, {"index": 0, "finish_reason": self.calling}
        if not is_streamed(request):
            call["function"] = {"name": TOOL, "arguments": "".join(fragments(arguments))}
            choice = end | {"message": {"role": "assistant", "tool_calls": [call]}}
            return httpx.Response(200, json=head | {"choices": [choice]})
        pieces = [call | {"function": {"name": TOOL, "arguments": ""}}]
        pieces += [{"function": {"arguments": text}} for text in fragments(arguments)]
        deltas = [{"role": "assistant"}, *({"tool_calls": [p | {"index": 0}]} for p in pieces)]
        choices = [*({"index": 0, "delta": delta} for delta in deltas), end | {"delta": {}}]
        head["object"] = "chat.completion.chunk"
        return event_stream(CHAT.join([head | {"choices": [each]} for each in choices]))


class ResponsesAgent(Agent):
    name, calling, refusing = "responses", "completed", "completed"

    def text(self, text):
        return {"type": "input_text", "text": text}

    def part(self, file):
        if file.startswith(b"%PDF"):
            return {"type": "input_file", "filename": "a.pdf", "file_data": url_of(file)}
        return {"type": "input_image", "image_url": url_of(file)}

    def result(self, file):
        call = {"type": "function_call", "call_id": "c", "name": "open", "arguments": "{}"}
        return [call, {"type": "function_call_output", "call_id": "c", "output": [self.part(file)]}]

    def turn(self, client, history, stream, fields):
        tools = [{"type": "function"} | FUNCTION]
        given = {"model": "m", "input": history, "tools": tools, "tool_choice": "required"}
        if stream:
            with client.responses.stream(**given | fields) as events:
                response = events.get_final_response()
        else:
            response = client.responses.create(**given | fields)
        calls = [item for item in response.output if item.type == "function_call"]
        arguments = [json.loads(call.arguments) for call in calls]
        return Turn(arguments, [c.call_id for c in calls], response.status, response.output_text)

    def reply(self, request, mark, arguments):
        call = {"type": "function_call", "id": "f", "call_id": mark, "name": TOOL}
        response = responses.body(call | {"arguments": "".join(fragments(arguments))})
        if not is_streamed(request):
            return httpx.Response(200, json=response)
        *begun, added, done, completed = responses.events_of(response)
        delta = {"type": "response.function_call_arguments.delta", "item_id": "f"}
        delta |= {"output_index": 0, "sequence_number": 3}
        deltas = [delta | {"delta": text} for text in fragments(arguments)]
        added["item"] = call | {"arguments": ""}
        return responses.named_stream([*begun, added, *deltas, done, completed])


class MessagesAgent(Agent):
    name, calling, refusing = "messages", "tool_use", "refusal"

    def part(self, file):
        source = {"type": "base64", "media_type": media_type(file), "data": encoded(file)}
        return {"type": "document" if file.startswith(b"%PDF") else "image", "source": source}

    def result(self, file):
        call = {"type": "tool_use", "id": "c", "name": "open", "input": {}}
        result = {"type": "tool_result", "tool_use_id": "c", "content": [self.part(file)]}
        return [self.model([call]), {"role": "user", "content": [result]}]

    def message(self, client, history, stream, fields):
        given = {"model": "m", "max_tokens": 50, "messages": history}
        given |= {"tools": [{"name": TOOL, "input_schema": SCHEMA}], "tool_choice": {"type": "any"}}
        if not stream:
            return client.messages.create(**given | fields)
        with client.messages.stream(**given | fields) as events:
            return events.get_final_message()

    def turn(self, client, history, stream, fields):
        message = self.message(client, history, stream, fields)
        calls = [block for block in message.content if block.type == "tool_use"]
        text = "".join(block.text for block in message.content if block.type == "text")
        return Turn([c.input for c in calls], [c.id for c in calls], message.stop_reason, text)

    def reply(self, request, mark, arguments):
        thought = {"type": "thinking", "thinking": "Hm.", "signature": mark}
        call = {"type": "tool_use", "id": mark, "name": TOOL, "input": arguments}
        message = messages.body(thought, call) | {"stop_reason": self.calling}
        if not is_streamed(request):
            return httpx.Response(200, json=message)
        events = messages.events_of(message | {"content": [thought, call | {"input": {}}]})
        deltas = ({"type": "input_json_delta", "partial_json": t} for t in fragments(arguments))
        events[-3:-3] = [{"type": "content_block_delta", "index": 1, "delta": d} for d in deltas]
        return responses.named_stream(events)


class GeminiAgent(Agent):
    name, calling, refusing = "gemini", "STOP", "OTHER"

    def part(self, file):
        return {"inline_data": {"mime_type": media_type(file), "data": file}}

    def user(self, text, file=None):
        return {"role": "user", "parts": [*([self.part(file)] if file else []), {"text": text}]}

    def model(self, text):
        return {"role": "model", "parts": [{"text": text}]}

    def result(self, file):
        result = {"name": "open", "response": {"output": "Done."}, "parts": [self.part(file)]}
        call = {"role": "model", "parts": [{"function_call": {"name": "open", "args": {}}}]}
        return [call, {"role": "user", "parts": [{"function_response": result}]}]

    def turn(self, client, history, stream, fields):
        config = {"tools": [{"function_declarations": [FUNCTION]}]}
        config["tool_config"] = {"function_calling_config": {"mode": "ANY"}}
        given = {"model": "m", "contents": history, "config": config | fields}
        api = client.models
        replies = (
            api.generate_content_stream(**given) if stream else [api.generate_content(**given)]
        )
        candidates = [reply.candidates[0] for reply in replies]
        parts = [part for candidate in candidates for part in candidate.content.parts]
        calls = [part for part in parts if part.function_call]
        marks = [part.thought_signature.decode() for part in calls]
        text = "".join(part.text or "" for part in parts)
        return Turn(
            [p.function_call.args for p in calls], marks, candidates[-1].finish_reason, text
        )

    def reply(self, request, mark, arguments):
        call = {"functionCall": {"name": TOOL, "args": arguments}}
        call["thoughtSignature"] = encoded(mark.encode())
        if "stream" not in request.url.path:
            return httpx.Response(200, json=gemini.said(call, finishReason="STOP"))
        return gemini.streamed(gemini.said(call), gemini.said({"text": ""}, finishReason="STOP"))


class OllamaAgent(Agent):
    name, calling, refusing = "ollama-chat", "stop", "stop"

    def user(self, text, file=None):
        return {"role": "user", "content": text, "images": [file] if file else None}

    def result(self, file):
        calls = [{"function": {"name": "open", "arguments": {}}}]
        result = {"role": "tool", "content": "Done.", "images": [file]}
        return [{"role": "assistant", "tool_calls": calls}, result]

    def turn(self, client, history, stream, fields):
        tools = [{"type": "function", "function": FUNCTION}]
        reply = client.chat("m", history, tools=tools, stream=stream, **fields)
        replies = list(reply) if stream else [reply]
        calling = [each for each in replies if each.message.tool_calls]
        calls = [call.function.arguments for each in calling for call in each.message.tool_calls]
        text = "".join(each.message.content or "" for each in replies)
        return Turn(calls, [each.created_at for each in calling], replies[-1].done_reason, text)

    def reply(self, request, mark, arguments):
        """Its SDK keeps no id, so the time stands for one."""
        head, said = {"model": "m", "created_at": mark}, {"role": "assistant", "content": ""}
        calls = {"tool_calls": [{"function": {"name": TOOL, "arguments": arguments}}]}
        event = head | {"message": said | calls, "done": False}
        if not is_streamed(request):
            return httpx.Response(200, json=event | ollama_api.END)
        return ollama_api.streamed(event, head | {"message": said} | ollama_api.END)


_ALL = (ChatAgent(), ResponsesAgent(), MessagesAgent(), GeminiAgent(), OllamaAgent())
AGENTS = {agent.name: agent for agent in _ALL}
