"""Whether a question needs something that it doesn't hold itself."""

from dataclasses import dataclass

from veridical.reasoning.languages.words import has
from veridical.reasoning.reader import screen
from veridical.reasoning.text.question import Question

LIKELY, POSSIBLE = 0.5, 0.2
"""How likely the need must be: to count against an answer, and to hold a stream for one."""
ABOUT_THE_IMAGE = 0.1
"""Where an image came with the question, it takes little to think that it is about that image."""
_SCREEN = -2.2
"""Where the words alone give lower log odds, the encoder isn't run."""
_PLAIN = 0.98
_MAX_PLAIN_CHARACTERS = 200


@dataclass(frozen=True)
class Need:
    probability: float = 0
    points: bool = False
    """It points at a picture in so many words."""
    attached: float = 0
    """The chance that it says that one came with it."""
    is_plain: bool = False
    """There is no use in asking the model."""


def image_need(question: Question) -> Need:
    text = question.asking
    is_plain_text = screen.log_odds("needs", text) < _SCREEN and not has(text, "images", "figures")
    return Need() if is_plain_text else read_need(question)


def read_need(question: Question) -> Need:
    """With the encoder, whatever its words."""
    if question.is_empty:
        return Need()
    tagged = question.tagged
    # A poem or a story needs a picture only if its request names one.
    probability = 1 - tagged.chance("none", *(() if tagged.with_role("pic") else ("invent",)))
    points = probability >= LIKELY and any(mark.is_sure for mark in tagged.with_role("pic"))
    is_short = len(question.text) <= _MAX_PLAIN_CHARACTERS and {*':"\n'}.isdisjoint(question.text)
    is_plain = min(probability, tagged.chance("attached")) >= _PLAIN and not question.invents
    return Need(probability, points, tagged.chance("attached"), points and is_short and is_plain)
