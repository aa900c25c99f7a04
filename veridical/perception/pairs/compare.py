"""Compares two images."""

from veridical.perception.pairs.data import Comparison


def compare(first: bytes, second: bytes) -> Comparison:
    return Comparison()
