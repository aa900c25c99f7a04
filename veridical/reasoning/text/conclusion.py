"""Finds the words of an answer that reply to the question: a letter, a yes or no, a sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.reader import labels
from veridical.reasoning.text.amounts import lone_amount
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.stated import Stated

SET_OFF = re.compile(r"<answer>(.*?)(?:</|$)|\\boxed\{(?:\\text\{)?([^{}]*)", re.DOTALL)
"""An answer that is set off for a program to find."""
_LETTER = re.compile(
    r"(?<![A-Za-z'’\d∠△⊙])(?<!angle )([A-H])(?:(?P<closed>[.):]|\W*$)|(?![\w'’-]| ?=| [a-zß-ÿ]))"
)
_WANTED = {
    **dict.fromkeys(("exists", "yesno"), ("yes", "no", "there", "all", "none")),
    "count": (*labels.NUMBERS, "none", "no"),
    "value": (*labels.NUMBERS, "when"),
    "which": ("label",),
    "colour": ("colour",),
    "side": labels.SIDES,
    "text": ("quote",),
}


@dataclass(frozen=True)
class Conclusion:
    sentence: Stated
    is_final: bool
    """The answer itself calls it so, by "Answer:" or a closing "So". Else it merely came first."""
    options: Mapping[str, str]

    @cached_property
    def choice(self) -> tuple[str, Span] | None:
        """The option that its letter stands for, and the letter's place."""
        text = self.sentence.text
        found = [match for match in _LETTER.finditer(text) if match[1] in self.options]
        if not found or (self.is_final and len({match[1] for match in found}) > 1):
            return None
        lead = "".join(words_in(text[: found[0].start()]))
        opens = found[0]["closed"] is not None and (not lead or lead in words("options"))
        if opens or (self.is_final and not has(text, "denials")):
            return self.options[found[0][1]], self.sentence.place(found[0].span(1))
        return None

    @cached_property
    def polarity(self) -> tuple[bool, Span] | None:
        return polarity(self.sentence)


def polarity(sentence: Stated) -> tuple[bool, Span] | None:
    """Its yes or its no, unless it has both."""
    if (word := sentence.text.strip().lower()) in ("true", "false"):  # As JSON has them.
        return word == "true", sentence.span
    said = sentence.marks("yes", "no")
    if len({mark.role for mark in said}) != 1:
        return None
    return said[0].role == "yes", sentence.place(said[0].span)


def conclusion_of(
    said: Sequence[Stated], options: Mapping[str, str], task: str
) -> Conclusion | None:
    def replies(each: Stated, is_final: bool) -> bool:
        if Conclusion(each, is_final, options).choice or task not in _WANTED:
            return bool(options or not each.is_manners)
        return bool(each.marks(*_WANTED[task]) or lone_amount(each.text))

    # One that goes through the options hasn't chosen the first.
    chosen = {choice[0] for each in said if (choice := Conclusion(each, False, options).choice)}
    rest = [each for each in said if not each.is_manners or replies(each, False)] or [*said]
    opening = Conclusion(rest[0], False, {} if len(chosen) > 1 else options) if rest else None
    for at in reversed(range(len(said))):
        if said[at].tagged.has("final"):  # "Answer:" may stand on a line of its own.
            own = next((each for each in said[at : at + 2] if replies(each, True)), None)
            final = own and Conclusion(own, True, options)
            if final and (final.choice or not (opening and opening.choice)):
                return final
    if opening and not replies(opening.sentence, False):
        # "The chart shows orders by month. March had 72."
        replying = [each for each in rest if replies(each, False)]
        if len(replying) == 1:
            return Conclusion(replying[0], False, opening.options)
    return opening
