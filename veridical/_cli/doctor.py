"""`veridical doctor`."""

import argparse
import asyncio
from collections.abc import Iterator

import httpx
from PIL import Image, ImageDraw

from veridical._cli.options import add_settings, settings_of
from veridical._errors import InputError, MissingExtraError, ModelError
from veridical._json import dump
from veridical.benchmarks.caller import api_key
from veridical.benchmarks.samples import photo
from veridical.guard import wire
from veridical.guard.calls import Line
from veridical.guard.diagnosis import Result, diagnose
from veridical.guard.dialects import CHAT
from veridical.guard.engine import Engine
from veridical.guard.exchange import Probe
from veridical.guard.guard import check
from veridical.guard.settings import Settings
from veridical.guard.upstreams import Upstream, local_model, open_upstream
from veridical.perception.decode import encode
from veridical.perception.wish import USUAL

_MARKS = {True: "ok  ", None: "note", False: "FAIL"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--upstream",
        metavar="U",
        help="also test this base URL, or local[:MODEL]. The key is read from OPENAI_API_KEY",
    )
    parser.add_argument("--model", metavar="M", help="the model to test there")
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_of(args)
    if args.model and not args.upstream:
        raise InputError("--model needs --upstream.")
    if args.upstream and not (args.model or local_model(args.upstream)):
        raise InputError("Name the model to test with --model.")
    upstream = open_upstream(args.upstream, settings) if args.upstream else None
    results = [*map(_show, _install(Engine(settings)))]
    if upstream:
        results += asyncio.run(_route(upstream, args.model or upstream.name, settings))
    return int(any(result.is_good is False for result in results))


def _show(result: Result) -> Result:
    print(f"{_MARKS[result.is_good]}  {result.name}: {result.detail}", flush=True)
    return result


def _install(engine: Engine) -> Iterator[Result]:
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


async def _route(upstream: Upstream, model: str, settings: Settings) -> list[Result]:
    headers = {"content-type": "application/json"}
    if key := api_key():
        headers["authorization"] = f"Bearer {key}"
    request = httpx.Request("POST", "http://upstream/v1/chat/completions", headers=headers)
    line = Line(CHAT, request, {"model": model}, upstream.send, settings)
    try:
        hello = CHAT.probe(line.body, Probe("Reply with the word OK.", is_greedy=False))
        reply = await line.read(await upstream.send(wire.onward(request, dump(hello))))
        if not reply.answers:
            raise InputError(
                f"{upstream.name} gave status {reply.response.status_code} and no answer to plain "
                "text. Check --upstream, --model and OPENAI_API_KEY."
            )
        return [_show(result) async for result in diagnose(line.probe)]
    finally:
        await upstream.aclose()
