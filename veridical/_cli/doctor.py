"""`veridical doctor`. It starts even where OpenCV or ONNX Runtime doesn't load."""

import argparse
import asyncio

from veridical._cli.diagnosing.routes import Result
from veridical._cli.diagnosing.wheels import clashes
from veridical._cli.options import add_settings, settings_of
from veridical._errors import InputError
from veridical.benchmarks.running.keys import NO_KEY, Key, keys_for
from veridical.guard.upstreams import local_model, open_upstream

_MARKS = {True: "ok  ", None: "note", False: "FAIL"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--upstream", metavar="U", help="also test this base URL, or local[:MODEL]")
    add("--model", metavar="M", help="the model to test there")
    add(
        "--api-key-env",
        action="append",
        metavar="NAME",
        help=f"the variable that holds its key, or {NO_KEY} (default: OPENAI_API_KEY for OpenAI "
        "and for OPENAI_BASE_URL, and no key for any other)",
    )
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_of(args)
    if args.model and not args.upstream:
        raise InputError("--model needs --upstream.")
    if args.upstream and not (args.model or local_model(args.upstream)):
        raise InputError("Name the model to test with --model.")
    [key] = keys_for([args.upstream] if args.upstream else [], args.api_key_env) or [Key()]
    key.read()
    results = [*map(_show, clashes())]
    if _has_failed(results):
        return 1

    from veridical._cli.diagnosing import checkup

    upstream = open_upstream(args.upstream, settings) if args.upstream else None
    results += map(_show, checkup.install(settings))

    async def test_route() -> None:
        if upstream:
            async for result in checkup.route(upstream, args.model or upstream.name, key, settings):
                results.append(_show(result))

    asyncio.run(test_route())
    return int(_has_failed(results))


def _has_failed(results: list[Result]) -> bool:
    return any(result.is_good is False for result in results)


def _show(result: Result) -> Result:
    print(f"{_MARKS[result.is_good]}  {result.name}: {result.detail}", flush=True)
    return result
