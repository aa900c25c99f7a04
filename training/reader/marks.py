"""Reads the marked text. As a command, it checks the given files and counts their labels."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from veridical.reasoning.reader import labels

_MARK = re.compile(r"\[([a-z]+)(\d?)\|([^\[\]|]+)\]")
_BROKEN = re.compile(r"\[[a-z]+\d?\|")
_NEEDS = ("free", "needs")
CONTEXTS = ("System:", "Earlier:", "Tool:")
"""An exchange may open with these."""


@dataclass(frozen=True)
class Piece:
    text: str
    role: str = ""
    group: str = ""


@dataclass(frozen=True)
class Line:
    kind: str
    labels: tuple[str, ...]
    pieces: tuple[Piece, ...]
    language: str

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def parse(line: str, language: str) -> Line:
    head, bar, text = line.partition(" | ")
    kind, *names = head.split()
    if not (bar and names and text.strip()):
        raise ValueError("expected `KIND labels | text`")
    text, pieces, done = text.replace("\\n", "\n"), [], 0
    for mark in _MARK.finditer(text):
        pieces += [Piece(text[done : mark.start()]), Piece(mark[3], mark[1], mark[2])]
        done = mark.end()
    found = Line(kind, tuple(names), (*pieces, Piece(text[done:])), language)
    _check(found)
    return found


def _check(line: Line) -> None:
    first, *rest = line.labels
    if _BROKEN.search(line.text):
        raise ValueError("a mark is nested or isn't closed")
    if line.kind in labels.MODES:
        mode = labels.MODES[line.kind]
        firsts, others, roles = mode.classes, mode.flags, mode.roles
        if line.kind == "P":
            firsts, others = _NEEDS, mode.classes
            if len(rest) != 1 or " || " not in line.text:
                raise ValueError("expected `P NEED VERDICT | request || answer`")
    elif line.kind in ("N", "S"):
        firsts = _NEEDS if line.kind == "N" else labels.ANSWER.classes
        others, roles = ("caveat",) * (line.kind == "S"), ()
    else:
        raise ValueError(f"no such kind: {line.kind}")
    used = {piece.role for piece in line.pieces if piece.role}
    if wrong := ({first} - {*firsts}) | ({*rest} - {*others}) | (used - {*roles}):
        raise ValueError(f"not allowed here: {', '.join(sorted(wrong))}")


def read(path: Path) -> list[Line]:
    """The file's language is its folder's name."""
    found, faults = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            try:
                found.append(parse(line, path.parent.name))
            except ValueError as error:
                faults.append(f"{path}:{number}: {error}")
    if faults:
        raise ValueError("\n".join(faults))
    return found


def main() -> None:
    try:
        lines = [line for name in sys.argv[1:] for line in read(Path(name))]
    except ValueError as error:
        sys.exit(str(error))
    print(len(lines), "lines,", len({line.text for line in lines}), "distinct")
    for kind in sorted({line.kind for line in lines}):
        own = [line for line in lines if line.kind == kind]
        print(kind, dict(Counter(name for line in own for name in line.labels)))
        print(" ", dict(Counter(p.role for line in own for p in line.pieces if p.role)))


if __name__ == "__main__":
    main()
