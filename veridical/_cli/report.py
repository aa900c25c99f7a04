"""`veridical report`."""

import argparse
from pathlib import Path

from veridical._cli.tables import show
from veridical._errors import InputError
from veridical.benchmarks import log, summary
from veridical.benchmarks.plan import LOG_FILE


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, metavar="LOG", help="a log.jsonl, or its folder")


def run(args: argparse.Namespace) -> int:
    path: Path = args.log / LOG_FILE if args.log.is_dir() else args.log
    whole, page = log.read(path), path.with_name("report.html")
    if not whole.runs:
        raise InputError(f"{path} holds no run. Name the log.jsonl that `veridical bench` wrote.")
    try:
        show(summary.write(whole, path.with_name("summary.json"), page))
    except OSError as error:
        raise InputError(f"Can't write beside {path}: {error.strerror}.") from error
    print(f"\nThe page is {page}")
    return 0
