"""The kinds of claim. Where two read the same words, the earlier one knows better."""

from veridical.reasoning.claims import (
    bills,
    changes,
    dates,
    fields,
    ranks,
    sums,
    things,
    values,
    writing,
    yes_or_no,
)
from veridical.reasoning.claims.case import Kind

OF_ONE_IMAGE: list[Kind] = [
    yes_or_no.claims,
    dates.claims,
    bills.claims,
    ranks.claims,
    values.claims,
    fields.claims,
    things.claims,
    writing.claims,
    sums.claims,
]
OF_A_PAIR: list[Kind] = [
    changes.claims,
]
