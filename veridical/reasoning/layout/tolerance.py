"""The values on a figure that would make an amount true."""

import math

from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.text.amounts import Amount

_ROUGHLY = 0.045
_FAR = 1e18


def true_values(
    amount: Amount, units: frozenset[float], slack: float = 0, drawn: Interval | None = None
) -> list[Interval]:
    """The values on the figure that would make it true.

    `units` are the scales that the figure may be drawn in. `slack` allows for reading by eye.
    `drawn` runs from the least size drawn to the greatest, which tells the unit that was meant.
    """
    factors = {1.0, amount.scale, *(amount.scale / unit for unit in units)}
    if amount.scale > 1:  # The unit may be in a title that OCR missed.
        factors |= {amount.scale / unit for unit in (1e3, 1e6) if unit < amount.scale}
    if amount.is_percent:
        factors.add(0.01)
    elif amount.places and abs(amount.value) <= 1:
        factors.add(100)
    if drawn and drawn[1] and amount.value:
        factors = _likely(factors, abs(amount.value), *drawn)
    found = []
    # Only a printed value can be copied with its own way of writing thousands.
    for value in amount.values[:1] if slack else amount.values:
        size = abs(value)
        half = 0.5 * 10.0**-amount.places if value == amount.value else 0
        if size >= 1000 and size % 100 == 0:
            half = max(half, min(0.02 * size, 500 if size % 1000 == 0 else 50))
        for factor in factors:
            low, high = _reach(amount, size * factor, half * factor, slack)
            found += [(low, high), (-high, -low)]  # A deficit of 3 is drawn at -3.
    return found


def _likely(factors: set[float], size: float, low: float, high: float) -> set[float]:
    """In a wrong unit any value is near zero, or "over" it is true of everything."""
    nearest = min(factors, key=lambda factor: abs(math.log(factor * size / high)))
    return {nearest, *(factor for factor in factors if low / 2 <= factor * size <= high)}


def _reach(amount: Amount, size: float, half: float, slack: float) -> Interval:
    if amount.until:
        ends = size, size * amount.until / amount.value
        return min(ends) - slack, max(ends) + slack
    half = slack + size * 1e-9 + (half if amount.bound in ("exact", "rough") else 0)
    if amount.bound == "exact":
        return size - half, size + half
    wide = max(half + slack / 2, _ROUGHLY * size + slack)
    if amount.bound == "rough":
        return size - wide, size + wide
    if amount.bound == "above":
        return size - half, size + wide + 0.1 * size if amount.is_close else _FAR
    return size - wide - 0.1 * size if amount.is_close else 0, size + half
