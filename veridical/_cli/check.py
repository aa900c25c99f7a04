"""`veridical check`, for one answer or a file of cases."""

import argparse
import gc
from pathlib import Path

from veridical._cli.checking.explaining import explained
from veridical._cli.options import add_ray, add_settings, settings_of
from veridical._errors import InputError
from veridical._files import Output
from veridical._json import dump
from veridical.guard.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="*", metavar="IMAGE", help="images or PDFs, as sent")
    parser.add_argument("--question", metavar="Q")
    parser.add_argument("--answer", metavar="A")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also draw the case on a page")
    parser.add_argument(
        "--cases",
        type=Path,
        metavar="FILE",
        help='lines of {"id", "images", "question", "answer"}; prints one report a line',
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="with --cases: write there, and resume from there"
    )
    add_ray(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    gc.set_threshold(50_000)  # Nearly all that start-up makes stays, so collecting is lost time.
    from veridical._cli.checking.cases import check_cases
    from veridical.guard.engine import Engine
    from veridical.guard.guard import check, read_image

    engine = Engine(settings_of(args))
    if args.cases:
        if args.images or args.question is not None or args.answer is not None:
            raise InputError("--cases takes its images, questions and answers from the file.")
        if args.html:
            raise InputError("--html draws one case. Leave out --cases.")
        return check_cases(engine, args.cases, args.out, args.ray)
    if args.out or args.ray:
        raise InputError("--out and --ray go with --cases.")
    if args.question is None or args.answer is None:
        raise InputError("Give both --question and --answer, or a file with --cases.")
    images = [read_image(path, path, engine.settings) for path in args.images]
    html = _page_file(args.html) if args.html else None
    report = check(engine, images, args.question, args.answer)
    if html:
        _draw(html, args.question, images, report)
    if args.json:
        print(dump(report.model_dump()).decode())
    else:
        print(report.verdict, *explained(report, len(images)), sep="\n  ")
    return int(report.verdict in ("flagged", "rejected"))


def _page_file(path: Path) -> Output:
    from veridical.benchmarks.page import BEGINS

    html = Output(path, BEGINS, "Change --html.")
    html.require_room()
    return html


def _draw(html: Output, question: str, images: list[bytes], report: Report) -> None:
    from veridical.benchmarks.page import render
    from veridical.benchmarks.reporting.results import Shown
    from veridical.benchmarks.reporting.thumbnails import ALONE, thumbnails

    case = Shown(question, thumbnails(images, report, ALONE), report)
    html.write(render("Veridical check", None, [case]).encode())
