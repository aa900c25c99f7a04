"""Invoices and credit notes, of any number of pages."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from veridical.benchmarks.generate.documents.drawing import pairs
from veridical.benchmarks.generate.documents.drawing.grid import Grid
from veridical.benchmarks.generate.documents.drawing.paper import (
    A4,
    LETTER,
    MONO,
    SANS,
    SERIF,
    Align,
    Paper,
)
from veridical.benchmarks.generate.documents.kinds.billing import Bill, Sums
from veridical.benchmarks.generate.documents.locales import Locale, text
from veridical.benchmarks.generate.documents.truth import Document, Value

_FOOT = 75
# The most lines that the sums and the closing words take, with one more row of the table.
_CLOSING_LINES = 21


def draw(locale: Locale, pages: int) -> Document:
    return _Invoice(locale, pages).draw()


class _Invoice:
    def __init__(self, locale: Locale, pages: int) -> None:
        self.locale, self.pages = locale, pages
        self.random = random = locale.random
        fonts = random.choice([*SANS, *SANS, *SERIF, MONO[0]])
        page = LETTER if locale.name == "en_US" else A4
        self.paper = Paper(random, page, fonts, random.uniform(8, 10))
        self.is_credit = random.random() < 0.08
        self.title = locale.word("credit_note" if self.is_credit else "invoice")
        self.seller = [locale.filled("firm"), *locale.address()]
        self.buyer = self._party()
        self.fields, self.absent = self._references()
        self.bank = random.choice(["foot", "pairs", "sentence"])
        self.page_words = locale.word("page")
        self.foot = [self.seller[0], *(self._labelled(n) for n in ("tax_id",) if n in self.fields)]
        if self.bank == "foot" and "iban" in self.fields:
            self.foot += [self._labelled("iban"), self._labelled("bic")]

    def draw(self) -> Document:
        locale, bill = self.locale, Bill(self.locale, is_credit=self.is_credit)
        y, unsaid = self._head(self._letterhead())
        labels = {name: locale.word(name) for name in bill.columns}
        y = self._table(bill, labels, y + self.paper.step)
        sums = bill.sums()
        self._closing(self._sums(sums, y + self.paper.step), unsaid)
        self._foot()
        is_named = locale.sign == locale.currency
        fields = {
            "seller": Value(self.seller[0], self.seller[0], "party"),
            "seller_address": text(", ".join(self.seller[1:])),
            "buyer": Value(self.buyer[0], self.buyer[0], "party"),
            "buyer_address": text(", ".join(self.buyer[1:])),
            **self.fields,
            "currency": replace(text(locale.currency), is_printed=is_named),
            **sums.fields,
        }
        if "shipping" not in fields:
            self.absent["shipping"] = locale.money(Decimal("12.35"))
        return Document(
            "invoice",
            locale.name,
            self.paper.pdf(),
            self.pages,
            fields,
            self.absent,
            [{k: v for k, v in row.items() if k != "position"} for row in bill.rows],
            labels,
            has_wrong_sum=sums.is_wrong,
        )

    def _party(self) -> list[str]:
        name = self.locale.filled("firm") if self.random.random() < 0.7 else self.locale.person()
        return self._party() if name == self.seller[0] else [name, *self.locale.address()]

    def _references(self) -> tuple[dict[str, Value], dict[str, Value]]:
        """Those that are printed, and those that aren't."""
        locale, random, day = self.locale, self.random, self.locale.some_day()
        # Some issuers number everything alike, which makes the numbers easy to confuse.
        pattern = random.choice(["", "", "0000000"])
        country = locale.name[-2:]
        groups = [
            (1.0, {"number": locale.code(pattern), "date": locale.date(day)}),
            (0.7, {"due": locale.date(day + timedelta(random.choice([7, 14, 30, 45])))}),
            (0.6, {"customer_number": locale.code(pattern)}),
            (
                0.55,
                {
                    "order_number": locale.code(pattern),
                    "order_date": locale.date(day - timedelta(random.randint(6, 25))),
                },
            ),
            (0.3, {"delivery_number": locale.code(pattern)}),
            (0.4, {"delivery_date": locale.date(day - timedelta(random.randint(1, 5)))}),
            (
                0.7,
                {"tax_id": Value(tax_id := country + locale.code("0" * 9).printed, tax_id, "code")},
            ),
        ]
        if iban := locale.iban():
            bic = locale.code("AAAA").printed + country + locale.code("A0").printed
            groups.append((0.85, {"iban": iban, "bic": Value(bic, bic, "code")}))
        printed: dict[str, Value] = {}
        absent: dict[str, Value] = {}
        for chance, group in groups:
            (printed if random.random() < chance else absent).update(group)
        return printed, absent

    def _labelled(self, name: str) -> str:
        return f"{self.locale.word(name)}: {self.fields[name].printed}"

    def _said(self, name: str) -> str:
        return self.locale.word(name).format(**{k: v.printed for k, v in self.fields.items()})

    def _letterhead(self) -> float:
        paper, way = self.paper, self.random.choice(["left", "right", "centre", "band", "block"])
        name, *address = self.seller
        y, phone = 38.0, f"{self.locale.word('phone')} {self.locale.phone().printed}"
        if way == "band":
            paper.box(0, 0, paper.width, 72, paper.accent)
            paper.write(paper.margin, 26, name, bold=True, scale=1.9, colour="#ffffff")
            return paper.lines(paper.margin, 80, [" · ".join([*address, phone])])
        if way == "block":
            paper.write(paper.margin, y, self.locale.word("seller"), bold=True, colour=paper.accent)
            return paper.lines(paper.margin, y + paper.step, [*self.seller, phone])
        places: dict[str, tuple[float, Align]] = {
            "left": (paper.margin, "left"),
            "right": (paper.right, "right"),
            "centre": (paper.width / 2, "centre"),
        }
        x, align = places[way]
        paper.write(x, y, name, align, bold=True, scale=1.7, colour=paper.accent)
        lines = [" - ".join(address), phone] if way == "centre" else [*address, phone]
        y = paper.lines(x, y + 2 * paper.step, lines, align)
        if self.random.random() < 0.4:
            paper.rule(paper.margin, y + 3, paper.right, y + 3)
        return y

    def _head(self, y: float) -> tuple[float, bool]:
        """The parties, the title and the references. Also, whether the due date is left to say."""
        paper, random, locale = self.paper, self.random, self.locale
        way = random.choice(["beside", "beside", "above", "across", "sentences"])
        names = [name for name in self.fields if name not in ("tax_id", "iban", "bic")]
        is_due_said = "due" in names and (way == "sentences" or random.random() < 0.35)
        is_in_title = way != "sentences" and random.random() < 0.25
        said = ["number", "date", "order_number", "order_date"] if way == "sentences" else []
        elsewhere = {*said, "due" if is_due_said else "", "number" if is_in_title else ""}
        names = [name for name in names if name not in elsewhere]
        if random.random() < 0.4:
            random.shuffle(names)
        listed = [(locale.word(name), self.fields[name].printed) for name in names]

        y += 1.5 * paper.step
        here, there = random.sample([paper.margin, paper.margin + 0.53 * paper.span], 2)
        low = self._block(here, y, "buyer" if random.random() < 0.6 else "", self.buyer)
        if way == "across" and random.random() < 0.6:
            low = max(low, self._block(there, y, "ship_to", self._party()))
        elif way != "across" and listed:
            arrange = pairs.above if way == "above" else pairs.beside
            low = max(low, arrange(paper, listed, there, y, 0.47 * paper.span, random))
        title = f"{self.title} {self.fields['number'].printed}" if is_in_title else self.title
        y, scale = low + paper.step, random.uniform(1.3, 2.2)
        paper.write(paper.margin, y, title, bold=True, scale=scale, colour=paper.accent)
        y += 2.3 * paper.step
        if way == "across":
            y = pairs.across(paper, listed, y, random)
        if way == "sentences":
            sentences = [self._said("says_number")]
            sentences += [self._said("says_order")] if "order_number" in self.fields else []
            y = paper.lines(paper.margin, y, paper.wrap(" ".join(sentences), paper.span))
        return y, is_due_said

    def _block(self, x: float, y: float, label: str, lines: list[str]) -> float:
        if label:
            self.paper.write(x, y, self.locale.word(label), bold=True, colour=self.paper.accent)
            y += self.paper.step
        wrapped = [part for line in lines for part in self.paper.wrap(line, 0.46 * self.paper.span)]
        return self.paper.lines(x, y, wrapped)

    def _table(self, bill: Bill, labels: dict[str, str], y: float) -> float:
        paper, random = self.paper, self.random
        grid = Grid(paper, labels, [bill.line()[0] for _ in range(20)], "description", random)
        repeats, carries = random.random() < 0.8, random.random() < 0.5
        carried, floor = self.locale.word("carried"), paper.height - _FOOT
        y = grid.head(y)
        while paper.page < self.pages:
            while y < floor - 6 * paper.step:
                y = grid.row(y, bill.add())
            carry = f"{carried}   {self.locale.money(bill.so_far).printed}" if carries else ""
            paper.write(paper.right - 4, y + 5, carry, "right", bold=True)
            self._foot()
            paper.turn()
            paper.write(
                paper.margin, 40, f"{self.title} {self.fields['number'].printed}", bold=True
            )
            y = grid.head(70) if repeats else 70
            paper.write(paper.right - 4, y + 4, carry, "right", bold=True)
            y += paper.step + 6 if carries else 0
        for _ in range(random.randint(2, 9)):
            y = grid.row(y, bill.add())
            if y > floor - _CLOSING_LINES * paper.step:
                break
        return y

    def _sums(self, sums: Sums, y: float) -> float:
        paper, random = self.paper, self.random
        if len(sums.lines) <= 5 and random.random() < 0.2:
            return pairs.across(paper, [(k, v.printed) for k, v in sums.lines], y, random)
        widest = max(paper.measure(label, bold=True) for label, _ in sums.lines)
        edge = paper.right - 12 * paper.size
        places: list[tuple[float, Align]] = [(edge - widest, "left"), (edge, "right")]
        x, align = random.choice([*places, *places, (paper.margin + 4, "left")])
        colon = random.choice(["", ":"])
        for label, value in sums.lines:
            is_total = value is sums.fields["total"]
            if is_total:
                paper.rule(min(x, edge - widest), y, paper.right, y)
                y += 4
            paper.write(x, y, label + colon, align, bold=is_total)
            paper.write(paper.right - 4, y, value.printed, "right", bold=is_total)
            y += paper.step
        return y

    def _closing(self, y: float, is_due_said: bool) -> None:
        paper, has_bank = self.paper, "iban" in self.fields
        sentences = [self._said("says_due")] if is_due_said else []
        sentences += [self._said("says_iban")] if has_bank and self.bank == "sentence" else []
        sentences += [self.locale.word("small_print")] if self.random.random() < 0.6 else []
        y = paper.lines(paper.margin, y + paper.step, paper.wrap(" ".join(sentences), paper.span))
        if has_bank and self.bank == "pairs":
            listed = [(self.locale.word(n), self.fields[n].printed) for n in ("iban", "bic")]
            pairs.beside(paper, listed, paper.margin, y + 4, 0.6 * paper.span, self.random)

    def _foot(self) -> None:
        paper, y = self.paper, self.paper.height - 52
        paper.rule(paper.margin, y - 5, paper.right, y - 5, 0.3)
        for at, words in enumerate(self.foot):
            x, top = paper.margin + at // 2 * 0.42 * paper.span, y + at % 2 * paper.size * 1.2
            paper.write(x, top, words, scale=0.85, colour="#333333")
        if self.pages > 1:
            words = self.page_words.format(n=paper.page, m=self.pages)
            paper.write(paper.right, y + 2.4 * paper.size, words, "right", scale=0.85)
