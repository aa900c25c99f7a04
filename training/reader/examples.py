"""Turns a marked line into tokens and what the network should say of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from random import Random

from training.reader.marks import CONTEXTS, Line, Piece
from veridical.perception.models.encoder import MAX_TOKENS, Vocabulary
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.reader import labels
from veridical.reasoning.text.sentences import sentences, without_markup

_PICTURED = tuple(name for name in labels.QUESTION.classes if name != "none")
_PARTLY = {
    ("N", "needs"): _PICTURED,
    ("N", "free"): ("none",),
    ("S", "sees"): ("sees",),
    ("S", "admits"): ("admits", "declines"),
    ("S", "general"): ("general", "manners", "declines"),
}
MODES = labels.MODES | {"N": labels.QUESTION, "S": labels.ANSWER}
_UNSPACED = ("zh", "ja")


@dataclass
class Example:
    mode: labels.Mode
    ids: list[int]
    language: int | None
    classes: tuple[str, ...]
    """It is one of these."""
    flags: dict[str, bool] = field(default_factory=dict)
    roles: list[int] | None = None
    links: dict[int, list[int]] = field(default_factory=dict)
    """From a token to those of its owner."""


def placed(line: Line) -> Iterator[tuple[Piece, int, int]]:
    at = 0
    for piece in line.pieces:
        if piece.role:
            yield piece, at, at + len(piece.text)
        at += len(piece.text)


def straddlers(lines: Iterable[Line], vocabulary: Vocabulary) -> frozenset[int]:
    """The tokens of Chinese and Japanese within which a mark begins or ends."""
    cut, seen = Counter(), Counter()
    for line in (each for each in lines if each.language in _UNSPACED and each.kind != "P"):
        edges = {edge for _, *both in placed(line) for edge in both}
        for token, (start, end) in zip(*vocabulary(line.text), strict=True):
            seen[token] += 1
            cut[token] += is_unspaced(line.text[start:end]) and any(start < e < end for e in edges)
    return frozenset(token for token, times in cut.items() if times > seen[token] / 10)


def sides(line: Line) -> Iterator[Line]:
    """The request of an exchange teaches the need, too."""
    yield line
    if line.kind == "P" and not line.text.startswith(CONTEXTS):
        yield Line("N", line.labels[:1], (Piece(line.text.split(" || ")[0]),), line.language)


def classes_of(line: Line) -> tuple[str, ...]:
    """It is one of these."""
    first = line.labels[line.kind == "P"]
    return _PARTLY.get((line.kind, first), (first,))


def as_given(line: Line) -> str:
    """The guard gives the reader a sentence with no markup and no stop."""
    is_said = line.kind in "AS" or line.labels[0] in ("states", "bare", "heading", "idle")
    text = without_markup(line.text).rstrip(".!。！ ") if is_said else ""
    return text or line.text.replace(" || ", labels.BREAK, 1)


def example(line: Line, vocabulary: Vocabulary, random: Random) -> Example:
    mode, (first, *flags) = MODES[line.kind], line.labels
    text, start = as_given(line), 0
    said = sentences(text) if line.kind == "A" else []
    if is_part := len(said) > 1 and random.random() < 0.5:
        start, end = random.choice(said).span
        text = text[start:end]
    ids, spans = vocabulary(text)
    ids, spans = ids[:MAX_TOKENS], [(a + start, b + start) for a, b in spans[:MAX_TOKENS]]
    has_words = sum(map(str.isalpha, text)) > 1
    language = labels.LANGUAGES.index(line.language) if has_words else None
    if line.kind in ("P", "N", "S"):
        known = {"caveat": "caveat" in flags} if line.kind == "S" else {}
        return Example(mode, ids, language, classes_of(line), known)
    flags += ["writing"] if (line.kind, first) == ("Q", "text") else []
    found = Example(mode, ids, language, (first,), {name: name in flags for name in mode.flags})
    marks = [
        (piece, [at for at, (a, b) in enumerate(spans) if a < end and begin < b and a < b])
        for piece, begin, end in placed(line)
    ]
    marks = [(piece, tokens) for piece, tokens in marks if tokens]
    if line.kind == "Q" and first == "none":  # With a chart beside it, its words would be marked.
        return found
    if not (marks or "plain" in flags):  # It may be one: only `S` lines say.
        found.flags.pop("caveat", None)
    found.roles = [0] * len(ids)
    for piece, tokens in marks:
        for at in tokens:
            found.roles[at] = 1 + mode.roles.index(piece.role)
        if piece.role not in mode.owners and (owner := _owner(piece, marks, mode)):
            found.links |= dict.fromkeys(tokens, owner)
    if is_part and not marks:  # The labels of the whole may be those of another part.
        kept = {"plain": True} if "plain" in flags else {}
        return replace(found, classes=mode.classes, flags=kept)
    return found


def _owner(piece: Piece, marks: list[tuple[Piece, list[int]]], mode: labels.Mode) -> list[int]:
    """Empty where the line doesn't say."""
    owners = [(each, tokens) for each, tokens in marks if each.role in mode.owners]
    own = [tokens for each, tokens in owners if each.group == piece.group]
    if piece.group or not owners:
        return [at for tokens in own for at in tokens] or [0]
    return own[0] if len(own) == 1 and len(owners) == 1 else []
