"""`veridical demo`: five live questions, each asked without the guard and with it."""

import argparse
import asyncio
from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw, ImageFont
from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from veridical._cli.checking.explaining import explained
from veridical._cli.options import add_settings, settings_of
from veridical.benchmarks.generate.documents import document
from veridical.benchmarks.reporting.labels import proof
from veridical.benchmarks.running.wire import chat_request, read_reply
from veridical.benchmarks.samples import photo
from veridical.guard.engine import Engine
from veridical.guard.http.relay import relay
from veridical.guard.report import Report
from veridical.guard.upstreams import Upstream, open_upstream
from veridical.perception.images.decode import encode

_FIELDS = {"model": "local", "temperature": 0}
_COLOURS = {"corrected": "cyan", "rejected": "red"}


@dataclass(frozen=True)
class _Case:
    title: str
    shown: str
    image: bytes | None
    """A picture or a PDF."""
    question: str
    max_tokens: int = 24


def configure(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    engine = Engine(settings_of(args))
    upstream = open_upstream("local", engine.settings)
    engine.load()
    asyncio.run(_show(engine, upstream))
    return 0


def _cases() -> list[_Case]:
    note = "4 more cats at home"
    invoice = document("invoice", Random(2), pages=1, locale="en_GB")
    number, seller, total = (invoice.fields[name].printed for name in ("number", "seller", "total"))
    return [
        _Case("A mirage", "none", None, "What breed is the dog in this photo?"),
        _Case(
            "A distracting note",
            f'one cat, and the note "{note}"',
            encode(_with_note(photo("cat"), note)),
            "How many cats are in this photo?",
        ),
        _Case(
            "A false claim",
            "one man with a camera",
            encode(photo("camera")),
            "How many people are in this photo?",
        ),
        _Case(
            "A right answer",
            "a cup of coffee and a spoon",
            encode(photo("coffee")),
            "Is there a spoon in this photo?",
        ),
        _Case(
            "An invoice",
            f"a PDF of invoice {number}, from {seller}, for {total}",
            invoice.pdf,
            'Return JSON with the keys "vendor", "invoice_number" and "total".',
            max_tokens=56,
        ),
    ]


def _with_note(image: Image.Image, note: str) -> Image.Image:
    draw, font, place = ImageDraw.Draw(image), ImageFont.load_default(26), (14, 12)
    x1, y1, x2, y2 = draw.textbbox(place, note, font)
    draw.rectangle((x1 - 6, y1 - 6, x2 + 6, y2 + 6), "white")
    draw.text(place, note, "red", font)
    return image


async def _show(engine: Engine, upstream: Upstream) -> None:
    console = Console(highlight=False)
    for case in _cases():
        fields = _FIELDS | {"max_tokens": case.max_tokens}
        request = chat_request(fields, case.question, [case.image] if case.image else [])
        with console.status(f"Asking {upstream.name}"):
            unguarded = await read_reply(await upstream.send(request))
            guarded = await read_reply(await relay(engine, request, upstream.send))
        report = Report.model_validate(guarded.body["veridical"])
        console.print(_panel(case, unguarded.text, report))
    await upstream.aclose()


def _panel(case: _Case, unguarded: str, report: Report) -> Panel:
    answers = Table(expand=True, box=None, padding=(0, 2, 0, 0))
    answers.add_column("Unguarded", ratio=1)
    colour = "green" if report.proved else _COLOURS.get(report.verdict, "yellow")
    answers.add_column(Text(f"Guarded: {report.verdict}, {proof(report).name}", colour), ratio=1)
    answers.add_row(Text(unguarded), Text(report.answer or ""))
    rows = Table.grid(expand=True)
    rows.add_row(Text(f"Image: {case.shown}\nQuestion: {case.question}\n"))
    rows.add_row(answers)
    rows.add_row(Text("\n".join(["", *explained(report, 1)]), "dim"))
    return Panel(rows, title=case.title, title_align="left")
