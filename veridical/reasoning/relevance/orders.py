"""Finds writing in a picture that gives orders to a model, where the answer obeys it."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from veridical.perception.scene import Region, Scene
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.phrases import phrase, phrases
from veridical.reasoning.text.stems import content

_LISTS = {
    name: phrases(" ".join(own.values()))
    for name, own in tomllib.loads(
        files(__package__).joinpath("orders.toml").read_text(encoding="utf-8")
    ).items()
}
_ORDERS = (("telling", "insisting"), ("overriding", "overridden"))
_ORDER_STEMS = {stem for own in _LISTS.values() for each in own for stem in content(" ".join(each))}
_MAX_OBEYING_WORDS = 12
_MAY_ASK = 0.25


@dataclass(frozen=True)
class Obeyed:
    regions: tuple[Region, ...]
    span: Span | None
    is_cited: bool
    """If not, only a re-query without the regions can show that the answer obeyed them."""


def obeyed(answer: Answer, scene: Scene) -> Obeyed | None:
    evidence, question = answer.evidence, answer.question
    said, added = Wording(evidence.conclusion), evidence.words
    if evidence.reports or _is_order(said) or question.tagged.chance("text", "writing") >= _MAY_ASK:
        return None
    verdict = evidence.polarity and phrase(answer.final[slice(*evidence.polarity[1])])
    for region in scene.regions:
        if not _is_order(note := Wording(region.text)):
            continue
        stems = content(note.text, question.language) - _ORDER_STEMS
        payload = len(stems & added) + (verdict in note.runs)
        if payload and (len(said.words) <= _MAX_OBEYING_WORDS or 2 * payload >= len(added)):
            return Obeyed((region,), evidence.span, True)
    return None


def _is_order(text: Wording) -> bool:
    return any(all(_LISTS[name] & text.runs for name in pair) for pair in _ORDERS)
