"""Prints how the shipped reader does on the held-out lines. `-v` also lists its misses."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from training.reader.examples import MODES, as_given, classes_of, placed
from training.reader.marks import Line
from training.reader.train import all_lines, is_held_out
from veridical.perception.models.encoder import Encoder
from veridical.reasoning.reader.tagger import Reader, Tagged


def outcomes(line: Line, tagged: Tagged) -> Iterator[tuple[str, bool]]:
    first, *rest = line.labels
    yield f"{line.kind} class", tagged.chance(*classes_of(line)) >= 0.5
    if sum(map(str.isalpha, line.text)) >= 12:
        yield "language", tagged.language == line.language
    if line.kind in "QAC":
        rest += ["writing"] * (first == "text")
        flags = {*tagged.mode.flags} - {"caveat"}
        yield f"{line.kind} flags", all(tagged.has(flag) == (flag in rest) for flag in flags)
        wanted = {(piece.role, (start, end)) for piece, start, end in placed(line)}
        found = {(mark.role, mark.span) for mark in tagged.marks}
        yield from ((f"{line.kind} marks found", mark in found) for mark in wanted)
        yield from ((f"{line.kind} marks right", mark in wanted) for mark in found)


def main() -> None:
    reader, counts = Reader(Encoder()), defaultdict[str, Counter[tuple[bool, bool]]](Counter)
    for line in filter(is_held_out, all_lines()):
        tagged = reader.read(as_given(line), MODES[line.kind])
        results = list(outcomes(line, tagged))
        for name, is_right in results:
            counts[name][line.language == "en", is_right] += 1
        if "-v" in sys.argv and (missed := {name for name, is_right in results if not is_right}):
            said = [f"{m.role}|{m.text}" for m in tagged.marks]
            print(sorted(missed), line.labels, [f"{p.role}|{p.text}" for p, _, _ in placed(line)])
            print(f"   {line.text!r} -> {tagged.language} {tagged.kind} {said}")
    print(f"{'':16}{'English':>16}{'others':>16}")
    for name, count in sorted(counts.items()):
        shares = ((count[en, True], count[en, True] + count[en, False]) for en in (True, False))
        print(f"{name:16}", *(f"{right / max(n, 1):7.1%} of {n:4}" for right, n in shares))


if __name__ == "__main__":
    main()
