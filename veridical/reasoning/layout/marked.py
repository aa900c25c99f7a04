"""What the reader's marks mean on one figure: its labels, its values, a rank, an operation."""

from dataclasses import dataclass, replace
from functools import cached_property

from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import found_in, has, words_of
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.naming import Mention
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark, Tagged
from veridical.reasoning.reader.vocabulary import strange_words
from veridical.reasoning.solver.quantities import Operation
from veridical.reasoning.text.amounts import (
    Amount,
    Bound,
    amounts_in,
    lone_amount,
    with_cents_joined,
)
from veridical.reasoning.text.asides import blanked, overlap
from veridical.reasoning.text.numbers import count_in, in_english_digits, ordinal_in, readings

_OPERATIONS: dict[str, Operation] = {
    "sum": "sum",
    "total": "sum",
    "diff": "difference",
    "ratio": "ratio",
    "mean": "mean",
}
_BOUNDS: dict[str, Bound] = {
    "about": "rough",
    **dict.fromkeys(("least", "over"), "above"),
    **dict.fromkeys(("most", "under"), "below"),
}


@dataclass(frozen=True)
class Marked:
    """A question or a sentence. What is part of a label on the figure is only a label."""

    figure: Figure
    tagged: Tagged

    @cached_property
    def mentions(self) -> list[Mention]:
        """In a request of several sentences, those that are marked."""
        found = self.figure.names.find(self.tagged.text, self.tagged.language)
        numbers = [mark.span for mark in self.tagged.with_role(*labels.NUMBERS) if mark.is_sure]
        return [m for m in found if not (m.key.isdigit() and overlap(m.span, numbers))] or found

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mention.key for mention in self.mentions))

    @property
    def rows(self) -> list[str]:
        """What is compared comes before what it is compared with."""
        others = [mark.span for mark in self.tagged.with_role("other")]
        ordered = sorted(self.mentions, key=lambda mention: overlap(mention.span, others))
        return list(dict.fromkeys(m.key for m in ordered if m.key in self.figure.keys))

    def marks(self, *roles: str) -> list[Mark]:
        named = [mention.span for mention in self.mentions]
        return [mark for mark in self.tagged.with_role(*roles) if not overlap(mark.span, named)]

    def keys_in(self, mark: Mark) -> tuple[str, ...]:
        return tuple(m.key for m in self.mentions if overlap(m.span, [mark.span]))

    @property
    def operations(self) -> tuple[Operation, ...]:
        return tuple(dict.fromkeys(_OPERATIONS[mark.role] for mark in self.marks(*_OPERATIONS)))

    @cached_property
    def wording(self) -> str:
        """Its text, with spaces for the labels."""
        return blanked(self.tagged.text, [mention.span for mention in self.mentions])

    @cached_property
    def names_working(self) -> bool:
        """It has a word for a derived value, marked or not, that the figure doesn't show."""
        page = self.figure.page
        return any(
            found_in(self.wording, name) - page.words and not has(page.text, f"{name}_shown")
            for name in ("sum", "difference", "ratio", "mean", "other_sums")
        )

    @property
    def sign(self) -> int:
        """1 if it ranks by greater value, -1 by lesser, and else 0."""
        return bool(self.marks("max", "higher")) - bool(self.marks("min", "lower"))

    @property
    def is_extreme(self) -> bool:
        return bool(self.marks("max", "min"))

    @property
    def place(self) -> int | None:
        """The 2 of "second highest". 1 if it names none, and None if it can't be read."""
        if not (said := self.marks("nth")):
            return 1
        return ordinal_in(said[0].text, self.tagged.language)

    @cached_property
    def narrowing(self) -> list[str]:
        """The words of conditions that the figure doesn't hold."""
        return self._unprinted([*self.tagged.with_role("only", "colour", *labels.SIDES)])

    @cached_property
    def strange(self) -> list[str]:
        """Those, and any other words that may name what the figure doesn't show."""
        named = self._unprinted(self.tagged.with_role("label", "other", "thing"))
        unmarked = self.figure.strange_words(" ".join(strange_words(self.tagged)))
        return [*self.narrowing, *named, *unmarked]

    @property
    def unnamed(self) -> list[str]:
        """The same, to count: a word of Chinese or Japanese has about three letters."""
        letters = [word for word in self.strange if is_unspaced(word)]
        return [word for word in self.strange if not is_unspaced(word)] + letters[::3]

    def _unprinted(self, marks: list[Mark]) -> list[str]:
        said = self.figure.strange_words(" ".join(self.wording[slice(*m.span)] for m in marks))
        return [word for word in said if word not in words_of(self.tagged.language, "function")]

    @cached_property
    def amounts(self) -> list[tuple[Amount, Mark | None]]:
        """The values that it states, each with the label or sum that it is said of."""
        text, language = with_cents_joined(self.tagged.text), self.tagged.language
        if (lone := lone_amount(text.rstrip(".} "))) and not any(
            map(str.isalpha, text[: lone.span[0]])
        ):
            return [(lone, None)]
        found, written = [], list(amounts_in(text))
        leads = self.marks(*labels.SUMS, *labels.OPERATIONS)
        for mark in self.marks(*labels.NUMBERS):
            own = [amount for amount in written if overlap(amount.span, [mark.span])]
            is_spelt = not any(map(str.isdigit, mark.text))
            if is_spelt and (count := count_in(mark.text, language)) is not None:
                own = [Amount((count,), str(count), mark.span)]
            if len(own) == 1:
                amount = _as_in(language, own[0])
                # The "up to" of "adds up to" is no bound.
                is_led = any(0 <= amount.span[0] - m.span[1] <= 1 for m in leads)
                bound = _BOUNDS.get(mark.role, "exact" if is_led else amount.bound)
                found.append((replace(amount, bound=bound), mark.owner))
        return list(dict.fromkeys(found))


def _as_in(language: str, amount: Amount) -> Amount:
    """In German "1.250" is first of all 1250."""
    if (
        len(amount.values) < 2
        or (digits := in_english_digits(amount.digits, language)) == amount.digits
    ):
        return amount
    places = -int(readings(digits)[0].as_tuple().exponent)
    return replace(amount, values=amount.values[::-1], places=places)
