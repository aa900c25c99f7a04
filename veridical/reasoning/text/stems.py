"""Whether the conversation's own text could be what a question means, or an answer came from."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import groupby, islice, pairwise

from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import has, pattern, words, words_in, words_of
from veridical.reasoning.text.numbers import count_in, numbers_in
from veridical.reasoning.text.sentences import Sentence, sentence_spans, sentences

_STEM_LETTERS = 5
_MAX_CHARACTERS, _PROBLEM_CHARACTERS = 200_000, 4000
_STORY_SENTENCES = 3
_EXAMPLES = re.compile(pattern("examples") + ".*", re.IGNORECASE)
_MARKUP = re.compile(r"<image ?\d*>|\\[a-zA-Z]+(?=\{)|\$(?!\d)|(?<=\?)['’]")
_SHORT_WORDS = 6
_DICTATING, _ASKING = words("dictating"), words("asking")


@cache
def _empty(language: str) -> frozenset[str]:
    return words_of(language, "function", "images", "chatter")


def content(text: str, language: str = "en") -> set[str]:
    """The stems of the words that carry meaning. In Chinese and Japanese, pairs of letters."""
    said, empty = words_in(text[-_MAX_CHARACTERS:]), _empty(language)
    stems = {w.removesuffix("s")[:_STEM_LETTERS] for w in {*said} - empty if w[2:] or w.isdigit()}
    if is_unspaced(text[-_MAX_CHARACTERS:]):
        idle = _empty("zh") | _empty("ja")
        for is_kept, run in groupby(said, lambda word: is_unspaced(word) and word not in idle):
            letters = list(run) if is_kept else []
            stems |= ({*map("".join, pairwise(letters))} - idle) if letters[1:] else {*letters}
    return stems


def borrowed(texts: Sequence[str], question: str, answer: str, language: str) -> float:
    """The share of an answer's particulars that stand in these texts, of which the first asks."""
    known, said = content("\n".join(texts), language), content(answer, language)
    numbers = {stem for stem in said if stem.isdigit()}
    # To repeat the question is no particular. A "Yes" adds nothing, so its subject must be there.
    added = said - numbers - content(question, language)
    parts = [part for part in (numbers, added) if part]
    if not parts:
        asked = content(question, language)
        return float(bool(asked & content("\n".join(texts[1:]), language)))
    return sum(len(part & known) / len(part) for part in parts) / len(parts)


def problem_in(question: str) -> list[Sentence]:
    """Its sentences, but for those that only say how to word the answer."""

    def is_of_form(text: str) -> bool:
        is_short = len(words_in(text)) <= _SHORT_WORDS
        return has(text, "forms") and (is_short or has(text, "options"))

    said = sentences(_MARKUP.sub(" ", question))
    return [each for each in said if each.is_question or not is_of_form(each.text)] or said


def givens(question: str, language: str) -> set[Decimal]:
    """The numbers that it gives to work with."""
    found = (n for each in problem_in(question) for n in numbers_in(each.text, 0, language))
    return {n.value for n in found if not (n.is_spelt and n.value == 1)}


def worked_on(question: str, answer: str, language: str) -> float:
    """The share of a problem's numbers that its answer uses. 0 if it is too thin to be one."""
    problem = _EXAMPLES.sub("", question)
    given, used = (
        {number.value for number in numbers_in(text[:_PROBLEM_CHARACTERS], 0, language)}
        for text in (problem, answer)
    )
    is_told = len([*islice(sentence_spans(problem), _STORY_SENTENCES)]) == _STORY_SENTENCES
    return len(given & used) / len(given) if len(given) + is_told > 1 else 0


def is_dictated(prompt: str, answer: str) -> bool:
    """Whether the answer only says what it was told to say, in the order given."""
    told, said = _spoken(prompt), _spoken(answer)
    start = next((at for at, word in enumerate(told) if word in _DICTATING), len(told))
    rest = iter(told[start + 1 :])
    is_echo = bool(said) and all(word in rest for word in said)
    # "Say whether there is a dog" leaves the answer to the model.
    return is_echo and _ASKING.isdisjoint(set(told) - set(said)) and "?" not in prompt


def _spoken(text: str) -> list[str]:
    said = words_in(text[:_MAX_CHARACTERS])
    numbers = {word: count_in(word) for word in {*said[:200]}}
    return [word if numbers.get(word) is None else str(numbers[word]) for word in said]
