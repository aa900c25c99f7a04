"""Reads the written groups, and words them anew as users ask and as OCR reads. See the README."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

TEXT = Path(__file__).parent / "text"
ANSWERS, NEEDED, BESIDE = range(3)
_BEFORE = (
    *("Look at the table. ", "Look at the picture. ", "As shown in the figure, ", "Question: "),
    *("Use the graph to answer the question below. ", "Hi! ", "Quick question: ", "Please help. "),
    *("The table shows the results. ", "Study the image carefully. ", "Based on the image, "),
    *("Read the text. ", "A teacher wrote down some numbers for a class project. "),
    "Hint: give the final value, e.g., 1, 2, 3, at the end.\nQuestion: ",
)
_AFTER = (
    *(" Answer briefly.", " Answer in one word.", " Just the number, please.", " Thanks!"),
    *(" Give a short answer.", " Think step by step.", " Round to the nearest tenth.", " Explain."),
    *("\nAnswer with the option's letter.", " (Unit: cm)", " (Unit: $)", " Use a single phrase."),
)
_MISREAD = {"o": "0", "l": "I", "i": "l", "O": "0", "m": "rn", "e": "c", "°": "", "∠": "L"}
_MISREAD |= {"²": "2", "×": "x", "−": "-", "→": "-", "≈": "=", "€": "E", "ä": "a", "é": "e"}
_POINTS = "BCDEFGHJKLMNPQRSTUVWXYZ"
"""Without those that are words too."""
_NAME, _QUANTITY = re.compile("(?<![A-Z])[A-Z]{1,4}(?![A-Za-zà-ÿ])"), re.compile("[A-Z] ?=")
_NUMBER = re.compile(r"(?<![\d.])(?!90|180|360)\d+")
_SPELT = re.compile("three|third|four|five|fifth|six|seven|eight\\b|nine")


class Question(NamedTuple):
    text: str
    labels: tuple[int, ...]
    """One for each of its group's notes."""


class Group(NamedTuple):
    file: str
    header: str
    notes: tuple[str, ...]
    questions: tuple[Question, ...]

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.header.encode()) % 10 == 0


def written(folder: Path = TEXT) -> Iterator[Group]:
    for path in sorted(folder.glob("*.txt")):
        for block in re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip()):
            header, *lines = block.splitlines()
            notes = dict(line.split(": ", 1) for line in lines if line[1] == ":")
            asked = [line.split(" | ", 1) for line in lines if line[1] != ":"]
            questions = tuple(Question(text, _labels(marks, [*notes])) for marks, text in asked)
            yield Group(path.stem, header, tuple(notes.values()), questions)


def _labels(marks: str, letters: list[str]) -> tuple[int, ...]:
    if not {*marks} <= {*letters, *"+- "}:
        raise ValueError(f"{marks!r} names a note that its group lacks")
    answering, _, needed = marks.partition("+")
    return tuple(ANSWERS if e in answering else NEEDED if e in needed else BESIDE for e in letters)


def varied(group: Group) -> Group:
    """Digits and points change alike in all of its texts, so that the labels stay true."""
    random = Random(group.header)
    digits = str.maketrans("3456789", "".join(random.sample("3456789", 7)))
    points = str.maketrans(_POINTS, "".join(random.sample(_POINTS, len(_POINTS))))
    texts = " ".join([*group.notes, *(each.text for each in group.questions)])
    has_digits_only = group.header.startswith("# en ") and not _SPELT.search(texts)
    has_points_only = group.file == "geometry" and not any(map(_QUANTITY.match, group.notes))

    def renamed(text: str) -> str:
        text = _NUMBER.sub(lambda m: m[0].translate(digits), text) if has_digits_only else text
        return _NAME.sub(lambda m: m[0].translate(points), text) if has_points_only else text

    notes = tuple(_misread(renamed(note), random) for note in group.notes)
    questions = tuple(q._replace(text=_dressed(renamed(q.text), random)) for q in group.questions)
    return group._replace(notes=notes, questions=questions)


def _dressed(text: str, random: Random) -> str:
    if random.random() < 0.1:
        text = text.lower().rstrip("?.") if not re.search("[A-Z]{2}", text) else text
    before, after = (random.choice(each) * (random.random() < 0.25) for each in (_BEFORE, _AFTER))
    return before + text + after


def _misread(text: str, random: Random) -> str:
    lost, slips = random.choice([0, 0, 0, 0.3, 0.7]), random.choice([0, 0, 0.1])
    text = re.sub("->|→|<-|←", lambda m: random.choice([m[0], "-", "1", ""]), text)
    text = "".join(_MISREAD.get(c, c) if random.random() < slips else c for c in text)
    text = re.sub(" ", lambda _: " " * (random.random() >= lost), text)
    if random.random() < 0.08 and (at := random.randrange(len(text) + 1)):
        text = f"{text[:at]} {text[at:]}"
    return random.choice([text] * 8 + [text.upper(), f"Note: {text}", f"{text} -", f"1 {text}"])
