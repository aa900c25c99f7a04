"""What an invoice charges: its lines, and the sums under them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from decimal import Decimal

from veridical.benchmarks.generate.documents.locales import Locale, rounded, text
from veridical.benchmarks.generate.documents.truth import Value

_OPTIONAL = {"position": 0.5, "sku": 0.4, "unit": 0.35, "line_discount": 0.15}


@dataclass
class Sums:
    lines: list[tuple[str, Value]] = field(default_factory=list)
    """Labels and amounts, as they are printed."""
    fields: dict[str, Value] = field(default_factory=dict)
    is_wrong: bool = False


class Bill:
    def __init__(self, locale: Locale, *, is_credit: bool) -> None:
        self._locale, random = locale, locale.random
        self._rates = locale.rates[: random.choice([1, 1, 2, 3])]
        self._sign = -1 if is_credit and random.random() < 0.6 else 1
        self._has_signs = random.random() < 0.3
        self._sku = random.choice(["000000", "AA-0000", "000.000.00", "A00000"])
        self._decimals = random.choice([".###", ".###", ".00"])
        self._dearest = random.choice([60, 400, 2500])
        self._by_rate: dict[Decimal, Decimal] = defaultdict(Decimal)
        self.rows: list[dict[str, Value | None]] = []

        has = {name for name, chance in _OPTIONAL.items() if random.random() < chance}
        has |= {"rate"} if len(self._rates) > 1 or random.random() < 0.2 else set()
        order = random.choice(
            [
                "position sku description quantity unit price line_discount rate amount",
                "position quantity unit sku description price line_discount amount rate",
                "position description sku price quantity unit line_discount rate amount",
                "position sku description rate quantity unit price line_discount amount",
            ]
        )
        self.columns = [n for n in order.split() if n in has or n not in (*_OPTIONAL, "rate")]

    @property
    def so_far(self) -> Decimal:
        return sum(self._by_rate.values(), Decimal())

    def add(self) -> dict[str, Value | None]:
        row, rate, amount = self.line()
        self._by_rate[rate] += amount
        self.rows.append(row)
        return row

    def line(self) -> tuple[dict[str, Value | None], Decimal, Decimal]:
        """A row that isn't charged yet, with its tax rate and its amount."""
        locale, random = self._locale, self._locale.random
        quantity = Decimal(random.choice([1, 1, 1, 2, 2, 3, 4, 5, 8, 10, 12, 25, 1.5, 7.25]))
        cents = random.randint(80, self._dearest * 100)
        price = Decimal(cents - cents % random.choice([1, 1, 10, 50])) / 100
        off = random.choice([0, 0, 3, 5, 10, 15]) if "line_discount" in self.columns else 0
        quantity *= self._sign
        amount, rate = rounded(quantity * price * (100 - off) / 100), random.choice(self._rates)
        parts = [locale.word("goods")]
        parts += [locale.word(name) for name in ("brand", "variant") if random.random() < 0.5]
        details = f", {locale.word('details')}" if random.random() < 0.15 else ""
        row = {
            "position": Value(str(len(self.rows) + 1), len(self.rows) + 1),
            "sku": locale.code(self._sku) if random.random() < 0.9 else None,
            "description": text(" ".join(parts) + details),
            "quantity": locale.number(quantity, self._decimals),
            "unit": text(locale.word("units")),
            "price": locale.money(price, signed=self._has_signs),
            "line_discount": locale.number(off) if off else None,
            "rate": locale.number(rate, unit="%"),
            "amount": locale.money(amount, signed=self._has_signs),
        }
        return {name: row[name] for name in self.columns}, rate, amount

    def sums(self) -> Sums:
        locale, random = self._locale, self._locale.random
        sums, has_signs = Sums(), self._has_signs or random.random() < 0.5

        def put(name: str, amount: Decimal, suffix: str = "", label: str = "") -> None:
            value = locale.money(amount, signed=has_signs or name in ("total", "balance"))
            sums.lines.append((locale.word(label or name) + suffix, value))
            sums.fields[name] = value

        bases = dict(self._by_rate)
        percent = random.choice([2, 5, 10]) if random.random() < 0.2 else 0
        is_shipped = self._sign > 0 and random.random() < 0.25
        if percent or is_shipped:
            put("subtotal", self.so_far)
        if percent:
            bases = {rate: base - rounded(base * percent / 100) for rate, base in bases.items()}
            off = self.so_far - sum(bases.values())
            put("discount", off * random.choice([1, -1]), f" {percent}%")
        if is_shipped:
            shipping = Decimal(random.randrange(390, 4500, 10)) / 100
            bases[max(bases)] += shipping
            put("shipping", shipping)
        net = sum(bases.values(), Decimal())
        put("net" if sums.lines else random.choice(["net", "subtotal"]), net)

        taxes = {rate: rounded(base * rate / 100) for rate, base in sorted(bases.items())}
        for rate, amount in taxes.items():
            base = f" ({locale.money(bases[rate]).printed})" if len(taxes) > 1 else ""
            put("tax", amount, f" {locale.number(rate).printed}%{base}")
        tax = sum(taxes.values(), Decimal())
        if len(taxes) > 1 and random.random() < 0.6:
            put("tax", tax, label="all_tax")
        elif len(taxes) > 1:
            sums.fields["tax"] = replace(locale.money(tax), is_printed=False)

        total = net + tax
        to_five = rounded(Decimal(round(total * 20)) / 20) - total
        if to_five and random.random() < (0.7 if locale.currency == "CHF" else 0.06):
            put("rounding", to_five)
            total += to_five
        sums.is_wrong = random.random() < 0.05
        total += Decimal(random.choice(["10", "0.9", "-1", "100"])) if sums.is_wrong else 0
        put("total", total)
        if total > 50 and random.random() < 0.15:
            paid = Decimal(int(total / 30) * 10)
            put("prepaid", paid)
            put("balance", total - paid)
        sums.fields.pop("rounding", None)
        return sums
