"""Which of a bill's sums an amount is. Their labels are alike, so they are told by contrast."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import chain

from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.layout.spots import Spot

Anchors = Mapping[str, Sequence[str]]
"""For each role, keys that ask for it."""

OF_A_BILL: Anchors = {
    "total": ("grand total", "amount due", "total including tax"),
    "subtotal": ("subtotal", "total excluding tax", "taxable amount"),
    "tax": ("tax amount",),
    "rate": ("tax rate",),
    "adjustment": ("discount", "shipping", "tip", "rounding", "service charge", "amount prepaid"),
    "tendered": ("cash tendered", "amount paid", "card payment"),
    "change": ("change",),
    "carried": ("carried forward", "opening balance", "closing balance"),
}
OF_A_ROW: Anchors = {
    "quantity": ("quantity", "hours"),
    "price": ("unit price",),
    "amount": ("line amount",),
    "discount": ("discount",),
    "rate": ("tax rate",),
    "tax": ("tax amount",),
}
PARTIES: Anchors = {
    "seller": ("seller", "vendor", "supplier", "sender"),
    "buyer": ("buyer", "customer", "bill to", "recipient"),
}
_PLAINLY, _KEY_HAS_THE_ROLE = 0.75, 0.82
_HAS_THE_ROLE, _AS_WELL = 0.5, 0.12
_MOST_AMOUNTS = 60
_CENTS_OFF = Decimal("0.021")


def roles_of(text: str, fitter: Fitter, anchors: Anchors = OF_A_BILL) -> list[str]:
    """Those that a key or a label may stand for, the likeliest first."""
    fitter.expect(chain(*anchors.values()))
    fits = {role: fitter.likeness(keys, [text])[0] for role, keys in anchors.items()}
    least = max(_HAS_THE_ROLE, max(fits.values()) - _AS_WELL)
    return sorted((role for role in fits if fits[role] >= least), key=lambda role: -fits[role])


def roles_of_key(key: str, fitter: Fitter) -> list[str]:
    """A page's "Total" may be any sum, and an answer's is the last."""
    roles = roles_of(key, fitter)
    if not roles or fitter.likeness(OF_A_BILL[roles[0]], [key])[0] < _KEY_HAS_THE_ROLE:
        return []
    is_either = {*roles[:2]} == {"total", "subtotal"} and " " in key and _is_either(key, fitter)
    return roles[: 1 + is_either]


def _is_either(text: str, fitter: Fitter) -> bool:
    total, subtotal = (
        fitter.likeness(OF_A_BILL[role], [text])[0] for role in ("total", "subtotal")
    )
    return abs(subtotal - total) < _AS_WELL / 2


def party_of(text: str, fitter: Fitter) -> str:
    """Whose it is, if a key or a heading, or one of its words, plainly says."""
    texts = [text, *text.split()[:4]]
    fits = {role: max(fitter.likeness(keys, texts)) for role, keys in PARTIES.items()}
    named = [role for role, fit in fits.items() if fit >= _PLAINLY]
    return named[0] if len(named) == 1 else ""


class Amounts:
    """Those that stand outside the answer's tables, each with its roles."""

    def __init__(self, spots: Sequence[Spot], fitter: Fitter) -> None:
        self._all, self._fitter = spots, fitter
        self.implied: list[Spot] = []
        """Those of `roles` that are the tax or the total by the sums alone."""

    @cached_property
    def spots(self) -> list[Spot]:
        numbers = [spot for spot in self._all if spot.values and not spot.is_stray]
        has_cents = any(spot.places == 2 and not spot.is_percent for spot in numbers)
        own = [s for s in numbers if s.places == 2 or s.is_percent or not has_cents]
        return own[-_MOST_AMOUNTS:]

    @cached_property
    def roles(self) -> dict[Spot, list[str]]:
        """A "Total" to which the tax is still added is a subtotal."""
        texts = self._fitter.labels_of(self.spots)
        self._fitter.likeness([*chain(*OF_A_BILL.values())], texts)  # All at once.
        labels = zip(self.spots, texts, strict=True)
        roles = {
            s: ["rate"] if s.is_percent else roles_of(text, self._fitter) for s, text in labels
        }
        for spot, text in zip(self.spots, texts, strict=True):  # A bare "Sum" may be either.
            total, subtotal = (
                self._fitter.likeness(OF_A_BILL[r], [text])[0] for r in ("total", "subtotal")
            )
            if roles[spot] == ["subtotal"] and subtotal < _PLAINLY and total > _HAS_THE_ROLE / 2:
                roles[spot] = ["subtotal", "total"]
        taxes = {s.values[0] for s, own in roles.items() if "tax" in own and s.values[0]}
        taxes |= {Decimal(sum(taxes))} if taxes else set()
        sums = [s for s, own in roles.items() if {"total", "subtotal"} & {*own}]
        nets, grosses = set[Decimal](), set[Decimal]()
        for net, gross in ((a.values[0], b.values[0]) for a in sums for b in sums):
            if net not in taxes and any(abs(net + t - gross) < _CENTS_OFF < t < net for t in taxes):
                nets.add(net)
                grosses.add(gross)
        for spot in sums:
            if (spot.values[0] in nets) != (spot.values[0] in grosses):
                roles[spot] = (
                    ["subtotal"]
                    if spot.values[0] in nets
                    else ["total", *roles[spot]]
                    if roles[spot] == ["subtotal"]
                    else ["total"]
                )
        if not taxes:
            gaps = {
                b.values[0] - a.values[0]
                for a in sums
                for b in sums
                if "subtotal" in roles[a] and "total" in roles[b]
            }
            self.implied = [
                s for s in roles if s.values[0] in gaps - {0} and not self._fitter.is_labelled(s)
            ]
            roles |= {spot: ["tax"] for spot in self.implied}
        paid, back = ([s.values[0] for s in roles if r in roles[s]] for r in ("tendered", "change"))
        settled = {a - b for a in paid for b in back if b} or {*paid}
        totals = [spot for spot in sums if spot.values[0] in settled]
        if not totals and not any(
            "total" in roles[s] and self._fitter.weight(s) == 1 for s in sums
        ):
            # A "Net total" with no sum after it is the last.
            totals = [s for s in sums if self._fitter.weight(s) == 1 and s.values[0] not in nets][
                -1:
            ]
        self.implied += [spot for spot in totals if "total" not in roles[spot]]
        return roles | {s: [*roles[s], "total"] for s in totals if "total" not in roles[s]}
