"""The sums at the foot of a receipt or an invoice, and its date."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.layout.entries import is_level
from veridical.reasoning.layout.page import Page, Piece
from veridical.reasoning.layout.tolerance import true_values
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.solver.quantities import Known, is_among
from veridical.reasoning.text.amounts import Amount
from veridical.reasoning.text.dates import Date, dates_in
from veridical.reasoning.text.numbers import CENTS, readings, values_in
from veridical.reasoning.text.quoting import quoted

_MONEY = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,]?\d{3}){0,3} ?[.,] ?\d\d(?![\d%]|[.,/-]\d| %)")
_CENT = 0.004
_ROUNDING = 0.051


@dataclass(frozen=True)
class _Row:
    label: str
    value: float
    piece: Piece
    field: str


def field_named(text: str) -> str:
    """Which sum a key or a heading names, if any: "Total amount", but not "total for drinks"."""
    rest = set(words_in(text)) - words("total_fillers", "currencies", "plain")
    is_total, is_subtotal = has(text, "total"), has(text, "subtotal")
    is_paid = has(text, "tendered") or (has(text, "purchases") and has(text, "costing"))
    if is_paid and not (rest or is_total):
        return "paid"
    if has(text, "not_total") and not is_subtotal:
        return ""
    included = words("tax") if has(text, "including") else set()
    if is_total and not is_subtotal and rest - included <= _parts("total"):
        return "total"
    for name in ("subtotal", "change", "tendered"):
        if rest and rest <= _parts(name) | {"given"}:
            is_either = name == "tendered" and not has(text, "cash")
            return "paid" if is_either else name if has(text, name) else ""
    return ""


def _parts(name: str) -> set[str]:
    return {part for phrase in words(name) for part in phrase.split()}


def _printed_field(label: str) -> str:
    if has(label, "change"):
        return "change"
    if has(label, "subtotal"):
        return "subtotal"
    is_total = has(label, "total") or fuzz.partial_ratio("total", label.lower().ljust(5)) >= 80
    if is_total:
        is_tax = has(label, "tax") and not re.search(r"(?i)[il]nc|nclu|with|after|\+|\bw/", label)
        return "part" if is_tax or has(label, "not_total") else "total"
    if has(label, "tendered", "card"):
        return "tendered"
    if has(label, "rounding"):
        return "rounding"
    return "part" if has(label, "tax", "not_total") else ""


def _equals(value: float, amount: Amount) -> bool:
    """In whole units, or in cents."""
    return any(abs(value * f - abs(said)) < _CENT for said in amount.values for f in (1, CENTS))


def _is_a_slip(value: float, amount: Amount) -> bool:
    """One digit is changed, dropped or added, or two are swapped."""
    return any(OSA.distance(f"{value:.2f}", f"{abs(said):.2f}") <= 1 for said in amount.values)


class Receipt:
    def __init__(self, page: Page) -> None:
        self._page = page

    @cached_property
    def _rows(self) -> list[_Row]:
        rows = []
        lines = {piece.line: piece for piece in reversed(self._page.pieces)}
        worded = [p for p in lines.values() if sum(map(str.isalpha, p.line.text)) > 2]
        for line, piece in lines.items():
            for match in _MONEY.finditer(line.text):
                left = [p for p in worded if p.x1 < piece.x1 and is_level(p, piece, 0.8)]
                if left:
                    nearest = min(left, key=lambda other: abs(other.y - piece.y))
                    is_own = piece in worded and not is_level(nearest, piece, 0.4)
                    left = [] if is_own else [p for p in left if is_level(p, nearest, 0.4)]
                before = [other.line.text for other in sorted(left, key=lambda other: other.x1)]
                label = " ".join([*before, line.text[: match.start()]]).strip()
                if values := readings(match[0]):
                    rows.append(_Row(label, float(values[0]), piece, _printed_field(label)))
        return sorted(rows, key=lambda row: row.piece.y)

    @cached_property
    def is_one(self) -> bool:
        return bool(self._of("total")) or bool(self._of("tendered") and self._of("change"))

    def _of(self, field: str) -> list[_Row]:
        return self._fields.get(field, [])

    @cached_property
    def _fields(self) -> dict[str, list[_Row]]:
        found: dict[str, list[_Row]] = {}
        for row in self._rows:
            found.setdefault(row.field, []).append(row)
        return found

    def check(self, field: str, amount: Amount, is_plainly_asked: bool = False) -> Decision:
        """`is_plainly_asked`: a bare question asks for this very sum."""
        said = true_values(amount, frozenset())
        if amount.bound == "exact" and amount.scale == 1:
            said = [(abs(value) - _CENT, abs(value) + _CENT) for value in amount.values]
        known = self._total if field in ("total", "paid") else self._known(self._of(field), [])
        if known and field == "paid":  # The price, or the notes that were handed over.
            handed = ((row.value, row.value) for row in self._of("tendered"))
            known = replace(known, spans=(*known.spans, *handed))
        decision = is_among(said, [known]) if known else UNKNOWN
        if known is None or decision.status != "contradicted":
            return decision
        printed = [value for value, _ in known.spans]
        is_rounded = not amount.places and any(round(value) == amount.value for value in printed)
        if is_rounded or any(_equals(value, amount) for value in printed):
            return UNKNOWN
        if field in ("total", "paid") and any(_equals(r.value, amount) for r in self._rivals):
            return UNKNOWN
        is_firm = self._is_firm(amount, printed, is_plainly_asked)
        return Decision("contradicted", (replace(known.fact, is_firm=is_firm),))

    def _is_firm(self, amount: Amount, printed: list[float], is_plainly_asked: bool) -> bool:
        """Whether neither our choice of the row nor our reading of it can be the fault."""
        rows = [row for row in self._rows if row.value in printed]
        others = {row.value for row in self._rows} - set(printed)
        # OCR may have missed the row that the model read: the sum with tax, or less a deposit.
        derived = {each for a in printed for b in others for each in (a + b, a - b)}
        anywhere = map(float, values_in(" ; ".join(line.text for line in self._page.lines)))
        if any(_equals(value, amount) for value in {*others, *derived, *anywhere}):
            return False
        if any(_is_a_slip(value, amount) for value in printed):  # Ours, or the model's.
            read = Counter(row.value for row in rows if row.piece.line.sure)
            near = (value for value in printed if _is_a_slip(value, amount))
            return all(read[value] > 1 or value in self._settled for value in near)
        # Any other amount may be converted, shared out, or in a row that we misread.
        return (
            is_plainly_asked
            and any(row.piece.line.is_firm for row in rows)
            and not any(_is_a_slip(value, amount) for value in others)
        )

    @cached_property
    def _settled(self) -> set[float]:
        """What was handed over, less the change."""
        paid, change = self._of("tendered"), self._of("change")
        return {round(a.value - b.value, 2) for a in paid[:3] for b in change[:2]}

    @cached_property
    def _rivals(self) -> list[_Row]:
        """Each total, and rows with a label that we can't read. Any may be the one meant."""
        totals = self._of("total")
        if not totals or any(row.value in self._settled for row in totals):
            return []
        top, most = totals[0].piece.y, max(row.value for row in totals)
        return totals + [row for row in self._of("") if row.piece.y > top or row.value > most]

    @cached_property
    def _total(self) -> Known | None:
        totals, paid, change = self._of("total"), self._of("tendered"), self._of("change")
        settled = self._settled
        # What stands below the payment is a summary of the tax.
        end = max((row.piece.y for row in change[:1] or paid[-1:]), default=1e9)
        totals = [row for row in totals if row.piece.y < end] or totals
        sums = [row for row in self._rows if row.field in ("total", "subtotal") or not totals]
        proofs = [r for r in sums if r.value in settled and r.value > 0 and r not in paid + change]
        if proofs and (proofs[-1] in totals or not totals):
            # Two readings agree, so one that was read unsurely leaves no doubt.
            return self._known(proofs[-1:], self._about(proofs[-1:]), is_proven=True)
        if not totals:
            return None
        totals = [row for row in totals if has(row.label, "final")] or totals
        last = totals[-1]
        # The row that really is the last total may have a label that we can't read.
        after = [row for row in self._rows if last.piece.y < row.piece.y < end][:3]
        is_open = not has(last.label, "final") and all(row.value != last.value for row in paid)
        unread = [row for row in after if is_open and row.field in ("", "rounding")]
        others = [row.value for row in unread if row.value > last.value / 2]
        others += [row.value for row in paid if not change and not has(row.label, "cash")]
        known = self._known(totals, [*others, *self._about(totals), *(v for v in settled if v > 0)])
        is_outdone = any(r in self._rivals and r.value > last.value + _ROUNDING for r in after)
        return known and replace(known, is_bound=known.is_bound and not is_outdone)

    def _about(self, totals: list[_Row]) -> list[float]:
        """The same total, before or after it was rounded to the least coin."""
        values = {row.value for row in self._rows}
        return [v for v in sorted(values) if any(abs(v - t.value) < _ROUNDING for t in totals)]

    def _known(
        self, rows: list[_Row], others: list[float], is_proven: bool = False
    ) -> Known | None:
        if not rows:
            return None
        values = sorted({*(row.value for row in rows), *others})
        shown = list({row.value: row for row in rows}.values())[-2:]
        said = " and ".join(f"{quoted(row.label)} reads {row.value:.2f}" for row in shown)
        fact = Fact(said, tuple(row.piece.line.box for row in shown))
        sure = {row.value for row in self._rows if row.piece.line.sure}
        is_sure = is_proven or all(row.value in sure for row in rows)
        return Known(tuple((value, value) for value in values), fact, is_sure, is_sure)

    def check_date(self, date: Date) -> Decision:
        printed = [(line, found) for line in self._page.lines for found in dates_in(line.text)]
        if not printed:
            return UNKNOWN
        matching = [line for line, found in printed if found.days & date.days and line.sure]
        lines = matching[:1] or [line for line, _ in printed[:2]]
        text = " and ".join(quoted(line.text) for line in lines)
        fact = Fact(f"the date reads {text}", tuple(line.box for line in lines))
        if matching:  # Of several dates, it may be the wrong one.
            is_only = all(found.days & date.days for _, found in printed)
            return Decision("supported", (replace(fact, is_bound=is_only),))
        # An invoice's page may hold only the day that it is due. A till prints the day of the sale.
        is_named = any(has(line.text, "date") for line, _ in printed)
        if not (is_named or self._of("tendered") or self._of("change")):
            return UNKNOWN
        # A line's score is a mean, which hides one misread digit in a long line.
        is_firm = all(line.is_firm for line, _ in printed)
        return Decision("contradicted", (fact,)) if is_firm else UNKNOWN
