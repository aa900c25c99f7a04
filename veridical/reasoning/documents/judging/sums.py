"""Whether an amount fits the arithmetic of its document. This settles what OCR leaves open."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from veridical.reasoning.solver.solver import Solver, Term

Amounts = Mapping[str, Sequence[Decimal]]
"""By role, the amounts that are known."""

_CENT = Fraction(11, 1000)
_MOST_OF_A_ROLE = 5


@dataclass(frozen=True)
class _Sums:
    """One unknown, in the place of a role, among known amounts."""

    solver: Solver
    known: Amounts
    role: str
    unknown: Term

    def has(self, *roles: str) -> bool:
        return self.role in roles and all(r == self.role or self.known.get(r) for r in roles)

    def _each(self, role: str) -> list[Term]:
        amounts = list(dict.fromkeys(self.known.get(role, ())))[:_MOST_OF_A_ROLE]
        return [self.solver.constant(Fraction(each)) for each in amounts]

    def one(self, role: str) -> Term:
        """Any one amount of the role."""
        if role == self.role:
            return self.unknown
        term = self.solver.variable("number")
        self.solver.define(self.solver.any(term == each for each in self._each(role)))
        return term

    def some(self, role: str, signs: Sequence[int] = (0, 1)) -> Term:
        """The sum of any of its amounts. The unknown is always among them."""
        terms = [(each, signs) for each in self._each(role)]
        terms += [(self.unknown, [sign for sign in signs if sign])] * (role == self.role)
        parts = [self.solver.variable("number") for _ in terms]
        for part, (term, own) in zip(parts, terms, strict=True):
            self.solver.define(self.solver.any(part == sign * term for sign in own))
        return self.solver.total(parts)

    def close(self, a: Term, b: Term, within: Fraction = _CENT) -> Term:
        slack = self.solver.constant(within)
        return (a - b <= slack) & (b - a <= slack)


def fits_the_totals(role: str, amounts: Iterable[Decimal], known: Amounts) -> list[bool]:
    """For each amount, whether a sum works out with it. `known["lines"]` has the rows' sum."""
    solver = Solver()
    sums = _Sums(solver, known, role, solver.variable("number"))
    return _each_fits(sums, list(_totals(sums)), amounts)


def fits_its_row(role: str, amounts: Iterable[Decimal], known: Amounts) -> list[bool]:
    """The same in a row. `known["rest"]` has what the other rows leave of each printed sum."""
    solver = Solver()
    sums = _Sums(solver, known, role, solver.variable("number"))
    return _each_fits(sums, list(_row(sums)), amounts)


def _each_fits(sums: _Sums, equations: Sequence[Term], amounts: Iterable[Decimal]) -> list[bool]:
    solver = sums.solver
    solver.define(solver.any(equations))
    return [solver.is_possible(sums.unknown == solver.constant(Fraction(each))) for each in amounts]


def _totals(sums: _Sums) -> Iterator[Term]:
    def adjusted(term: Term) -> Term:
        return term + sums.some("adjustment", (0, 1, -1))

    extra = [sums.role] if sums.role in ("tax", "adjustment") else []
    for base in ("subtotal", "lines"):
        if sums.has(base, "total", *extra):
            net, tax = sums.one(base), sums.some("tax")
            # The rows' prices may include the tax.
            has_net = sums.known.get("subtotal") or sums.role == "subtotal"
            is_added = tax > 0 if has_net and any(sums.known.get("tax", ())) else tax >= 0
            yield sums.close(adjusted(net + tax), sums.one("total")) & is_added
    for part in ("adjustment", "tendered") if sums.role == "total" else ():
        for whole in sums.known.get("total", ()) if sums.known.get(part) else ():
            paid, owed = sums.some(part), sums.solver.constant(Fraction(whole))
            yield sums.close(sums.unknown + paid, owed) & (paid > 0)  # What is still due.
    if sums.has("lines", "subtotal", *extra) and sums.role != "tax":
        yield sums.close(adjusted(sums.one("lines")), sums.one("subtotal"))
    if sums.has("tendered", "change", "total"):
        yield sums.close(sums.one("tendered") - sums.one("change"), sums.one("total"))
    if sums.role == "tax" and len(sums.known.get("tax", ())) > 1:
        yield sums.close(sums.unknown, sums.solver.constant(Fraction(sum(set(sums.known["tax"])))))
    for rate in sums.known.get("rate", ()) if sums.role == "tax" else ():
        for base, percent in (("subtotal", Fraction(100)), ("total", 100 + Fraction(rate))):
            if rate and sums.known.get(base):
                share = sums.solver.constant(Fraction(rate) / percent)
                yield sums.close(sums.one(base) * share, sums.unknown)


def _row(sums: _Sums) -> Iterator[Term]:
    if sums.role == "amount" and sums.known.get("rest"):
        yield sums.close(sums.unknown, sums.one("rest"))
    if not sums.has("quantity", "price", "amount"):
        return
    terms = {
        r: sums.unknown if r == sums.role else sums.solver.constant(Fraction(sums.known[r][0]))
        for r in ("quantity", "price", "amount")
    }
    gross, amount = terms["quantity"] * terms["price"], terms["amount"]
    within = _CENT + Fraction(sums.known.get("quantity", [0])[0]) / 200 * (sums.role == "price")
    off = [Fraction(each) for each in sums.known.get("discount", ())]
    shares = [
        Fraction(1),
        *(1 - each / 100 for each in off),
        *(1 - each for each in off if each < 1),
    ]
    shares += [
        share * (1 + Fraction(rate) / 100)
        for share in shares
        for rate in sums.known.get("rate", ())
    ]
    yield from (sums.close(gross * sums.solver.constant(share), amount, within) for share in shares)
    yield from (sums.close(gross - sums.solver.constant(each), amount, within) for each in off)


def has_valid_check_digits(code: str) -> bool | None:
    """Of folded text. None unless it has the shape of an IBAN, or of a creditor's reference."""
    is_shaped = (
        code[:2].isalpha() and code[2:4].isdecimal() and code.isascii() and 14 <= len(code) <= 35
    )
    return (
        int("".join(str(int(char, 36)) for char in code[4:] + code[:4])) % 97 == 1
        if is_shaped
        else None
    )
