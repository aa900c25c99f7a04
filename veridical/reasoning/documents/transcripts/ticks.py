"""The tick boxes of a transcript, against those on the page."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from veridical.perception.scene import Tick
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.ticks import ticked
from veridical.reasoning.text.quoting import quoted

_BOX = re.compile(r"(?P<ticked>\[[xX✓✔✗✘]\]|\([xX]\)|[☑☒✅⊠])|\[ ?\]|\( \)|[☐□⬜]")


def wrong_ticks(
    alignment: Alignment, document: Document
) -> Looking[tuple[list[Objection], set[int]]]:
    """Also the labels whose box couldn't be seen."""
    found, unclear, ticks = [], set[int](), dict[Sheet, tuple[Tick, ...]]()
    for said, is_ticked in _boxes(alignment):
        printed = [at for word in said for at in alignment.partners.get(word, ())]
        tick = None
        if parts := alignment.pages.parts(printed):
            if (sheet := parts[0].sheet) not in ticks:
                ticks[sheet] = yield from document.ticks(sheet)
            tick = ticked(parts[0], ticks[sheet])
        if tick is None or tick.is_ticked is None:
            unclear.update(said)
        elif tick.is_ticked != is_ticked:
            state, seen = ("ticked", "[x]") if tick.is_ticked else ("empty", "[ ]")
            evidence = f"the box of {quoted(parts[0].text)} is {state}"
            found.append(Objection(range(said[0], said[-1] + 1), evidence, parts[:1], seen))
    return found, unclear


def _boxes(alignment: Alignment) -> Iterator[tuple[list[int], bool]]:
    """The words of each one's label, and whether it is ticked."""
    words = alignment.transcript.words
    for (part, line), own in groupby(alignment.transcript.passages, lambda p: (p.part, p.line)):
        if not (boxes := list(_BOX.finditer(part.text, *line))):
            continue
        starts = [box.start() for box in boxes]
        labels: list[list[int]] = [[] for _ in range(len(boxes) + 1)]
        for at in (at for passage in own for at in passage.words):
            labels[bisect_right(starts, words[at].place[0])].append(at)
        # A line that ends in a box has each after its label.
        for box, label in zip(boxes, labels[1:] if labels[-1] else labels, strict=False):
            if label:
                yield label, bool(box["ticked"])
