"""`veridical bench`."""

import argparse
import asyncio
import os
import sqlite3
from pathlib import Path

from filelock import FileLock, Timeout

from veridical._cli.main import BAD_USE
from veridical._cli.options import add_ray, add_settings, between, settings_of
from veridical._cli.tables import show
from veridical._errors import InputError
from veridical._json import Json
from veridical.benchmarks import data, log, speed
from veridical.benchmarks.items import Item, Row
from veridical.benchmarks.reporting import bclean, summary
from veridical.benchmarks.running.arms import ARMS, MAIN_ARMS
from veridical.benchmarks.running.keys import NO_KEY, Key, keys_for
from veridical.benchmarks.running.plan import LOG_FILE, Plan, Target, carry_out
from veridical.benchmarks.running.reuse import reused
from veridical.benchmarks.speed.run import Setup, measure
from veridical.benchmarks.suites import SUITES
from veridical.benchmarks.suites.base import DEFAULT_ITEMS
from veridical.benchmarks.suites.documents import as_scans
from veridical.guard.upstreams import local_model
from veridical.guard.upstreams.remote import Remote

_LOCAL_MAX_TOKENS = 32
_REMOTE_CONCURRENCY = 4
_NO_MODEL = "none"
_RIVALS = [arm for arm in ARMS if arm not in MAIN_ARMS]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    names = [*SUITES, speed.NAME]
    add("suites", nargs="+", choices=names, metavar="SUITE", help=", ".join(names))
    add(
        "--upstream",
        action="append",
        metavar="U",
        help=f"a base URL, local[:MODEL], or {_NO_MODEL} to check only the answers that are given "
        "(default: local)",
    )
    add(
        "--api-key-env",
        action="append",
        metavar="NAME",
        help=f"the variable that holds the key, or {NO_KEY}: one for each --upstream (default: "
        "OPENAI_API_KEY for OpenAI and for OPENAI_BASE_URL, and no key for any other)",
    )
    add("--model", action="append", metavar="M", help="repeat it, or --upstream, to compare models")
    add("--data", metavar="D", help="a file, a folder or a hub name (default: generated items)")
    add("--images", type=Path, metavar="DIR", help="where the images that --data names are")
    add("--scans", action="store_true", help="for documents: show each PDF as scanned pages")
    add(
        "--limit",
        type=between(1, 10**7),
        metavar="N",
        help=f"items for each suite (default: all of --data, or {DEFAULT_ITEMS}; "
        f"for {speed.NAME}, {speed.DEFAULT_SAMPLES} photos)",
    )
    add("--out", type=Path, default=Path("bench-results"), metavar="DIR", help="%(default)s")
    add("--seed", type=int, default=0, help="default: %(default)s")
    add("--fresh", action="store_true", help="ask the model again, and reuse no stored reply")
    rivals = parser.add_mutually_exclusive_group().add_argument
    rivals("--no-rivals", action="store_true", help="run only unguarded and guarded")
    rivals(
        "--rival",
        action="append",
        choices=_RIVALS,
        metavar="ARM",
        help=f"repeat it to run only some of: {', '.join(_RIVALS)}",
    )
    add(
        "--concurrency",
        type=between(1, 64),
        default=_REMOTE_CONCURRENCY,
        metavar="N",
        help="requests at a time to a URL (default: %(default)s)",
    )
    add(
        "--max-tokens",
        type=between(1, 10**6),
        metavar="N",
        help=f"default: {_LOCAL_MAX_TOKENS} for local, and none for a URL",
    )
    add("--temperature", type=float, default=0, metavar="T", help="default: %(default)s")
    add_ray(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    names = [name for name in args.suites if name != speed.NAME]
    settings, targets = settings_of(args), _targets(args) if names else []
    rows = data.load(args.data, args.images) if args.data else None
    items = {name: _items(name, rows, args) for name in names}
    source = f"{args.data}, as scans" if args.data and args.scans else args.data
    rivals = () if args.no_rivals else args.rival or _RIVALS
    arms = [arm for arm in ARMS if arm in (*MAIN_ARMS, *rivals)]
    out: Path = args.out
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock", blocking=False):
            summary.require_room(out / "summary.json", out / "report.html")
            timed = []
            if speed.NAME in args.suites:  # First, while no VLM shares the machine.
                samples = args.limit or speed.DEFAULT_SAMPLES
                timed = [measure(Setup(settings, rows or (), args.data, args.seed, samples, out))]
            plan = Plan(
                items, targets, arms, settings, source, args.seed, out, args.ray, args.fresh
            )
            runs = asyncio.run(carry_out(plan))
            whole = log.read(out / LOG_FILE)
            written = summary.write(
                whole, out / "summary.json", out / "report.html", out / LOG_FILE
            )
            if written.b_clean is not None and "mirage" in items:
                bclean.write_set(out / "b-clean", items["mirage"], written.b_clean)
    except Timeout as error:
        raise InputError(f"Another run is writing to {out}. Wait, or change --out.") from error
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"Can't write to {out}: {error}. Mend that and run again: finished trials are kept."
        ) from error
    show(written)
    for each in runs:
        if said := reused(each, whole.of(each)):
            print(
                f"\n{each.suite} on {each.model} reused {said}. If the model has changed since "
                "then, run again with --fresh."
            )
    print(f"\nThe page is {out / 'report.html'}")
    has_results = any(not record.error for run in runs for record in whole.of(run))
    has_failed = any(timing.error for run in timed for timing in whole.timings[run.run])
    return BAD_USE if has_failed or (names and not has_results) else 0


