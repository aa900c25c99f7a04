"""A stand-in for the checks on documents, for tests of what follows from their findings.

It judges each value, and each line of prose, by a table of what the page prints.
"""

import re
from dataclasses import dataclass, field

from veridical import Finding
from veridical.guard import engine
from veridical.guard.checks.base import Check
from veridical.guard.checks.delivery import Delivery
from veridical.guard.checks.result import Assessment, Fault, Reading
from veridical.guard.report import CheckedClaim
from veridical.reasoning.text.fields import Field


@dataclass
class Page:
    right: list[str]
    """Values as "key=value", and lines as they are. Any that no list has is no claim."""
    wrong: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)
    invented: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    needed: list[str] = field(default_factory=list)
    """An answer that lacks one has skipped it."""
    place: dict = field(default_factory=lambda: {"image": 0, "boxes": [(300, 200, 380, 215)]})

    def judge(self, answer):
        lines = [Field("", m[0], m.span()) for m in re.finditer(r"(?m)^[^|\n]*\w$", answer.prose)]
        said = [(f"{each.key}={each.text}", each) for each in answer.slots]
        said += [(each.text, each) for each in lines]
        claims, faults = [], []
        for name, each in said:
            where = {"span": each.span, "path": each.path, "tool_call": each.tool_call}
            if name in self.wrong + self.doubted + self.invented:
                faults.append(self._fault(name, **where))
                claims.append(CheckedClaim(text=each.text, status="contradicted", **where))
            elif name in self.right + self.unknown:
                status = "supported" if name in self.right else "unknown"
                claims.append(CheckedClaim(text=each.text, status=status, **where))
        faults += [self._fault(name, span=(0, 0)) for name in self.needed if name not in dict(said)]
        return Assessment(tuple(faults), reading=Reading(answer, tuple(claims), None, False))

    def _fault(self, name, **where):
        is_sure, key = name not in self.doubted, name.partition("=")[0]
        strength = "sure" if is_sure else "doubt"
        finding = Finding(
            kind="unsupported_claim", strength=strength, message=name, **where, **self.place
        )
        told = {"evidence": f"{name} is not so"} if is_sure else {"subject": f"the {key}"}
        return Fault(finding, may_go=name in self.invented, **told)


def hold_to(monkeypatch, page):
    """For the engines that are made from now on."""

    class Copies(Check):
        def __call__(self, attempt):
            yield None
            return page.judge(attempt.answer)

    monkeypatch.setattr(engine, "_BUILT_IN", [Delivery, Copies])
