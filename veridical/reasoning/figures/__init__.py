"""Claims about charts, tables, screens and receipts, whose values are bound to their labels."""

from veridical.reasoning.figures.judging import is_a_bill, judge_figure
from veridical.reasoning.text.fields import is_extraction

__all__ = ["is_a_bill", "is_extraction", "judge_figure"]
