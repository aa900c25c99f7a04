"""Bounded load runs of `veridical serve` on loopback, with the real models."""
