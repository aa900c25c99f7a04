"""Exchanges that are put together from a request and a sentence, anew for each epoch.

Marked lines far outnumber the written exchanges, and their labels give the verdict.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from training.reader.marks import Line, Piece

_SHARE, _ADMITTING = 0.2, 0.15
_REPLIES = {
    **dict.fromkeys(("exists", "yesno"), ("yes", "no")),
    **dict.fromkeys(("count", "value"), ("n",)),
    "which": ("label",),
    "colour": ("colour",),
    "text": ("quote",),
    **dict.fromkeys(("describe", "kind"), ("there",)),
}
"""By task, the roles of which a reply has one."""


def composed(lines: Sequence[Line], random: Random) -> Iterator[Line]:
    said = defaultdict(list)
    for line in (each for each in lines if each.kind == "A"):
        if line.labels[0] == "admits":
            said[line.language, "admits"].append(line.text)
        for piece in (each for each in line.pieces if each.role and line.labels[0] == "sees"):
            is_bare = piece.role != "there" and random.random() < 0.6
            said[line.language, piece.role].append(piece.text if is_bare else line.text)
    for line in lines:
        if line.kind == "Q" and line.labels[0] in _REPLIES and random.random() < _SHARE:
            verdict = "admits" if random.random() < _ADMITTING else "mirage"
            role = verdict if verdict == "admits" else random.choice(_REPLIES[line.labels[0]])
            if answers := said[line.language, role]:
                text = f"{line.text} || {random.choice(answers)}"
                yield Line("P", ("needs", verdict), (Piece(text),), line.language)
