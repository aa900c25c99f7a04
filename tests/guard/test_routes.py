"""Images that are lost behind the guard."""

import asyncio
import io
import json

import httpx
import pytest
from PIL import Image

from tests.fakes import IMAGE, Scripted, completion, engine_seeing, saved, scene
from veridical import Settings
from veridical._cli.diagnosing.routes import diagnose
from veridical.benchmarks.running.wire import chat_request
from veridical.benchmarks.samples import photo
from veridical.guard.dialects import CHAT
from veridical.guard.dialects.fields import text_of
from veridical.guard.http.calls import Line
from veridical.guard.http.relay import relay
from veridical.guard.routes import probes
from veridical.guard.upstreams.local import Local
from veridical.perception.images.decode import decode


class Route:
    """A model that names a test image's colour by `reads`, at `image_tokens` an image."""

    def __init__(self, reads, image_tokens=0, usage=True, answer="A dog."):
        self.reads, self.image_tokens, self.usage, self.answer = reads, image_tokens, usage, answer
        self.calls = 0

    async def send(self, request):
        self.calls += 1
        body = json.loads(request.content)
        images = [attachment.data for attachment in CHAT.read(body).attachments]
        colour = next((c for c in probes.PAINTS if probes.swatch(c) in images), None)
        text = self.answer if IMAGE in images else self.reads(colour)
        if text is None:
            return httpx.Response(400)
        tokens = 20 + self.image_tokens * len(images) if self.usage else 0
        return completion(body, text, prompt_tokens=tokens)


def ask(engine, send, image=IMAGE, key="a", **fields):
    request = chat_request({"model": "m", **fields}, "What is in this photo?", [image])
    request.headers["authorization"] = key
    return relay(engine, request, send)


def verdicts(route, *keys, **settings):
    async def run():
        engine = engine_seeing(scene("dog"), **settings)
        replies = await asyncio.gather(*(ask(engine, route.send, key=key) for key in keys))
        return [reply.headers["x-veridical-verdict"] for reply in replies]

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("route", "verdict", "calls"),
    [
        (Route(str, image_tokens=64), "pass", 1),
        (Route(str, usage=False), "pass", 3),
        (Route(str, image_tokens=1), "pass", 3),
        (Route(lambda colour: "Blue."), "rejected", 4),
        (Route(lambda colour: "Blue.", usage=False), "rejected", 4),
        (Route(lambda colour: "Blue.", image_tokens=12), "rejected", 4),
        (Route(lambda _: "I see no image.", 900, answer="I can't see an image."), "rejected", 4),
        (Route(str, 900, answer="I can't see an image."), "pass", 3),
        (Route(lambda colour: "Brown." if colour else "Blue.", usage=False), "unchecked", 4),
        (Route(lambda colour: None), "unchecked", 3),
    ],
    ids=[
        *("healthy", "no usage", "one token an image", "stripped", "stripped, no usage"),
        *("replaced by a notice", "says so", "says so wrongly", "weak", "refuses the test"),
    ],
)
def test_routes(route, verdict, calls):
    assert (verdicts(route, "a"), route.calls) == ([verdict], calls)


def test_a_route_is_tested_once_for_each_key():
    route = Route(lambda colour: "Blue.")
    assert verdicts(route, "a", "a", "a", "b") == ["rejected"] * 4
    assert route.calls == 4 + 2 * 3


def test_shadow_mode_makes_no_test_call():
    route = Route(lambda colour: "Blue.")
    verdicts(route, "a", mode="shadow")
    assert route.calls == 1


def stripping(send, calls):
    async def gateway(request):
        calls.append(body := json.loads(request.content))
        for message in body["messages"]:
            message["content"] = text_of(message["content"])
        return await send(httpx.Request("POST", request.url, json=body))

    return gateway


@pytest.mark.models
def test_a_gateway_that_strips_images_before_a_real_model(small_vlm):
    async def run():
        engine, local, calls = engine_seeing(scene("cat")), Local(small_vlm), []
        image = saved(photo("cat"))
        lost = await ask(engine, stripping(local.send, calls), image, max_tokens=4)

        async def counted(request):
            calls.append(request)
            return await local.send(request)

        calls.clear()
        await ask(engine, counted, image, key="healthy", max_tokens=4)
        return lost.json()["veridical"]["findings"][0]["kind"], len(calls)

    assert asyncio.run(run()) == ("dropped_image", 1)


def test_the_doctor_stops_at_a_rate_limit_and_concludes_nothing():
    upstream = Scripted(httpx.Response(429))

    async def run():
        request = httpx.Request("POST", "http://u/chat/completions")
        line = Line(CHAT, request, {}, upstream.send, Settings())
        return [result.detail async for result in diagnose(line.probe)]

    assert ["rate limit" in detail for detail in asyncio.run(run())] == [True] * 4
    assert len(upstream.requests) == 1


def test_the_doctor_tells_each_loss_apart():
    async def flawed(request):
        """Sees only a user's first image, as it is stored."""
        body = json.loads(request.content)
        seen = [a.data for a in CHAT.read(body).attachments if not a.from_tool][:1]
        top = Image.open(io.BytesIO(seen[0])).getpixel((5, 5)) if seen else (0, 0, 255)
        paints = {c: decode(probes.swatch(c)).pixels.getpixel((0, 0)) for c in probes.PAINTS}
        name = min(
            paints, key=lambda c: sum(abs(a - b) for a, b in zip(paints[c], top, strict=True))
        )
        return completion(body, name, prompt_tokens=20 + 90 * len(seen))

    async def run():
        request = httpx.Request("POST", "http://u/chat/completions")
        line = Line(CHAT, request, {}, flawed, Settings())
        return [result async for result in diagnose(line.probe)]

    user, tool, two, rotation = asyncio.run(run())
    assert (user.is_good, tool.is_good, two.is_good) == (True, False, False)
    assert "second" in two.detail
    assert "ignored" in rotation.detail
