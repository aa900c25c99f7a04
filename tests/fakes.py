"""Scenes, perception that gives them, images and a scripted upstream."""

import asyncio
import base64
import io
import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

import httpx
import uvicorn
from PIL import Image, ImageDraw

from veridical import Guard, Report, Settings
from veridical.guard.dialects import chat
from veridical.guard.engine import Engine
from veridical.guard.http.relay import relay
from veridical.perception.scene import Ceiling, Detection, Region, Scene, TextLine
from veridical.perception.sources.objects.calibration import Calibration

LABELS = Calibration.of("facebook/detr-resnet-50").labels


def line(text, row=0, sure=True):
    box = (10, 10 + 60 * row, 20 + 12 * len(text), 34 + 60 * row)
    return TextLine(text=text, box=box, score=0.99 if sure else 0.5, sure=sure)


def scene(*sure, possible=(), lines=(), cues=(), **fields):
    """A photo with these things in it, and nothing else that the detector knows."""
    objects = tuple(
        Detection(label=label, score=0.99, box=(50 * at, 200, 50 * at + 40, 300), sure=is_sure)
        for at, (label, is_sure) in enumerate(
            [(label, True) for label in sure] + [(label, False) for label in possible]
        )
    )
    defaults = {
        "width": 640,
        "height": 480,
        "is_photo": True,
        "objects": objects,
        "ceilings": tuple(Ceiling(label=label, missed=0) for label in LABELS),
        "lines": tuple(line(text, row) for row, text in enumerate(lines)),
    }
    defaults["regions"] = tuple(
        Region(text=each.text, box=each.box, cues=cues) for each in defaults["lines"]
    )
    return Scene(**defaults | fields)


def faintly(seen):
    """The same scene, from a detector that is near its thresholds."""
    weak = {
        name: tuple(fact.model_copy(update={"is_firm": False}) for fact in getattr(seen, name))
        for name in ("objects", "ceilings")
    }
    return seen.model_copy(update=weak)


def page(*lines):
    return scene(lines=lines, is_photo=False, ceilings=(), text_complete=True)


def drawing(size=(640, 480)):
    image = Image.linear_gradient("L").resize(size).convert("RGB")
    draw = ImageDraw.Draw(image)
    draw.ellipse((size[0] // 8, size[1] // 8, size[0] // 2, size[1] // 2), "red")
    draw.rectangle((12, 12, 200, 30), "blue")
    return image


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


IMAGE = saved(drawing())


def data_url(image):
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def perceiving(seen):
    """Perception that sees this scene, or the one that a dict has for the image's bytes.

    Like the real one it gives only the facts that were asked for, so a check that forgets to ask
    fails its tests.
    """

    def perceive(data, needs):
        full = seen[data] if isinstance(seen, dict) else seen
        is_searched = full.is_photo or needs.objects

        def sought(facts):
            is_open = full.takes_nouns
            return [f for f in facts if is_searched and (not is_open or f.label in needs.nouns)]

        given = {
            "objects": tuple(
                thing if thing.label in needs.colours else thing.model_copy(update={"shades": ()})
                for thing in sought(full.objects)
            ),
            "ceilings": tuple(sought(full.ceilings)),
            "doubtful": full.doubtful if is_searched else frozenset(),
            "takes_nouns": full.takes_nouns and is_searched,
            "symbols": full.symbols if needs.symbols else None,
            "genres": full.genres if needs.genres else (),
            "regions": tuple(each for each in full.regions if needs.insets or each.kind != "inset"),
        }
        return full.model_copy(update=given)

    return perceive


def engine_seeing(seen, **settings):
    """`seen` is what `perceiving` takes, or perception itself: the real one, or a faulty one."""
    return Engine(Settings(**settings), seen if callable(seen) else perceiving(seen))


def guard_seeing(seen, **settings):
    guard = Guard.__new__(Guard)
    guard._engine = engine_seeing(seen, **settings)
    return guard


def see_everywhere(monkeypatch, seen):
    """For the ways in that load their own models: `Guard()`, `wrap` and the commands."""
    perceive = seen if callable(seen) else perceiving(seen)
    monkeypatch.setattr("veridical.guard.engine.Perceiver", lambda *_: perceive)


def report_everywhere(monkeypatch, report):
    """Whatever a command checks, this is the report."""
    monkeypatch.setattr(Engine, "check", lambda *_: report)


def comparing(comparison):
    """Within it, any two images that a guard hasn't met yet compare like this."""
    return mock.patch("veridical.perception.queue.compare", lambda *_: comparison)


def check(seen, question, answer, **settings):
    """The report on an answer about one image."""
    return guard_seeing(seen, **settings).check([IMAGE], question=question, answer=answer)


def said(role, text, *images):
    """A message of Chat Completions. An image is bytes, or a URL."""
    urls = [image if isinstance(image, str) else data_url(image) for image in images]
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": role, "content": [*parts, {"type": "text", "text": text}] if parts else text}


@dataclass
class Sent:
    """A request that the upstream got. `text` and `images` are those of its last message."""

    body: dict

    @property
    def _parts(self):
        content = self.body["messages"][-1]["content"]
        return [{"text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return " ".join(part["text"] for part in self._parts if "text" in part)

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self._parts if "image_url" in part]
        return [base64.b64decode(url.partition(",")[2]) for url in urls]


@dataclass
class Talk:
    report: Report
    reply: dict
    """The body that the caller got."""
    requests: list[Sent]

    @property
    def requeries(self):
        return self.requests[1:]


def converse(seen, question, *replies, images=(IMAGE,), earlier=(), fields=(), **settings):
    """One guarded call to Chat Completions, in this process. The last reply is repeated.

    `question` is the user's text, or a whole message. `earlier` holds the messages before it, a
    system prompt among them, and `fields` the rest of the request.
    """
    last = said("user", question, *images) if isinstance(question, str) else question
    body = {"model": "m", "messages": [*earlier, last], **dict(fields)}
    request = httpx.Request("POST", "http://test/v1/chat/completions", json=body)
    upstream = Scripted(*replies, *replies[-1:] * 9)
    reply = asyncio.run(relay(engine_seeing(seen, **settings), request, upstream.send)).json()
    requests = [Sent(json.loads(each.content)) for each in upstream.requests]
    return Talk(Report.model_validate(reply["veridical"]), reply, requests)


class Scripted:
    """An upstream that gives these replies in turn: text, a response, or an error to raise."""

    name = "scripted"

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []

    async def send(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, httpx.Response):
            return reply
        return completion(json.loads(request.content), reply, f"call-{len(self.requests)}")

    async def aclose(self):
        pass


def completion(request, text, call_id="call", prompt_tokens=900):
    stream = request.get("stream", False)
    head = chat.envelope(request, stream) | {"id": call_id, "vendor_field": 7}
    usage = chat.usage_of(prompt_tokens, 5)
    if not stream:
        choice = chat.choice(0, "stop", message={"role": "assistant", "content": text})
        return httpx.Response(200, json=head | {"choices": [choice], "usage": usage})
    deltas = [{"role": "assistant", "content": text[:1]}, {"content": text[1:]}]
    events = [head | {"choices": [chat.choice(0, None, delta=delta)]} for delta in deltas]
    events.append(head | {"choices": [chat.choice(0, "stop", delta={})]})
    events.append(head | {"choices": [], "usage": usage})
    return event_stream(chat.Chat().join(events))


def event_stream(content):
    return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=content)


@contextmanager
def serving(app):
    """Runs an ASGI app on a free loopback port, and gives its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def closed_port():
    """The URL of a port that is ours, and refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"
