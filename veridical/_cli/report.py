"""`veridical report`."""

import argparse
from pathlib import Path

from veridical._cli.tables import show
from veridical._errors import InputError
from veridical._files import Output
from veridical.benchmarks import log, page
from veridical.benchmarks.reporting import audits, summary
from veridical.benchmarks.running.plan import LOG_FILE


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", type=Path, metavar="LOG", help="a benchmark's log or folder, or an audit log"
    )


def run(args: argparse.Namespace) -> int:
    path: Path = args.log / LOG_FILE if args.log.is_dir() else args.log
    target = path.with_name("report.html")
    if audits.is_audit(path):
        written, cases = audits.read(path)
        html = Output(target, page.BEGINS, "Move it, or the log.", source=path)
        html.write(page.render("Veridical audit", written, cases).encode())
    elif (whole := log.read(path)).runs:
        written = summary.write(whole, path.with_name("summary.json"), target, source=path)
    else:
        raise InputError(f"{path} holds no run and no request. Name a log that Veridical wrote.")
    show(written)
    print(f"\nThe page is {target}")
    return 0
