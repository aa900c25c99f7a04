"""What `veridical doctor` tries: the guard's models, and the route to an upstream."""

from collections.abc import AsyncIterator, Iterator

import httpx
from PIL import Image, ImageDraw

from veridical._cli.diagnosing.routes import Result, diagnose
from veridical._errors import InputError, MissingExtraError, ModelError
from veridical._json import dump
from veridical.benchmarks.running.keys import Key
from veridical.benchmarks.samples import photo
from veridical.guard.dialects import CHAT
from veridical.guard.engine import Engine
from veridical.guard.exchange import Probe
from veridical.guard.guard import check
from veridical.guard.http import wire
from veridical.guard.http.calls import Line
from veridical.guard.settings import Settings
from veridical.guard.upstreams import Upstream
from veridical.perception.images.decode import encode
from veridical.perception.needs import USUAL


def install(settings: Settings) -> Iterator[Result]:
    engine = Engine(settings)
    try:
        report = check(engine, [], "Is this a crow or a raven?", "It is a crow.")
        yield Result("the image gate", bool(report.findings), f"a mirage is {report.verdict}")
        report = check(engine, [_bill()], "What is the total?", "The total is 73.90.")
        yield Result("OCR and Z3", bool(report.findings), f"a false total is {report.verdict}")
        yield _detector(engine)
    except ModelError as error:
        yield Result("the guard's models", False, str(error))


def _bill() -> Image.Image:
    page = Image.new("RGB", (400, 200), "white")
    ImageDraw.Draw(page).text((30, 40), "Tea 12.50\nTotal 12.50", "black", font_size=36, spacing=24)
    return page


def _detector(engine: Engine) -> Result:
    try:
        report = check(engine, [photo("cat")], "Is there a cat in this photo?", "No.")
    except MissingExtraError:  # The base install has no photo to show it.
        if engine.load()(encode(_bill()), USUAL).objects_sought:
            return Result("the detector", True, "it runs")
        return Result("the detector", None, "there is none, so objects aren't checked")
    return Result("the detector", bool(report.findings), f"a false claim is {report.verdict}")


async def route(
    upstream: Upstream, model: str, key: Key, settings: Settings
) -> AsyncIterator[Result]:
    headers = {"content-type": "application/json"}
    if secret := key.read():
        headers["authorization"] = f"Bearer {secret}"
    request = httpx.Request("POST", "http://upstream/v1/chat/completions", headers=headers)
    line = Line(CHAT, request, {"model": model}, upstream.send, settings)
    try:
        for is_greedy in (True, False):  # Servers differ on the temperature and the cap's name.
            hello = CHAT.probe(line.body, Probe("Reply with the word OK.", is_greedy=is_greedy))
            reply = await line.read(await upstream.send(wire.onward(request, dump(hello))))
            if reply.response.status_code not in (400, 422):
                break
        if not reply.answers:
            status = reply.response.status_code
            raise InputError(
                f"{upstream.name} gave status {status} and no answer to plain text. "
                f"{key.advice(status)}"
            )
        async for result in diagnose(line.probe):
            yield result
    finally:
        await upstream.aclose()
