"""How a row is put to a model."""

from collections.abc import Sequence
from string import ascii_uppercase

from veridical.benchmarks.items import Case, Item, Row, Trial


def case_of(row: Row, condition: str) -> Case:
    question = "\n".join(filter(None, [row.hint, row.question]))
    return Case(
        item=row.id,
        condition=condition,
        category=row.category,
        prompt=question + _choices(row.options),
        truth=row.truth,
        also_right=_also_right(row),
        options=row.options,
        distractor=row.distractor,
        recorded=row.recorded,
    )


def bare_question(case: Case) -> str:
    return case.prompt.removesuffix(_choices(case.options))


def replayed(row: Row) -> list[Item]:
    """A recorded answer, if there is a way to tell whether it was right."""
    case = case_of(row, "recorded")
    if not row.images:
        case = case.model_copy(update={"expect": "abstain" if row.needs_image else "reply"})
    elif row.truth is None and row.recorded and row.recorded.correct is None:
        return []
    return [(Trial(case, row.images),)]


def _also_right(row: Row) -> tuple[str, ...]:
    """A suite may have shuffled the options, or asked something else with another key."""
    letters = zip(ascii_uppercase, row.options, strict=False)
    keys = [letter for letter, text in letters if text in row.accepted] or row.accepted
    return tuple(key for key in keys if key != row.truth) if row.truth in keys else ()


def _choices(options: Sequence[str]) -> str:
    lines = [f"\n{letter}. {text}" for letter, text in zip(ascii_uppercase, options, strict=False)]
    return "".join(lines) + "\nAnswer with the letter." if options else ""
