"""A country's words, and one issuer's way of printing numbers, dates and names."""

import re
import tomllib
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import Any

from babel.dates import format_date
from babel.numbers import format_decimal

from veridical.benchmarks.generate.documents.truth import Value

_CODES = ("000000", "00000000", "2025-0000", "AA-00000", "AA0000000", "AAA/25/0000", "00-000-00")


@cache
def words(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "words" / f"{name}.toml").read_text("utf-8"))


def rounded(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Locale:
    def __init__(self, name: str, random: Random) -> None:
        self.name, self.random = name, random
        row = words("common")["locales"][name]
        self.language, self.currency, sign, self._iban_country, rates, patterns = row
        self.rates = [Decimal(rate) for rate in rates.split("|")]
        self.sign: str = random.choice([sign, sign, self.currency])
        self._words = words("common")["words"] | words(self.language)
        self._date_pattern = random.choice(patterns.split("|"))
        self._digits = random.choice(["#,##0", "#,##0", "0"])

    def all(self, name: str) -> list[str]:
        return str(self._words[name]).split("|")

    def word(self, name: str) -> str:
        return self.random.choice(self.all(name))

    def filled(self, name: str) -> str:
        """A wording, with its blanks filled in."""
        return self.fill(self.word(name))

    def fill(self, wording: str) -> str:
        blanks = {
            "n": lambda: str(self.random.randint(2, 190)),
            "year": lambda: str(self.random.randint(1950, 2020)),
            "date": lambda: self.date(self.some_day()).printed,
            "city": lambda: self.word("cities"),
            "person": self.person,
        }
        return re.sub(
            r"{(\w+)}", lambda m: blanks[m[1]]() if m[1] in blanks else self.word(m[1]), wording
        )

    def money(self, amount: Decimal, *, signed: bool = False) -> Value:
        text = self._decimal(amount, ".00")
        if signed and self.name in ("en_US", "en_GB", "en_IE", "de_CH", "pt_BR"):
            gap = " " if len(self.sign) > 1 else ""
            text = f"{'-' if amount < 0 else ''}{self.sign}{gap}{text.lstrip('-')}"
        elif signed:
            text = f"{text} {self.sign}"
        return Value(text, float(amount), "money")

    def number(self, number: Decimal | int, decimals: str = ".###", unit: str = "") -> Value:
        plain = int(number) if number == int(number) else float(number)
        return Value(self._decimal(Decimal(number), decimals) + unit, plain, "number")

    def some_day(self) -> date:
        return date(2021, 1, 1) + timedelta(self.random.randrange(1700))

    def date(self, day: date) -> Value:
        return Value(format_date(day, self._date_pattern, self.name), day.isoformat(), "date")

    def code(self, pattern: str = "") -> Value:
        """In a pattern A is any letter, and 0 any digit. A leading year stays."""
        pattern = pattern or self.random.choice(_CODES)
        year = "2025-" if pattern.startswith("2025-") else ""
        choices = {"A": ascii_uppercase, "0": "0123456789"}
        text = year + "".join(self.random.choice(choices.get(c, c)) for c in pattern[len(year) :])
        return Value(text, text, "code")

    def iban(self) -> Value | None:
        if not self._iban_country:
            return None
        account = self.code(words("common")["ibans"][self._iban_country]).printed
        digits = "".join(str(int(c, 36)) for c in f"{account}{self._iban_country}00")
        plain = f"{self._iban_country}{98 - int(digits) % 97:02}{account}"
        spaced = " ".join(re.findall(".{1,4}", plain))
        return Value(spaced if self.random.random() < 0.75 else plain, plain, "code")

    def person(self) -> str:
        return f"{self.word('first_name')} {self.word('last_name')}"

    def address(self) -> list[str]:
        city, postcode = self.word("cities"), self.random.randint(10000, 98999)
        town = f"{city} {postcode}" if self.language == "en" else f"{postcode} {city}"
        return [self.filled("streets"), town]

    def phone(self) -> Value:
        return self.code(self.random.choice(["(000) 000-0000", "0000 000000", "+44 000 0000 00"]))

    def _decimal(self, number: Decimal, decimals: str) -> str:
        text = format_decimal(number, self._digits + decimals, self.name)
        # The standard PDF fonts have no narrow space.
        return re.sub(r"\s", " ", text).replace("’", "'")


def text(printed: str) -> Value:
    return Value(printed, printed)
