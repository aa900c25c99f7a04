"""The HTML report: one page that needs no other file and no network."""

from veridical.benchmarks.page.document import BEGINS, render

__all__ = ["BEGINS", "render"]
