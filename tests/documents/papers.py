"""Documents as rows of text at given places, printed to a PDF or to an image."""

import json
from copy import deepcopy

from PIL import Image, ImageDraw, ImageFont

from tests.fakes import saved
from tests.pdf import files

ASK = "Extract this document as JSON."
COLUMNS = (50, 300, 380, 480)
HEAD = [
    {50: "Alder Paper Mill Ltd"},
    {50: "14 Weir Lane, Exeter"},
    {},
    {50: "Bill to:", 340: "Invoice No:", 440: "INV-20418"},
    {50: "Larkfield Bakery", 340: "Invoice date:", 440: "14/03/2024"},
    {50: "7 Mill Road, Bristol", 340: "Due date:", 440: "13/04/2024"},
    {},
]
HEADINGS = dict(zip(COLUMNS, ("Description", "Qty", "Unit price", "Amount"), strict=True))
ITEMS = [
    dict(zip(COLUMNS, row, strict=True))
    for row in (
        ("Kraft paper bags", "12", "4.50", "54.00"),
        ("Greaseproof sheets", "5", "18.20", "91.00"),
        ("Cake boxes, large", "40", "27.35", "1,094.00"),
        ("Twine", "3", "2.15", "6.45"),
    )
]
FOOT = [
    {},
    {380: "Subtotal", 480: "1,245.45"},
    {380: "VAT 20%", 480: "249.09"},
    {380: "Total due", 480: "GBP 1,494.54"},
    {},
    {50: "IBAN: GB29 NWBK 6016 1331 9268 19"},
]
INVOICE = [*HEAD, HEADINGS, *ITEMS, *FOOT]
RIGHT = {
    "vendor": "Alder Paper Mill Ltd",
    "customer": "Larkfield Bakery",
    "invoice_number": "INV-20418",
    "invoice_date": "2024-03-14",
    "due_date": "2024-04-13",
    "currency": "GBP",
    "items": [
        {"description": "Kraft paper bags", "quantity": 12, "unit_price": 4.5, "amount": 54},
        {"description": "Greaseproof sheets", "quantity": 5, "unit_price": 18.2, "amount": 91},
        {"description": "Cake boxes, large", "quantity": 40, "unit_price": 27.35, "amount": 1094},
        {"description": "Twine", "quantity": 3, "unit_price": 2.15, "amount": 6.45},
    ],
    "subtotal": 1245.45,
    "tax": 249.09,
    "total": 1494.54,
    "iban": "GB29NWBK60161331926819",
}


def _placed(rows):
    return [(words, x, 60 + 18 * at) for at, row in enumerate(rows) for x, words in row.items()]


def pdf(*pages):
    texts = ([files.text(words, x, 800 - y, 10) for words, x, y in _placed(p)] for p in pages)
    return files.pdf(*map("".join, texts))


def scan(rows):
    image = Image.new("L", (1200, 200 + 36 * len(rows)), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(20)
    for words, x, y in _placed(rows):
        draw.text((2 * x, 2 * y), words, "black", font, anchor="ls")
    return saved(image)


def changed(changes, answer=RIGHT):
    """The answer's JSON, with the value at each pointer replaced."""
    answer = deepcopy(answer)
    for pointer, value in changes.items():
        *steps, last = (int(s) if s.isdigit() else s for s in pointer.split("/")[1:])
        node = answer
        for step in steps:
            node = node[step]
        node[last] = value
    return json.dumps(answer, ensure_ascii=False)


def statuses(report):
    return {claim.path or claim.text: claim.status for claim in report.claims}


def faults(report):
    return {finding.path: finding.strength for finding in report.findings}
