"""The words that said nothing in the training text. Any other may say something unmarked.

The tagger can overlook the "asleep" of "How many dogs are asleep?". So a sure finding or a proof
also needs every word beside the marks to be one of these.
"""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from veridical.reasoning.languages.words import WORD, words_in
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Tagged
from veridical.reasoning.text.asides import Span, blanked, overlap
from veridical.reasoning.text.sentences import sentence_spans

FILE = "idle_words.txt"
_CLAUSE_ENDS = str.maketrans(",;，；", "\n" * 4)
_LONGEST_WORD = 30


def beside(text: str, marks: Iterable[Span], is_asked: bool) -> list[str]:
    """The unmarked words. Of a request, only those in a clause with a mark: the rest is chat."""
    marks = list(marks)
    rest, cut = blanked(text, marks), text.translate(_CLAUSE_ENDS)
    own = (span for span in sentence_spans(cut) if not (is_asked and marks) or overlap(span, marks))
    return [word for span in own for word in words_in(rest[slice(*span)])]


def strange_words(tagged: Tagged) -> list[str]:
    idle, is_asked = _idle()[tagged.mode.name], tagged.mode is labels.QUESTION
    marks = [mark.span for mark in tagged.marks]
    text = tagged.text
    if is_asked and (own := [mark.span[0] for mark in tagged.marks if mark.role != "pic"]):
        # What narrows a thing stands just before it, or after it. A request opens with courtesies.
        lead = [word.start() for word in WORD.finditer(text[: own[0]])][-1:]
        text = blanked(text, [(0, start) for start in lead])
    said = beside(text, marks, is_asked)
    return [word for word in said if word not in idle and not (is_asked and _is_a_slip(word, idle))]


def is_idle(word: str) -> bool:
    """In a question."""
    return word in _idle()[labels.QUESTION.name]


def _is_a_slip(word: str, idle: frozenset[str]) -> bool:
    """Two letters changed places: "mnay"."""
    swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
    return len(word) <= _LONGEST_WORD and not idle.isdisjoint(swaps)


@cache
def _idle() -> dict[str, frozenset[str]]:
    """A line for each mode: its name, and then its words."""
    lines = files(__package__).joinpath(FILE).read_text(encoding="utf-8").splitlines()
    return {name: frozenset(said) for name, *said in map(str.split, lines)}
