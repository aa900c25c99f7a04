"""Holds each answer of one request to the user's rules."""

from veridical.guard.checks.rules.check import Rules

__all__ = ["Rules"]
