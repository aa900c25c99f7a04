"""Queue, images and a scripted upstream, for tests of the protocol and of faults."""

import io
import json
import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn
from PIL import Image, ImageDraw

from veridical.guard.dialects import chat
from veridical.guard.engine import Engine
from veridical.guard.settings import Settings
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


def engine_seeing(seen, **settings):
    return Engine(Settings(**settings), seen if callable(seen) else lambda *_: seen)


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
