"""A plain table with empty cells."""

from decimal import Decimal

from veridical.benchmarks.generate.documents.drawing.grid import Grid
from veridical.benchmarks.generate.documents.drawing.paper import A4, MONO, SANS, SERIF, Paper
from veridical.benchmarks.generate.documents.locales import Locale, text
from veridical.benchmarks.generate.documents.truth import Document, Value


def draw(locale: Locale) -> Document:
    random = locale.random
    cells = {
        "sku": lambda: locale.code("AA-0000"),
        "stock": lambda: locale.number(random.randint(1, 950)),
        "ordered": lambda: locale.number(random.randint(1, 300)),
        "returned": lambda: locale.number(random.randint(1, 40)),
        "weight": lambda: locale.number(Decimal(random.randint(5, 900)) / 10, ".0"),
        "price": lambda: locale.money(Decimal(random.randint(90, 190000)) / 100),
        "delivery_date": lambda: locale.date(locale.some_day()),
    }
    columns, gaps = random.sample(list(cells), random.randint(3, 5)), random.uniform(0.1, 0.35)
    rows: list[dict[str, Value | None]] = [
        {"description": text(name)}
        | {column: cells[column]() if random.random() > gaps else None for column in columns}
        for name in random.sample(locale.all("goods"), random.randint(4, 13))
    ]
    labels = {name: locale.word(name) for name in rows[0]}
    paper = Paper(random, A4, random.choice([*SANS, *SERIF, *MONO]), random.uniform(8.5, 10.5))
    paper.write(paper.margin, 55, locale.word("table"), bold=True, scale=1.5, colour=paper.accent)
    grid = Grid(paper, labels, rows, "description", random)
    y = grid.head(95)
    for row in rows:
        y = grid.row(y, row)
    return Document("table", locale.name, paper.pdf(), 1, rows=rows, labels=labels)
