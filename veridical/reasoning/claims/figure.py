"""An answer beside a chart, a table, a screen or a receipt: what the kinds for those share."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from veridical.perception.scene import Scene
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.facts.printed import is_stem_and_leaf
from veridical.reasoning.languages.words import found_in, has
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.naming import Mention
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.amounts import Amount, amounts_in, lone_amount, stated_amounts
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.conclusion import Conclusion
from veridical.reasoning.text.fields import Field
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.sentences import Sentence

_RESULT = re.compile(r"(?:[-+*/×÷−]|\\times|\\frac)[^=\n]{1,80}=[\s\\$€£(*{]{0,9}(\d[\d.,]*)")
_LEAST_LINES, _LEAST_LINES_IN_A_PHOTO = 2, 4
_MOST_SENTENCES_AFTER_A_REPLY = 2


@dataclass(frozen=True)
class Asked:
    """One plain question, and the words that reply to it."""

    figure: Figure
    question: str
    reply: str
    """The option, where the answer gave a letter."""
    conclusion: Conclusion

    @cached_property
    def in_question(self) -> list[Mention]:
        return self.figure.names.find(self.question)

    @cached_property
    def in_reply(self) -> list[Mention]:
        return self.figure.names.find(self.reply)

    @cached_property
    def amount(self) -> Amount | None:
        """The one number of the reply that the question didn't hold."""
        text = self.reply
        if (lone := lone_amount(text.rstrip(".}"))) or has(text, "value_negators"):
            return lone
        given = {amount.digits for amount in amounts_in(self.question)}
        found = stated_amounts(text, (mention.span for mention in self.in_reply))
        found = [a for a in found if a.digits not in given and a.span[0] > text.rfind("=")]
        return found[0] if len(found) == 1 else None

    def main(self, decision: Decision, meaning: Hashable, span: Span) -> Claim:
        """`span` is in `reply`."""
        choice = self.conclusion.choice
        return _claim(
            choice[1] if choice else self.conclusion.sentence.place(span), decision, meaning, True
        )


@dataclass(frozen=True)
class OnFigure:
    answer: Answer
    figure: Figure

    @cached_property
    def _is_supposed(self) -> bool:
        return has(self.answer.question.text, "supposing")

    @cached_property
    def asked(self) -> Asked | None:
        answer, question = self.answer, self.answer.question.sole
        conclusion = answer.conclusion
        if not (conclusion and question) or has(question, "supposing"):
            return None
        is_early = len(answer.replying) > 1 + _MOST_SENTENCES_AFTER_A_REPLY
        if (is_early and not conclusion.is_final) or not answer.is_concluded:
            return None
        if conclusion.choice:
            return Asked(self.figure, question, conclusion.choice[0], conclusion)
        said = conclusion.sentence
        is_plain = not (said.is_table_row or has(said.text, "value_hedges"))
        return Asked(self.figure, question, said.text, conclusion) if is_plain else None

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Those that state what the figure shows. A survey's own "would" hedges nothing."""
        return [
            sentence
            for sentence in (() if self._is_supposed else self.answer.sentences)
            if not sentence.is_table_row
            and found_in(sentence.text, "value_hedges") <= self.figure.page.words
        ]

    @property
    def fields(self) -> list[Field]:
        return [] if self._is_supposed else [field for field in self.answer.fields if field.text]

    @property
    def is_a_bill(self) -> bool:
        """Of its prose, only the sums are then read."""
        return self.figure.receipt.is_one and not (self.figure.plot or self.figure.columns)

    @cached_property
    def _results(self) -> set[Decimal]:
        return values_in(" ".join(_RESULT.findall(self.answer.prose)))

    def side(self, decision: Decision, span: Span) -> Claim:
        """A value that the answer works out needn't be on the figure."""
        text = self.answer.text[slice(*span)]
        is_worked_out = decision.status == "contradicted" and self._results & values_in(text)
        return _claim(span, UNKNOWN if is_worked_out else decision, text, False)


def on_figure(answer: Answer, scene: Scene) -> OnFigure | None:
    if len(scene.lines) < (_LEAST_LINES_IN_A_PHOTO if scene.is_photo else _LEAST_LINES):
        return None
    figure = Figure(scene)
    if scene.shows_things and not (figure.receipt.is_one or len(figure.keys) > 2):
        return None
    if is_stem_and_leaf(f"{figure.page.text} {answer.question.text} {answer.final}"):
        return None
    return OnFigure(answer, figure)


def _claim(span: Span, decision: Decision, meaning: Hashable, main: bool) -> Claim:
    subject = "the values in the picture"
    return Claim(span, decision, str(meaning), "unbound", subject, main, is_meant=True)
