"""Till receipts: one narrow page, as long as it needs to be."""

from collections import defaultdict
from decimal import Decimal
from math import ceil

from veridical.benchmarks.generate.documents.drawing.paper import MONO, SANS, Paper
from veridical.benchmarks.generate.documents.locales import Locale, rounded, text
from veridical.benchmarks.generate.documents.truth import Document, Value

# One cell is centred. More are spread from edge to edge. None is a dividing line.
_Line = tuple[str, ...]


def draw(locale: Locale) -> Document:
    random = locale.random
    shop, address = locale.filled("store"), locale.address()
    clock = f"{random.randint(7, 21):02}:{random.randrange(60):02}"
    fields = {
        "shop": text(shop.upper() if random.random() < 0.5 else shop),
        "shop_address": text(", ".join(address)),
        "day": locale.date(locale.some_day()),
        "time": text(clock),
        "receipt_number": locale.code(random.choice(["0000", "000000", "0000-0000"])),
    }
    stamp: list[_Line] = [
        (f"{locale.word('receipt_number')} {fields['receipt_number'].printed}", ""),
        (fields["day"].printed, clock)
        if random.random() < 0.6
        else (f"{locale.word('day')}: {fields['day'].printed}", f"{locale.word('time')}: {clock}"),
        (f"{locale.word('cashier')}: {locale.word('first_name')}", ""),
    ]
    items, rows, by_rate = _items(locale)
    sums, amounts, total_line = _sums(locale, by_rate)
    is_stamp_first = random.random() < 0.5
    lines: list[_Line] = [(fields["shop"].printed,), *((line,) for line in address)]
    lines += [(f"{locale.word('phone')} {locale.phone().printed}",), ()]
    lines += [*stamp, ()] if is_stamp_first else []
    lines += [("", locale.currency), *items, (), *sums, ()]
    lines += [*([] if is_stamp_first else stamp), (locale.word("thanks"),)]
    absent = {} if "cash" in amounts else {"change": locale.money(Decimal("3.15"))}
    pdf = _printed(lines, {lines[0], total_line}, locale)
    return Document("receipt", locale.name, pdf, 1, fields | amounts, absent, rows)


def _items(
    locale: Locale,
) -> tuple[list[_Line], list[dict[str, Value | None]], dict[Decimal, Decimal]]:
    random = locale.random
    way, times = random.choice(["under", "under", "over", "before"]), random.choice("x*@")
    is_upper, has_letters = random.random() < 0.6, random.random() < 0.6
    lines: list[_Line] = []
    rows: list[dict[str, Value | None]] = []
    by_rate: dict[Decimal, Decimal] = defaultdict(Decimal)
    for name in random.sample(locale.all("groceries"), random.randint(2, 10)):
        name = name.upper() if is_upper else name
        quantity, at = random.choice([1, 1, 1, 2, 2, 3, 6]), random.randrange(2)
        price = Decimal(random.randrange(40, 1300, 10) + random.choice([9, 9, 5, 0])) / 100
        by_rate[locale.rates[at]] += quantity * price
        amount, each = locale.money(quantity * price), locale.money(price)
        right = amount.printed + (f" {'AB'[at]}" if has_letters else "")
        count = [(f"  {quantity} {times} {each.printed}", "")] if quantity > 1 else []
        if way == "before":
            lines.append((f"{quantity} {name}", right))
        else:
            lines += [(name, right), *count] if way == "under" else [*count, (name, right)]
        is_counted = way == "before" or quantity > 1
        rows.append(
            {
                "description": text(name),
                "quantity": Value(str(quantity), quantity, "number", is_printed=is_counted),
                **({} if way == "before" else {"price": each}),
                "amount": amount,
            }
        )
    return lines, rows, by_rate


def _sums(
    locale: Locale, by_rate: dict[Decimal, Decimal]
) -> tuple[list[_Line], dict[str, Value], _Line]:
    random, total = locale.random, sum(by_rate.values(), Decimal())
    is_added = locale.name == "en_US"
    lines: list[_Line] = []
    fields: dict[str, Value] = {}

    def put(name: str, amount: Decimal, label: str = "") -> _Line:
        fields[name] = locale.money(amount)
        lines.append((locale.word(label or name), fields[name].printed))
        return lines[-1]

    if is_added:
        put("subtotal", total)
        put("tax", tax := rounded(total * locale.rates[0] / 100))
        total += tax
    total_line = put("total", total, "till_total")
    if random.random() < 0.6:
        note = random.choice([5, 10, 20, 50])
        put("cash", cash := Decimal(ceil(total / note) * note))
        put("change", cash - total)
    else:
        lines.append((locale.word("card"), fields["total"].printed))
    if not is_added and random.random() < 0.8:
        net = min(locale.all("net"), key=len)
        lines += [(), ("%", net, min(locale.all("tax"), key=len), locale.word("gross"))]
        taxes = {rate: rounded(gross * rate / (100 + rate)) for rate, gross in by_rate.items()}
        for rate, tax in taxes.items():
            name = f"{'AB'[locale.rates.index(rate)]} {locale.number(rate).printed}%"
            amounts = (by_rate[rate] - tax, tax, by_rate[rate])
            lines.append((name, *(locale.money(amount).printed for amount in amounts)))
        whole = locale.money(sum(taxes.values(), Decimal()))
        fields["tax"] = Value(whole.printed, whole.plain, "money", is_printed=len(taxes) == 1)
    return lines, fields, total_line


def _printed(lines: list[_Line], bold: set[_Line], locale: Locale) -> bytes:
    random = locale.random
    size, leading = random.uniform(8.5, 10), random.uniform(1.15, 1.4)
    page = (random.uniform(225, 250), (len(lines) + 5) * size * leading)
    paper = Paper(random, page, random.choice([*MONO, MONO[1], SANS[0]]), size)
    paper.leading, dash = leading, random.choice(["-", "=", "*", ""])
    for at, line in enumerate(lines):
        y, is_bold = (at + 2) * paper.step, line in bold
        if not line and dash:
            paper.write(paper.margin, y, dash * int(paper.span / paper.measure(dash)))
        elif len(line) == 1:
            paper.write(paper.width / 2, y, line[0], "centre", bold=is_bold, room=paper.span)
        elif line:
            room = paper.span - paper.measure(line[-1], bold=is_bold) - 6
            paper.write(paper.margin, y, line[0], bold=is_bold, room=room)
            for column, cell in enumerate(line[1:], 2):
                x = paper.margin + paper.span * column / len(line)
                paper.write(x, y, cell, "right", bold=is_bold, room=paper.span / len(line) - 3)
    return paper.pdf()
