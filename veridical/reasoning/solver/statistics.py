"""Whether a number can be a statistic of values that are each known to lie in an interval."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations

from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.solver.solver import Solver, Term

STATISTICS = frozenset({"sum", "mean", "median", "mode", "range", "max", "min"})
_MOST_PAIRED = 8


class Results:
    """Each method gives the condition under which an operation comes to the number."""

    def __init__(self, number: Interval, given: Collection[float] = ()) -> None:
        """`number` has the width of its rounding. `given` holds the question's own numbers."""
        self._solver = Solver()
        self._low, self._high = map(self._constant, number)
        self._given = [self._constant(each) for each in sorted(given)]

    def is_possible(self, conditions: Sequence[Term]) -> bool:
        return any(map(self._solver.is_possible, conditions))

    def values(self, spans: Sequence[Interval]) -> list[Term]:
        return [self._value(*span) for span in spans]

    def of(self, operation: str, values: Sequence[Term]) -> Term:
        solver, half = self._solver, Fraction(len(values), 2)
        match operation:
            case "value":
                return solver.any(map(self._is, values))
            case "count":
                return self._is(solver.constant(len(values)))
            case "sum" | "mean":
                return self._is(solver.total(values), 1 if operation == "sum" else len(values))
            case "max" | "min":
                return self._is(self._ranked(values, len(values) if operation == "max" else 1))
            case "range":
                return self._is(self._ranked(values, len(values)) - self._ranked(values, 1))
            case "median":
                middle = self._ranked(values, -(-half // 1)) + self._ranked(values, half // 1 + 1)
                return self._is(middle, 2)
            case "mode":
                times = [self._count(each == other for other in values) for each in values]
                most = self._ranked(times, len(values))
                pairs = zip(values, times, strict=True)
                return solver.any(self._is(each) & (own == most) for each, own in pairs)
            case "difference":
                return solver.any(self._is(a - b) for a, b in self._pairs(values))
            case "ratio":
                whole = solver.total(values)
                ways = [*self._pairs(values), *((each, whole) for each in values)]
                ways += [(a - b, b) for a, b in self._pairs(values)]
                return solver.any(
                    (b > 0) & (self._is(a, b) | self._is(100 * a, b)) for a, b in ways
                )
        return solver.constant(False)

    def of_a_purchase(self, prices: Sequence[Term]) -> Term:
        """Each is taken once, or as often as the question says. Or it is what is left then."""
        cost = self._solver.total(self._one_of([p, *(p * n for n in self._given)]) for p in prices)
        return self._solver.any(map(self._is, [cost, *(each - cost for each in self._given)]))

    def of_some(self, values: Sequence[Term], most: int) -> Term:
        """The sum of any two or more, up to `most`."""
        solver = self._solver
        taken = [solver.variable() for _ in values]
        parts = (
            solver.either(*pair, solver.constant(0)) for pair in zip(taken, values, strict=True)
        )
        number = self._count(taken)
        return self._is(solver.total(parts)) & (number > 1) & (number <= most)

    def of_a_tally(self, values: Sequence[Term], times: Sequence[Term], side: str = "") -> Term:
        """How many lie beyond a given number, at it, or between two, if each counts so often.

        `side` is "over", "least", "under" or "most", where the question tells which.
        """
        solver = self._solver
        low, high = self._one_of(self._given), self._one_of(self._given)
        has_low, has_high, takes_low, takes_high = (solver.variable() for _ in range(4))
        told = {
            "over": has_low & ~takes_low,
            "least": has_low & takes_low,
            "under": has_high & ~takes_high,
            "most": has_high & takes_high,
        }
        counted = (
            solver.either(
                (~has_low | (each > low) | (takes_low & (each == low)))
                & (~has_high | (each < high) | (takes_high & (each == high))),
                weight,
                solver.constant(0),
            )
            for each, weight in zip(values, times, strict=True)
        )
        is_bounded = told.get(side, has_low | has_high) & solver.constant(bool(self._given))
        return is_bounded & (low <= high) & self._is(solver.total(counted))

    def of_a_shape(self, values: Sequence[Term]) -> Term:
        """An angle, a side, a perimeter or an area that one or two of the values give."""
        ways = [way for a in values for way in (a, 2 * a, 4 * a, a * a, 90 - a, 180 - a)]
        for a, b in combinations(values, 2):
            ways += [a + b, b - a, 2 * (a + b), a * b, a * b / 2, 180 - a - b]
        ways += [self._solver.total(values)] if values else []
        return self._solver.any(map(self._is, ways))

    def of_a_step(self, value: Term, others: Sequence[Term]) -> Term:
        """One operation on a value, with one of the others or of the given numbers."""
        terms = [*others, *self._given]
        ways = [way for each in terms for way in (value + each, value - each, each - value)]
        ways += [value * each for each in self._given]
        return self._solver.any(map(self._is, ways))

    def _ranked(self, values: Sequence[Term], place: int) -> Term:
        """The one at this place from the least, which is 1."""
        found = self._one_of(values)
        self._solver.define(
            self._count(each < found for each in values) < place,
            self._count(each <= found for each in values) >= place,
        )
        return found

    def _count(self, tests: Iterable[Term]) -> Term:
        solver = self._solver
        return solver.total(solver.either(t, solver.constant(1), solver.constant(0)) for t in tests)

    def _one_of(self, terms: Sequence[Term]) -> Term:
        found = self._solver.variable("number")
        if terms:
            self._solver.define(self._solver.any(found == each for each in terms))
        return found

    def _pairs(self, values: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
        return permutations(values[:_MOST_PAIRED], 2)

    def _is(self, term: Term, unit: Term = 1) -> Term:
        return (self._low * unit <= term) & (term <= self._high * unit)

    def _value(self, low: float, high: float) -> Term:
        if low == high:
            return self._constant(low)
        value = self._solver.variable("number")
        self._solver.define(self._constant(low) <= value, value <= self._constant(high))
        return value

    def _constant(self, value: float) -> Term:
        return self._solver.constant(Fraction(f"{value:.8f}"))
