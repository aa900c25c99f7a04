"""Decides claims about quantities with Z3. No Z3 object leaves this file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Literal

import z3

from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.solver.theory import Measure
from veridical.reasoning.text.statements.forms import Status

_WORK_LIMIT = 40_000
_MOST_GIVEN_UP = 5

Operation = Literal["same", "sum", "difference", "ratio", "mean", "share"]


@dataclass(frozen=True)
class Known:
    """A quantity that lies in one of some intervals."""

    spans: tuple[Interval, ...]
    fact: Measure
    is_closed: bool = True
    """False if it may also be something that we couldn't read: then it refutes nothing."""
    is_bound: bool = True
    """False if it may be another thing's value: then it proves nothing."""


@dataclass(frozen=True)
class Verdict:
    status: Status = "unknown"
    core: tuple[Measure, ...] = ()

    def negated(self) -> "Verdict":
        opposite: dict[Status, Status] = {"supported": "contradicted", "contradicted": "supported"}
        return Verdict(opposite.get(self.status, "unknown"), self.core)


UNKNOWN = Verdict()


class Decider:
    """For one answer, on one thread. Formulas go in as text: Z3's Python terms are far slower."""

    def __init__(self) -> None:
        self._solver: Any = None
        self._given_up = 0

    def comes_to(
        self,
        said: Sequence[Interval],
        knowns: Sequence[Known],
        operations: Sequence[Operation] = ("same",),
    ) -> Verdict:
        """Whether one of the operations on the quantities gives a value that was said."""
        names = [f"x{at}" for at in range(len(knowns))]
        ways = [way for name in operations for way in _ways(name, names)]
        claim = _any([_within(top, said, bottom) for top, bottom in ways])
        return self._decide(claim, knowns) if ways else UNKNOWN

    def leads(self, knowns: Sequence[Known], sign: int, margin: float) -> Verdict:
        """Whether the first is the greatest (`sign` 1) or the least (-1). Near ties stay open."""
        gaps = [f"(* {_real(sign)} (- x0 x{at}))" for at in range(1, len(knowns))]
        if not gaps:
            return UNKNOWN
        loosely = " ".join(f"(>= {gap} {_real(-margin)})" for gap in gaps)
        clearly = " ".join(f"(> {gap} {_real(margin)})" for gap in gaps)
        return self._decide(f"(and {loosely})", knowns, f"(and {clearly})")

    def _decide(self, claim: str, knowns: Sequence[Known], strongly: str = "") -> Verdict:
        if self._solver is None:
            self._solver = z3.SimpleSolver(ctx=z3.Context())
            self._solver.set(rlimit=_WORK_LIMIT, random_seed=0)
        closed = [at for at, known in enumerate(knowns) if known.is_closed]
        if core := self._refute(claim, knowns, closed):
            return Verdict("contradicted", core)
        bound = [at for at, known in enumerate(knowns) if known.is_bound]
        if core := self._refute(f"(not {strongly or claim})", knowns, bound):
            return Verdict("supported", core)
        return UNKNOWN

    def _refute(
        self, formula: str, knowns: Sequence[Known], usable: Sequence[int]
    ) -> tuple[Measure, ...]:
        """A minimal set of facts that rule the formula out. Empty if none was found."""
        usable = [at for at in usable if knowns[at].spans]
        if not usable or self._given_up >= _MOST_GIVEN_UP:
            return ()
        script = [f"(declare-const x{at} Real)" for at in range(len(knowns))]
        for at in usable:
            fact = _within(f"x{at}", knowns[at].spans)
            script.append(f"(declare-const f{at} Bool) (assert (=> f{at} {fact}))")
        solver = self._solver
        solver.push()
        solver.add(z3.parse_smt2_string(f"{' '.join(script)} (assert {formula})", ctx=solver.ctx))
        switches = {at: z3.Bool(f"f{at}", solver.ctx) for at in usable}
        core: list[int] = []
        result = solver.check(*switches.values())
        self._given_up += result == z3.unknown
        if result == z3.unsat:
            used = {switch.get_id() for switch in solver.unsat_core()}
            core = [at for at in usable if switches[at].get_id() in used]
            for at in core[::-1] if len(core) > 1 else ():
                rest = [other for other in core if other != at]
                if solver.check(*(switches[other] for other in rest)) == z3.unsat:
                    core = rest
        solver.pop()
        return tuple(dict.fromkeys(knowns[at].fact for at in core))


def _ways(operation: Operation, names: Sequence[str]) -> list[tuple[str, str]]:
    """Each result as a numerator and a denominator, which keeps the arithmetic linear."""
    total = f"(+ 0.0 {' '.join(names)})"
    match operation:
        case "same":
            return [(name, "1.0") for name in names]
        case "sum":
            return [(total, "1.0")]
        case "mean":
            return [(total, _real(len(names)))]
        case "share":
            return [(names[0], total)]
        case "difference":
            return [(f"(- {a} {b})", "1.0") for a, b in permutations(names, 2)]
        case "ratio":  # Also a relative change, and a share of the whole.
            pairs = list(permutations(names, 2))
            return [*pairs, *((f"(- {a} {b})", b) for a, b in pairs), *((a, total) for a in names)]


def _within(term: str, spans: Sequence[Interval], unit: str = "1.0") -> str:
    return _any([f"(<= (* {_real(a)} {unit}) {term} (* {_real(b)} {unit}))" for a, b in spans])


def _any(parts: Sequence[str]) -> str:
    return f"(or false {' '.join(parts)})"


def _real(value: float) -> str:
    return f"(- {-value:.10f})" if value < 0 else f"{abs(value):.10f}"
