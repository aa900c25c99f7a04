"""The measurements on generated PDFs and scans. Each is new to the guard, and has a true answer."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from veridical._errors import MissingExtraError
from veridical._models import require_models_extra
from veridical.benchmarks.generate.documents import Document, document, scans
from veridical.benchmarks.generate.documents.drawing.scans import rendered
from veridical.benchmarks.log import Sample
from veridical.benchmarks.speed import client
from veridical.benchmarks.speed.processes import Child, Launcher
from veridical.benchmarks.speed.traffic import Asked
from veridical.perception.images.decode import encode

SHORT, MIDDLING, LONG = 3, 10, 100
"""In pages."""
_DPI = 200


def can_be_drawn() -> bool:
    try:
        require_models_extra("A generated document", "reportlab")
    except MissingExtraError:
        return False
    return True


@dataclass(frozen=True)
class Documents:
    launcher: Launcher
    guard: Child
    random: Random
    number: int

    def short_pdfs(self) -> Iterator[Sample]:
        path = self.launcher.folder / "page.png"
        self._cost(_extraction(self._invoice(1), has_rows=True))  # The parser's process starts.
        with self.launcher.stock(path, is_ocr_only=True) as stock:
            for at in range(self.number):
                invoice = self._invoice(SHORT)
                verdict, values = self._cost(_extraction(invoice, has_rows=True))
                values |= {"our OCR": 0, "stock RapidOCR": 0}
                for page in range(SHORT):
                    path.write_bytes(image := encode(rendered(invoice.pdf, page, _DPI)))
                    if not (at or page):
                        stock.ask()
                    values["stock RapidOCR"] += stock.ask()["stock RapidOCR"]
                    values["our OCR"] += self._cost(Asked(image, "", "What is it?", "Text."))[1][
                        "OCR"
                    ]
                yield Sample(part="short PDF", verdict=verdict, values=values)

    def long_pdfs(self) -> Iterator[Sample]:
        for _ in range(self.number):
            for part, pages in (("middling PDF", MIDDLING), ("long PDF", LONG)):
                verdict, values = self._cost(_extraction(self._invoice(pages), has_rows=False))
                yield Sample(part=part, verdict=verdict, values=values)

    def dense_scans(self) -> Iterator[Sample]:
        path = self.launcher.folder / "scan.jpg"
        with self.launcher.stock(path, is_ocr_only=True) as stock:
            for at in range(self.number):
                page = document("prose", self.random, locale="en_GB", is_dense=True)
                [image] = scans(page, self.random.getrandbits(32))
                path.write_bytes(image)
                if not at:
                    stock.ask()
                asked = Asked(image, "", "Transcribe this page.", "\n\n".join(page.paragraphs))
                verdict, values = self._cost(asked)
                yield Sample(part="dense scan", verdict=verdict, values=values | stock.ask())

    def _invoice(self, pages: int) -> Document:
        return document("invoice", self.random, pages=pages)

    def _cost(self, asked: Asked) -> tuple[str, dict[str, float]]:
        """With the parser's process. Where that can't be metered there is no `cpu`."""
        self.guard.ask()
        heard = asyncio.run(client.ask(self.guard.port, asked.request(0)))
        used, report = self.guard.ask(), json.loads(heard.body)["veridical"]
        values = {
            "OCR": 0,
            **used["stages"],
            "seconds": heard.seconds,
            "claims": len(report["claims"]),
            "in time": all(each["code"] not in ("timeout", "busy") for each in report["unchecked"]),
        }
        if parser := used["parser"]:
            values["parser"] = parser["cpu_s"]
            values["cpu"] = used["cpu_s"] + parser["cpu_s"]
            values["peak_gib"] = used["peak_gib"] + parser["peak_gib"]
        return heard.verdict, values


def _extraction(invoice: Document, *, has_rows: bool) -> Asked:
    """The sums are on the last page, so every page must be read."""
    fields = {name: value.plain for name, value in invoice.fields.items() if value.is_printed}
    rows = [{name: cell and cell.plain for name, cell in row.items()} for row in invoice.rows]
    answer = json.dumps(fields | ({"items": rows} if has_rows else {}), ensure_ascii=False)
    return Asked(invoice.pdf, "", "Extract this invoice as JSON.", answer)
