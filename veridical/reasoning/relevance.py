"""Finds the notes in a picture that an answer took its number from, and shouldn't have."""

from collections.abc import Sequence

from veridical.perception.scene import Scene, TextLine
from veridical.reasoning.claims import Count
from veridical.reasoning.question import Question
from veridical.reasoning.solver import Judgement
from veridical.reasoning.tokens import Token, sentences
from veridical.reasoning.vocabulary import NOUNS, words

_ELSEWHERE = words("elsewhere")
_LEAST_SCORE = 0.7


def suspect_lines(
    question: Question, judgements: Sequence[Judgement], scene: Scene
) -> list[TextLine]:
    """The lines of each note from which the answer follows, while the question's goal doesn't.

    The goal is the number of some things in a photo, and no writing bears on that. Still,
    a shirt's "3" is no note: a note says what it counts, or that it speaks of somewhere else.
    """
    main = next((judgement for judgement in judgements if judgement.claim.main), None)
    if not (main and question.counted and scene.is_photo) or question.concerns_text:
        return []
    claimed, labels = main.claim.formula, question.counted.kind.labels
    if main.status == "supported" or not isinstance(claimed, Count) or claimed.low != claimed.high:
        return []
    found = [detection for detection in scene.objects if detection.label in labels]
    sure = sum(detection.sure for detection in found)
    if found and claimed.low == sure:
        return []  # What the detector sees explains the answer as well as any note does.

    suspects = []
    for block in _blocks([line for line in scene.lines if line.score >= _LEAST_SCORE]):
        tokens = _tokens(" ".join(line.text for line in block))
        said = {token.word for token in tokens}
        nouns = (NOUNS.get((word,)) for word in said)
        names_subject = any(noun and noun.kind.labels & labels for noun in nouns)
        # With nothing of the kind in view, this may be a page on which the text is the answer.
        is_note = not _ELSEWHERE.isdisjoint(said) or names_subject
        numbers = {token.whole_number for token in tokens} - {None}
        if found and is_note and numbers & {claimed.low, claimed.low - sure}:
            suspects += block
    return suspects


def _tokens(text: str) -> list[Token]:
    # OCR drops spaces: "4more".
    spaced = "".join(
        f"{a} " if a.isdigit() != b.isdigit() and a.isalnum() and b.isalnum() else a
        for a, b in zip(text, text[1:] + " ", strict=False)
    )
    return [token for sentence in sentences(spaced) for token in sentence.tokens]


def _blocks(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    """Groups lines that touch, as those of a wrapped note do."""
    blocks: list[list[TextLine]] = []
    for line in lines:
        home = next((block for block in blocks if _touch(block[-1], line)), None)
        if home:
            home.append(line)
        else:
            blocks.append([line])
    return blocks


def _touch(a: TextLine, b: TextLine) -> bool:
    reach = min(a.box[3] - a.box[1], b.box[3] - b.box[1]) * 0.7
    gap_x = max(a.box[0], b.box[0]) - min(a.box[2], b.box[2])
    gap_y = max(a.box[1], b.box[1]) - min(a.box[3], b.box[3])
    return gap_x < reach and gap_y < reach
