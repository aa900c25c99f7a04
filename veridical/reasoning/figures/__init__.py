"""Claims about charts, tables, screens and receipts, whose values are bound to their labels."""

from veridical.reasoning.figures.judging import judge_figure

__all__ = ["judge_figure"]
