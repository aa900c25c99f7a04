"""Seeded documents with known truth: PDFs with a text layer, scans of them, and requests.

invoice = document("invoice", Random(7), pages=2)
pages = scans(invoice, seed=7)
asked = task(invoice, Random(7))    # asked.question, asked.right.text, asked.wrong[0].slip
"""

from random import Random

from veridical._models import require_models_extra
from veridical.benchmarks.generate.documents.drawing.scans import scanned
from veridical.benchmarks.generate.documents.locales import Locale
from veridical.benchmarks.generate.documents.own import kind_of
from veridical.benchmarks.generate.documents.tasks import LOCALES, Answer, Task, task, tasks_of
from veridical.benchmarks.generate.documents.truth import Document, Kind

__all__ = [
    "LOCALES",
    "Answer",
    "Document",
    "Kind",
    "Task",
    "document",
    "kind_of",
    "scans",
    "task",
    "tasks_of",
]


def document(
    kind: Kind, random: Random, *, pages: int = 0, locale: str = "", is_dense: bool = False
) -> Document:
    """Invoices and prose take any number of `pages`. Dense prose fills each with small print."""
    require_models_extra("A generated document", "reportlab")
    from veridical.benchmarks.generate.documents.kinds import (
        forms,
        invoices,
        prose,
        receipts,
        tables,
    )

    issuer = Locale(locale or random.choice(LOCALES), random)
    if kind == "invoice":
        return invoices.draw(issuer, pages or random.choices([1, 2, 3, 4], [14, 4, 1, 1])[0])
    if kind == "prose":
        return prose.draw(issuer, pages or 1, is_dense=is_dense)
    return {"receipt": receipts.draw, "form": forms.draw, "table": tables.draw}[kind](issuer)


def scans(document: Document, seed: int | str) -> list[bytes]:
    """A JPEG of each page. Forms come out noisy."""
    is_noisy = document.kind == "form"
    return [scanned(document.pdf, n, seed, is_noisy=is_noisy) for n in range(document.pages)]
