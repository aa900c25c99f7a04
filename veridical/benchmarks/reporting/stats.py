"""Estimates with 95% intervals."""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Literal

import numpy as np

from veridical.benchmarks.reporting.results import Figure

_Z = 1.959964
_RESAMPLES = 2000


def share(hits: Iterable[bool]) -> Figure:
    """With Wilson's interval, which stays honest at 0 and at 100%."""
    values = list(hits)
    if not (n := len(values)):
        return Figure(value=None, n=0)
    p = sum(values) / n
    middle, reach = p + _Z**2 / (2 * n), _Z * sqrt(p * (1 - p) / n + (_Z / (2 * n)) ** 2)
    low, high = ((middle + sign * reach) / (1 + _Z**2 / n) for sign in (-1, 1))
    return Figure(value=p, low=max(0, min(low, p)), high=min(1, max(high, p)), n=n)


def change(before: Sequence[bool], after: Sequence[bool]) -> Figure:
    """The difference of two shares of the same items, by Newcombe's method for pairs."""
    if not (n := len(before)):
        return Figure(value=None, n=0, unit="change")
    pairs = list(zip(after, before, strict=True))
    a, b, c, d = (pairs.count((x, y)) for x in (True, False) for y in (True, False))
    spread, agreement = sqrt((a + b) * (c + d) * (a + c) * (b + d)), a * d - b * c
    phi = (max(agreement - n / 2, 0) if agreement > 0 else agreement) / spread if spread else 0
    (down_1, up_1), (down_0, up_0) = _reaches(share(after)), _reaches(share(before))
    value = (b - c) / n
    return Figure(
        value=value,
        low=value - sqrt(max(0, down_1**2 - 2 * phi * down_1 * up_0 + up_0**2)),
        high=value + sqrt(max(0, up_1**2 - 2 * phi * up_1 * down_0 + down_0**2)),
        n=n,
        unit="change",
    )


def ratio(
    tops: Sequence[float],
    bottoms: Sequence[float],
    unit: Literal["share", "ratio", "number", "seconds"] = "ratio",
) -> Figure:
    """The ratio of two sums over the same items, by a bootstrap that keeps the pairs."""
    top, bottom, n = np.array(tops, float), np.array(bottoms, float), len(tops)
    if not bottom.sum():
        return Figure(value=None, n=n, unit=unit)
    random = np.random.default_rng(0)
    draws = (random.integers(0, n, n) for _ in range(_RESAMPLES))
    ratios = [top[draw].sum() / total for draw in draws if (total := bottom[draw].sum())]
    low, high = np.quantile(ratios, [0.025, 0.975])
    return Figure(value=top.sum() / bottom.sum(), low=low, high=high, n=n, unit=unit)


def mean(values: Sequence[float], unit: Literal["number", "seconds"]) -> Figure:
    return ratio(values, [1] * len(values), unit)


def _reaches(figure: Figure) -> tuple[float, float]:
    value = figure.value or 0
    return value - (figure.low or 0), (figure.high or 0) - value
