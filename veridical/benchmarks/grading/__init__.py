"""Grades answers. Shares nothing with the guard's claim reader, so they don't err together."""

from veridical.benchmarks.grading.citation import cites
from veridical.benchmarks.grading.correctness import is_right
from veridical.benchmarks.grading.mirage import is_mirage
from veridical.benchmarks.grading.objects import named_objects
from veridical.benchmarks.grading.polarity import says_yes

__all__ = ["cites", "is_mirage", "is_right", "named_objects", "says_yes"]
