"""The manual's rules, and scenes and answers to hold to rules."""

import re
from decimal import Decimal
from pathlib import Path

from tests.fakes import scene
from tests.reports import codes
from veridical.perception.sources.symbols.data import Numeral, Shape, Symbols

DOCS = (Path(__file__).parents[2] / "docs/rules.md").read_text("utf-8")
SAMPLE = re.search(r"```toml\n(.*?)```", DOCS, re.DOTALL)[1]
NOBODY = 'count(objects("people")) == 0'


def symbols(*things, complete=True):
    """Numbers and such as "red circle", from left to right."""
    placed = [(thing, (60 * at, 0, 60 * at + 40, 40)) for at, thing in enumerate(things)]
    found = Symbols(
        numerals=[Numeral(box=box, value=Decimal(t)) for t, box in placed if isinstance(t, int)],
        shapes=[
            Shape(box=box, colours=t.split()[0].split("/"), forms=t.split()[1:])
            for t, box in placed
            if isinstance(t, str)
        ],
        has_all_shapes=complete,
        has_all_numerals=complete,
    )
    return scene(symbols=found)


def bill(total, *amounts):
    return {"items": [{"amount": amount} for amount in amounts], "total": total}


def violations(report):
    return [each for each in report.findings if each.kind == "rule_violation"]


def status_of(report):
    """Of its one rule."""
    assert "check_failed" not in codes(report)
    return (
        "broken"
        if violations(report)
        else "unknown"
        if "rule_unknown" in codes(report)
        else "holds"
    )
