"""One question about a figure, and the words that reply to it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.languages.words import ends, words_in
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.marked import Marked
from veridical.reasoning.layout.naming import Mention
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark
from veridical.reasoning.reader.vocabulary import strange_words
from veridical.reasoning.solver.decision import Decision
from veridical.reasoning.text.amounts import Amount, amounts_in, currencies_in
from veridical.reasoning.text.asides import Span, blanked, overlap
from veridical.reasoning.text.conclusion import Conclusion
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.stated import Stated

_SURE = 0.9
_CURRENCY_WORDS = 2


@dataclass(frozen=True)
class Asked:
    figure: Figure
    question: Question
    said: Stated
    """The option, where the answer gave a letter."""
    conclusion: Conclusion

    @cached_property
    def asks(self) -> Marked:
        return Marked(self.figure, self.question.tagged)

    @cached_property
    def reply(self) -> Marked:
        return Marked(self.figure, self.said.tagged)

    @cached_property
    def task(self) -> str:
        """What reads like general knowledge is about the figure if it names a part of that."""
        tagged, task = self.question.tagged, self.question.task
        is_of_figure = self.asks.mentions or tagged.with_role(*labels.RANKS, "pic", "colour")
        if task in ("none", "") and is_of_figure:
            return max(("value", "which", "yesno", "fact", "describe", "invent"), key=tagged.chance)
        return task

    @property
    def is_bare(self) -> bool:
        """Nothing may ask for its value in another unit, or for a part of it."""
        question, tagged = self.question, self.question.tagged
        is_narrowed = self._conditions or strange_words(tagged) or question.has_brief
        is_whole = tagged.text == question.stem.strip()
        return is_whole and not is_narrowed and self._is_printed_currency(question.text)

    @property
    def _conditions(self) -> list[Mark]:
        """The "in euros" of a bill in euros is none."""
        return [
            mark
            for mark in self.question.tagged.with_role("only")
            if not (ends(mark.text, "currencies") and len(mark.text.split()) <= _CURRENCY_WORDS)
            or not self._is_printed_currency(mark.text)
        ]

    def _is_printed_currency(self, text: str) -> bool:
        return currencies_in(text) <= currencies_in(self.figure.page.text)

    @property
    def sum_asked(self) -> str:
        """Which of a bill's own sums it is about, if it is about all of one."""
        tagged = self.question.tagged
        named = {mark.role for mark in tagged.with_role(*labels.SUMS)}
        named = named or {"total" for _ in tagged.with_role("sum")}
        is_a_part = tagged.with_role("label", "thing", "diff", "ratio", "mean", "calc")
        return named.pop() if len(named) == 1 and not (is_a_part or self._conditions) else ""

    @cached_property
    def amount(self) -> Amount | None:
        """The one number of the reply that is said of what was asked, and that it didn't hold."""
        given = {amount.digits for amount in amounts_in(self.question.tagged.text)}
        found = [pair for pair in self.reply.amounts if pair[0].span[0] > self.said.text.rfind("=")]
        if len(found) == 1 and not found[0][1]:
            is_restated = found[0][0].digits in given and any(map(str.isalpha, self.said.text))
            return None if is_restated else found[0][0]
        found = [(amount, owner) for amount, owner in found if amount.digits not in given]
        asked = {*self.asks.keys, self.sum_asked}
        own = [a for a, o in found if o and asked & {o.role, *self.reply.keys_in(o)}]
        if len(found) > 1 and not (self.asks.operations and not self.sum_asked):
            return own[0] if len(own) == 1 else self._first(found)
        return found[0][0] if len(found) == 1 else None

    @property
    def label(self) -> Mention | None:
        """The one label that the reply gives, and not one that it denies or compares it with."""
        marks = [mark.span for mark in self.said.marks("label")]
        is_bare = not words_in(blanked(self.said.text, (m.span for m in self.reply.mentions)))
        given = [m for m in self.reply.mentions if is_bare or overlap(m.span, marks)]
        if len(given) > 1:  # The question's own series, or its row, may come again.
            given = [m for m in given if m.key not in self.asks.keys or len(self.asks.rows) > 1]
        return given[0] if len(given) == 1 else None

    def _first(self, found: Sequence[tuple[Amount, object]]) -> Amount | None:
        """ "It was 72, up from 60 in May": the others have their own labels."""
        return found[0][0] if not found[0][1] and all(owner for _, owner in found[1:]) else None

    def main(self, decision: Decision, meaning: Hashable, span: Span) -> Claim:
        """`span` is in the reply."""
        choice, tagged = self.conclusion.choice, self.question.tagged
        # One that sounds general is about the figure if it names nothing else.
        general = () if self.asks.strange or not self.asks.rows else ("none", "extract")
        is_meant = tagged.chance("value", "which", "yesno", "count", "exists", *general) >= _SURE
        return figure_claim(
            choice[1] if choice else self.said.place(span), decision, meaning, True, is_meant
        )


def figure_claim(
    span: Span, decision: Decision, meaning: Hashable, main: bool = False, is_meant: bool = True
) -> Claim:
    return Claim(
        span, decision, str(meaning), "unbound", "the values in the picture", main, is_meant
    )
