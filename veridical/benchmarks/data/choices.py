"""A question's options, and the letter of the right one."""

import re
from decimal import Decimal
from string import ascii_uppercase

from veridical.benchmarks.data.records import OPTIONS, Record, show

_LETTERED = re.compile(r"\(?([A-Za-z])(?:[).:]\s*(.*))?", re.DOTALL)
_PREFIX = re.compile(r"\(?([A-Z])[).:]\s+(\S.*)", re.DOTALL)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_SAME = {"true": "yes", "false": "no"}


def options_of(record: Record) -> tuple[str, ...]:
    value = record.get(*OPTIONS)
    if value is None or isinstance(value, dict):
        options = _from_columns(record if value is None else Record.of(record.where, value.items()))
        if value and not options:
            raise record.error(f"options is {show(value)}. Write a list, or name them A, B, ...")
    else:
        options = [record.as_text(option, "an option") for option in record.items(*OPTIONS)]
    while options and not options[-1]:
        options.pop()
    if "" in options:
        letter = ascii_uppercase[min(options.index(""), 25)]
        raise record.error(
            f"option {letter} is empty in {show(options)}. Fill it or close the gap."
        )
    if len(options) == 1 or len(options) > len(ascii_uppercase):
        raise record.error(
            f'the options are {show(options)}. Give 2 to 26, as ["one", "two"], as one|two or in '
            "columns A, B, ..."
        )
    bare = [
        found[2]
        for letter, option in zip(ascii_uppercase, options, strict=False)
        if (found := _PREFIX.fullmatch(option)) and found[1] == letter
    ]
    return tuple(bare if len(bare) == len(options) else options)


def _from_columns(record: Record) -> list[str]:
    options = []
    for letter in ascii_uppercase:
        names = (f"option {letter}", f"choice {letter}", letter)
        if not record.has(*names):
            break
        options.append(record.text(*names))
    return options


def letter_of(record: Record, key: str, options: tuple[str, ...]) -> str:
    """The key may be the option's letter or its text. A number is text, never a position."""
    letters = list(ascii_uppercase[: len(options)])
    pairs = list(zip(letters, options, strict=True))
    by_text = [letter for letter, option in pairs if option == key]
    # VLMEvalKit's keys are always letters. Distract-Bench's are text in the rows with a `query`.
    if key in letters and record.has("index") and record.has("A"):
        return key
    if by_text and record.has("final_id") and record.has("query"):
        return by_text[0]
    if key in letters:
        if by_text and key not in by_text:
            raise record.error(
                f"the answer {key!r} is the letter of one option and the text of option "
                f"{by_text[0]}. Write ({key}) or ({by_text[0]})."
            )
        return key
    by_text = by_text or [letter for letter, option in pairs if _plain(option) == _plain(key)]
    if by_text:
        return by_text[0]
    if (found := _LETTERED.fullmatch(key)) and (letter := found[1].upper()) in letters:
        text = found[2]
        if not text or _plain(text) == _plain(options[letters.index(letter)]):
            return letter
    raise record.error(
        f"the answer {show(key)} isn't one of the options {show(list(options))}. Write one "
        f"option's text, or its letter from A to {letters[-1]}."
    )


def _plain(text: str) -> str | Decimal:
    text = " ".join(text.casefold().split()).removesuffix(".")
    return Decimal(text) if _NUMBER.fullmatch(text) else _SAME.get(text, text)
