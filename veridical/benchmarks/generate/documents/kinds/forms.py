"""Filled forms, with fields left empty and boxes to tick."""

from datetime import timedelta
from decimal import Decimal
from unicodedata import normalize

from veridical.benchmarks.generate.documents.drawing.paper import A4, SANS, SERIF, Paper
from veridical.benchmarks.generate.documents.locales import Locale, text
from veridical.benchmarks.generate.documents.truth import Document, Value

_PENS = ("Courier", "DejaVuSansMono", "DejaVuSans-Oblique", "Times-Italic", "Helvetica")


def draw(locale: Locale) -> Document:
    random = locale.random
    paper = Paper(random, A4, random.choice([*SANS, *SERIF]), random.uniform(9.5, 11))
    paper.write(paper.margin, 40, locale.filled("firm"), scale=0.9)
    paper.write(paper.right, 40, locale.code("A-000/00").printed, "right", scale=0.8)
    paper.write(paper.width / 2, 75, locale.word("form"), "centre", bold=True, scale=1.6)

    entries = _entries(locale)
    kept = {"name", *random.sample(list(entries), random.randint(7, 12))}
    labels = {name: locale.word(name) for name in entries if name in kept}
    fields = {name: entries[name] for name in labels if name == "name" or random.random() < 0.8}
    absent = {name: entries[name] for name in labels if name not in fields}
    y = _blanks(paper, labels, fields, locale) + paper.step

    mark, is_box_first = random.choice(["cross", "tick", "fill"]), random.random() < 0.75
    for name in random.sample(["payment", "period"], random.randint(0, 2)):
        options, labels[name] = locale.all(f"{name}_options"), locale.word(name)
        chosen = random.choice(options)
        others = tuple(option for option in options if option != chosen)
        fields[name] = Value(chosen, chosen, "choice", options=others)
        paper.write(paper.margin, y, labels[name] + ":", bold=True)
        x, y = paper.margin, y + 1.3 * paper.step
        for option in options:
            x = _option(paper, x, y, option, mark if option == chosen else "", is_box_first)
        y += 2 * paper.step
    for name in random.sample(["newsletter", "parking", "terms", "urgent"], random.randint(1, 4)):
        labels[name], is_ticked = locale.word(name), random.random() < 0.5
        fields[name] = Value("", is_ticked, "tick")
        _option(paper, paper.margin, y, labels[name], mark if is_ticked else "", is_box_first)
        y += 1.5 * paper.step
    y += 2.5 * paper.step
    paper.rule(paper.width / 2, y, paper.right, y)
    paper.write(paper.width / 2, y + 3, locale.word("signature"), scale=0.8)
    return Document("form", locale.name, paper.pdf(), 1, fields, absent, labels=labels)


def _entries(locale: Locale) -> dict[str, Value]:
    random, day, name, contact = locale.random, locale.some_day(), locale.person(), locale.person()
    mailbox = normalize("NFKD", name).encode("ascii", "ignore").decode().lower().replace(" ", ".")
    return {
        "name": Value(name, name, "party"),
        "birth": locale.date(day - timedelta(random.randint(7000, 19000))),
        "street": text(locale.filled("streets")),
        "postcode": locale.code("00000"),
        "city": text(locale.word("cities")),
        "phone": locale.phone(),
        "fax": locale.phone(),
        "email": text(f"{mailbox}@example.org"),
        "employer": text(locale.filled("firm")),
        "department": text(locale.word("departments")),
        "contact": Value(contact, contact, "party"),
        "member_number": locale.code(),
        "start": locale.date(day),
        "end": locale.date(day + timedelta(random.randint(20, 400))),
        "fee": locale.money(Decimal(random.randrange(1500, 48000, 50)) / 100, signed=True),
    }


def _blanks(
    paper: Paper, labels: dict[str, str], fields: dict[str, Value], locale: Locale
) -> float:
    random = locale.random
    way = random.choice(["underline", "underline", "box", "cell", "caption", "bare"])
    pen, ink = random.choice(_PENS), random.choice(["#000000", "#1a2a7a"])
    columns, is_aligned = random.choice([1, 2, 2]), random.random() < 0.5
    width, size = paper.span / columns, paper.size
    height = size * (3.2 if way in ("cell", "caption") else random.uniform(2.1, 2.9))
    widest = max(paper.measure(label) for label in labels.values())
    for at, (name, label) in enumerate(labels.items()):
        left, y = paper.margin + at % columns * width, 125 + at // columns * height
        x, end = left + 4, left + width - 10
        if way == "cell":
            paper.box(left, y - 1.4 * size, width, height)
            paper.write(x, y - 1.15 * size, label, scale=0.75)
        elif way == "caption":
            paper.write(x, y + 1.35 * size, label, scale=0.75)
        else:
            x = left + min((widest if is_aligned else paper.measure(label)) + 10, 0.45 * width)
            paper.write(left, y, label + ":", room=x - left - 4)
        if way in ("underline", "caption"):
            paper.rule(x, y + 1.15 * size, end, y + 1.15 * size)
        elif way == "box":
            paper.box(x, y - 0.35 * size, end - x, 1.7 * size)
        if name in fields:
            # A typewriter is never quite on the line.
            x, y = x + random.uniform(3, 12), y + random.uniform(-1.5, 1.2)
            paper.write(x, y, fields[name].printed, font=pen, colour=ink, room=end - x - 2)
    return 125 + ((len(labels) - 1) // columns + 1) * height


def _option(paper: Paper, x: float, y: float, label: str, mark: str, is_box_first: bool) -> float:
    """A box with its label. Returns where the next can start."""
    side, width = paper.size, paper.measure(label)
    left = x if is_box_first else x + width + 5
    paper.write(x + side + 5 if is_box_first else x, y, label)
    paper.box(left, y, side, side)
    strokes = {
        "cross": [(0.1, 0.1, 0.9, 0.9), (0.1, 0.9, 0.9, 0.1)],
        "tick": [(0.15, 0.5, 0.4, 0.85), (0.4, 0.85, 1.1, -0.1)],
    }
    for x1, y1, x2, y2 in strokes.get(mark, ()):
        paper.rule(left + x1 * side, y + y1 * side, left + x2 * side, y + y2 * side, 1.2)
    if mark == "fill":
        paper.box(left + 2, y + 2, side - 4, side - 4, "#000000")
    return x + width + side + 30
