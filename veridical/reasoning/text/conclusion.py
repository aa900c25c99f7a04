"""Finds the words of an answer that reply to the question: a letter, a yes or no, a sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from veridical.reasoning.languages.words import pattern
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.sentences import Sentence

# "Your answer is" and "I don't think the answer is" mark nothing.
_MARK = re.compile(
    r"(?i)(?:^|[,:;]|\b(?:and|so|therefore|thus|hence)\b)\W{0,9}"
    rf"(?:{pattern('our_own')} +){{0,3}}"
    r"""answer\b[\s"]{0,4}(?:is\b:?|[:=|]|-\s|$)[\s:"]*|<answer>|\\boxed\{"""
)
_SUPPOSED = re.compile(r"(?i)\b(?:if|unless|without|excluding|would be)\b")
_CLOSING = re.compile(r"(?i)(?:so|therefore|thus|hence)\b[\s,:]*(?=\S)")
_LETTER = re.compile(r"\W{0,4}(?i:option )?\(?([A-H])(?:[.):]|\W*$)")
_MARKED_LETTER = re.compile(r"\W{0,4}(?i:option )?\(?([A-H])\b(?! [a-z])")
_POLAR = re.compile(
    r"(?i)\W*(?:(yes|yeah|yep)\b(?! is\b)|((true)|no|nope|not quite|false)"
    r"(?=\s*(?:[^\w\s]|$)|\s+(?:there|it|i|the|they|he|she|these|both|nothing)\b))"
)


@dataclass(frozen=True)
class Conclusion:
    sentence: Sentence
    is_final: bool
    """The answer itself calls it so, by "Answer:" or a closing "So". Else it merely came first."""
    options: Mapping[str, str]

    @cached_property
    def choice(self) -> tuple[str, Span] | None:
        """The option that its letter stands for, and the letter's place."""
        letter = (_MARKED_LETTER if self.is_final else _LETTER).match(self.sentence.text)
        if letter and letter[1] in self.options:
            return self.options[letter[1]], self.sentence.place(letter.span(1))
        return None

    @cached_property
    def polarity(self) -> tuple[bool, Span] | None:
        return polarity(self.sentence)


def polarity(sentence: Sentence) -> tuple[bool, Span] | None:
    """The yes or no that it opens with. "No dogs" opens with none."""
    said = _POLAR.match(sentence.text)
    return said and (bool(said[1] or said[3]), sentence.place(said.span(1 if said[1] else 2)))


def marked(said: Sequence[Sentence], options: Mapping[str, str]) -> Conclusion | None:
    """What follows the last "Answer:", unless that is only supposed."""
    for at in reversed(range(len(said))):
        for mark in list(_MARK.finditer(said[at].text))[-1:]:
            rest = said[at].after(mark.end())
            if mark[0].endswith(("{", ">")):
                rest = replace(rest, text=re.split(r"\}(?![{}])|</", rest.text)[0])
            following = [rest] if rest.tokens else said[at + 1 : at + 2]
            if not following or _SUPPOSED.search(said[at].text[: mark.start()]):
                return None
            return Conclusion(following[0], True, options)
    return None


def conclusion_of(
    said: Sequence[Sentence], options: Mapping[str, str], wants_a_word: bool
) -> Conclusion | None:
    """Where a word would do, the "So" of a second sentence is a remark on the first."""
    if found := marked(said, options):
        return found
    # One that goes through the options hasn't chosen the first.
    chosen = {choice[0] for each in said if (choice := Conclusion(each, False, options).choice)}
    opening = Conclusion(said[0], False, {} if len(chosen) > 1 else options) if said else None
    closing = _CLOSING.match(said[-1].text) if len(said) > 1 + wants_a_word else None
    if (
        closing
        and not (opening and opening.choice)
        and (rest := said[-1].after(closing.end())).tokens
    ):
        return Conclusion(rest, True, options)
    return opening
