"""Figures with notes that are true and on topic, but beside the question."""

from veridical.benchmarks.generate.on_topic.answers import given, key
from veridical.benchmarks.generate.on_topic.problems import Problem, problem

__all__ = ["Problem", "given", "key", "problem"]
