"""The kinds of claim, each a module beside this one with a function `claims`."""

from importlib import import_module

from veridical.reasoning.claims.case import Kind


def _kinds(*modules: str) -> list[Kind]:
    return [import_module(f"{__package__}.{name}").claims for name in modules]


# Where two read the same words, the earlier one knows better.
OF_ONE_IMAGE = _kinds(
    "transcripts",
    "bills",
    "yes_or_no",
    "ranks",
    "values",
    "charted",
    "copied",
    "things",
    "writing",
    "sums",
)
OF_A_PAIR = _kinds(
    "transcripts",
    "changes",
    "bills",
    "copied",
)
OF_A_DOCUMENT = _kinds(
    "transcripts",
    "bills",
    "copied",
    "writing",
    "sums",
)
"""A PDF, or more than two images."""