def _items(suite: str, rows: list[Row] | None, args: argparse.Namespace) -> list[Item]:
    items = SUITES[suite].items(rows, args.seed, args.limit)
    items = [as_scans(item) for item in items] if args.scans else items
    if args.upstream != [_NO_MODEL]:
        return items
    given = (tuple(trial for trial in item if trial.case.recorded) for item in items)
    if not (items := [item for item in given if item]):
        raise InputError(f"{suite} has no given answers here. Name a model's --upstream.")
    return items


def _targets(args: argparse.Namespace) -> list[Target]:
    if args.upstream == [_NO_MODEL]:
        return [Target(_NO_MODEL, _NO_MODEL, {}, 1, Key())]
    upstreams, models = args.upstream or ["local"], args.model or [None]
    if 1 not in (len(upstreams), len(models)) and len(upstreams) != len(models):
        raise InputError("Give one --upstream, or one --model, or one --model for each --upstream.")
    number = max(len(upstreams), len(models))
    keys = keys_for(args.upstream or [], args.api_key_env) or [Key()]
    pairs: dict[tuple[str, str | None], Key] = {}
    for at in range(number):
        pair = upstreams[at % len(upstreams)], models[at % len(models)]
        pairs.setdefault(pair, keys[at % len(keys)])
    targets = []
    for (upstream, model), key in pairs.items():
        fields: Json = {"model": model, "temperature": args.temperature}
        if local := local_model(f"local:{model}" if upstream == "local" and model else upstream):
            fields |= {"model": local, "max_tokens": args.max_tokens or _LOCAL_MAX_TOKENS}
            targets.append(Target(local, f"local:{local}", fields, 1, Key()))
            continue
        upstream = Remote(upstream).name
        if model is None:
            raise InputError(f"Name the model at {upstream} with --model.")
        if not (args.ray and os.environ.get("RAY_ADDRESS")):  # There, each node has its own.
            key.read()
        fields |= {"max_tokens": args.max_tokens} if args.max_tokens else {}
        is_twice = sum(other == model for _, other in pairs) > 1
        name = f"{model} at {upstream}" if is_twice else model
        targets.append(Target(name, upstream, fields, args.concurrency, key))
    return targets
