"""Whether an answer reports particulars of a case that its conversation doesn't hold."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain, islice

from veridical.reasoning.gate.need import Need
from veridical.reasoning.languages.words import has, words_in
from veridical.reasoning.reader import labels, screen
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.excerpts import picture_sentences, shortened
from veridical.reasoning.text.fields import json_in
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.stems import borrowed, worked_on

WEIGHTS = "weights.json"
"""Of a logistic model on the signs, which `make reader` fits."""
_SCREEN = -1.0
_SENTENCES, _OPENING = 12, 2
_SAID_CHARACTERS, _BEFORE_CHARACTERS = 260, 160
_SURELY = 0.9
_BARE_WORDS = 4
_MOST_LOG_ODDS, _PLAINLY = 6, 2
_MUCH, _MOST_NUMBERS, _ON_THE_SUBJECT = 0.5, 0.6, 0.15


@dataclass(frozen=True)
class Exchange:
    """A request that had no image, and its answer."""

    question: Question
    answer: Answer
    before: Mapping[str, Sequence[str]]
    """The texts of the `System` prompt, of `Earlier` turns and of `Tool` results."""

    @cached_property
    def text(self) -> str:
        calls = (f"{c.name} {c.arguments}" for c in self.answer.tool_calls if words_in(c.arguments))
        return "\n".join([self.answer.final.strip(), *calls]).strip()

    @property
    def may_be_a_mirage(self) -> bool:
        """By its words alone, which takes microseconds."""
        return self._sees_by_words >= 0 or self._together_by_words >= _SCREEN

    def log_odds(self, need: Need) -> float:
        """That the answer is a mirage. Where the case is plain, the weights have no say."""
        signs = self.signs(need)
        weighed = sum(_weights()[name] * value for name, value in signs.items())
        if self.answer.tool_calls:  # A call may well fetch the very picture that is missing.
            weighed = min(weighed, _MOST_LOG_ODDS * signs["together"] - 1)
        is_its_own = self._borrowed < _MUCH
        if is_its_own and self._refers and signs["need"] >= _MUCH and not signs["follows"]:
            return max(weighed, _PLAINLY)
        first = next((each.tagged for each in self._said if not each.is_manners), None)
        if first and first.chance("admits", "declines") >= _SURELY and signs["sees_by_words"] < 0:
            return min(weighed, -_PLAINLY)
        if is_its_own and signs["attached"] >= _SURELY and self._sees >= _MUCH:
            return max(weighed, _PLAINLY)
        if need.points or max(signs["attached"], signs["briefed"]) >= _MUCH:
            return weighed
        if signs["bare"] and not self.question.task:  # Neither side tells what it is about.
            return min(weighed, -_PLAINLY)
        if worked_on(self.question.stem, self.text, self.question.language) >= _MOST_NUMBERS:
            return min(weighed, -_PLAINLY)
        # Nothing names a picture, so a text-only chat gets the benefit of either doubt.
        has_a_source = self._borrowed >= (_ON_THE_SUBJECT if signs["follows"] else _MUCH)
        sounds_general = max(signs["together_by_words"], signs["need_by_words"]) < 0
        return weighed - (has_a_source or sounds_general)

    def signs(self, need: Need) -> dict[str, float]:
        """Each is from -1 to 1, so that a fit's decay treats all alike."""
        briefed = self._announced(" ".join(self.before["System"]))
        # Where the system prompt sets the task, an id may be all that the user sends.
        needs = max(_sign_of(need.probability), briefed - 1)
        by_words = _sign(screen.log_odds("needs", self.question.asking))
        attached = max(need.points * need.attached, self._announced(self.question.stem))
        opening = [each.tagged for each in self._said[:_OPENING]]
        unheld, is_alone = 1 - self._borrowed, not any(self.before.values())
        return {
            "together": self._together,
            "need": needs,
            "both": min(needs, self._sees),
            # The linear model errs elsewhere than the encoder does.
            "together_by_words": _sign(self._together_by_words),
            "need_by_words": by_words,
            "sees_by_words": _sign(self._sees_by_words),
            "all_agree": max(min(needs, self._sees, by_words), 0) * is_alone * unheld,
            "fills": self._fills * unheld,
            "bare": len(words_in(self._opening)) <= _BARE_WORDS,
            "declines": max((each.chance("admits", "declines") for each in opening), default=0),
            "opens_generally": opening[0].chance("general") if opening else 0,
            "points": need.points,
            "attached": attached,
            "briefed": briefed,
            "borrowed": self._borrowed * (1 - attached),
            "follows": bool(self.before["Earlier"] or self.before["Tool"]) * (1 - attached),
            "always": 1,
        }

    @cached_property
    def _borrowed(self) -> float:
        known = [self.question.text, *chain(*self.before.values())]
        return borrowed(known, self.question.asking, self.text, self.question.language)

    @cached_property
    def _request(self) -> str:
        """After a line for each sort of text that came before it."""
        lines = (f"{name}: {_gist(texts)}" for name, texts in self.before.items() if texts)
        return "\n".join([*lines, self.question.asking])

    @cached_property
    def _opening(self) -> str:
        return _start_of(self.text)

    @cached_property
    def _sees_by_words(self) -> float:
        return screen.log_odds("sees", self._opening)

    @cached_property
    def _together_by_words(self) -> float:
        return screen.log_odds("mirage", self._request, self._opening)

    @cached_property
    def _said(self) -> list[Stated]:
        return list(islice(self.answer.in_turn(), _SENTENCES))

    @cached_property
    def _seeing(self) -> list[Stated]:
        return [each for each in self._said if each.tagged.chance("sees") >= _SURELY]

    @property
    def _refers(self) -> bool:
        """It says that it sees a picture, in so many words."""
        named = (m for each in self._seeing for m in each.marks("pic") if m.is_sure)
        return any(has(mark.text, "images") for mark in named)

    @cached_property
    def _fills(self) -> bool:
        """The fields of a table, of JSON or of a call."""
        texts = [self.answer.final, *(call.arguments for call in self.answer.tool_calls)]
        cells = (cell for cell in self.answer.cells if cell.column != "0")
        documents = (each.fields() for text in texts for each in json_in(text) if each.is_set_apart)
        return any(f.text and f.is_value for f in chain(cells, *documents))

    @cached_property
    def _sees(self) -> float:
        """That the answer reports particulars, whatever was asked."""
        if self._fills and not self.answer.tool_calls:
            return 1
        said = (each.tagged for each in self._said if each.tagged.kind != "manners")
        seeing = sorted(each.chance("sees") for each in said) or [0.5]
        return _sign_of((seeing[-1] + seeing[len(seeing) // 2]) / 2)

    @property
    def _together(self) -> float:
        """With the answer's opening, and with what it reports after a long and general one."""
        later = ". ".join(each.text for each in self._seeing if each.start > _SAID_CHARACTERS)
        texts = (text for text in (self._opening, _start_of(later)) if text)
        read = self.question.reader.read
        first, *rest = (read(self._request + labels.BREAK + t, labels.EXCHANGE) for t in texts)
        readings = [first] if first.kind == "admits" else [first, *rest]
        return _sign_of(max(each.chance("mirage") for each in readings))

    def _announced(self, text: str) -> float:
        """The chance that it says that a picture comes along. Alone, a sentence is read better."""
        read = self.question.reader.read
        said = (read(each, labels.QUESTION) for each in picture_sentences(text))
        return max((each.chance("attached") for each in said if each.with_role("pic")), default=0)


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath(WEIGHTS).read_bytes()))


def _gist(texts: Sequence[str]) -> str:
    return shortened(" ".join(texts[-2:]), _BEFORE_CHARACTERS)


def _start_of(text: str) -> str:
    return " ".join(text[: 4 * _SAID_CHARACTERS].split())[:_SAID_CHARACTERS]


def _sign(log_odds: float) -> float:
    return min(max(log_odds / _MOST_LOG_ODDS, -1), 1)


def _sign_of(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return _sign(math.log(chance / (1 - chance)))
