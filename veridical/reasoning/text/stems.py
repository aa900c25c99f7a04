"""Whether the conversation's own text could be what a question means, or an answer came from."""

import re
from collections.abc import Sequence

from veridical.reasoning.languages.words import FUNCTION_WORDS, NUMBER_WORDS, words

_EMPTY = FUNCTION_WORDS | words("yes", "images", "looking", "after_nouns", "chatter")
_STEM_LETTERS = 5
_MAX_CHARACTERS = 200_000
_BORROWED = 0.5
_DICTATING, _ASKING = words("dictating"), words("asking")


def content(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    said = set(re.findall(r"[^\W_]+", text[-_MAX_CHARACTERS:].lower())) - _EMPTY
    return {w.removesuffix("s")[:_STEM_LETTERS] for w in said if len(w) > 2 or w.isdigit()}


def came_from(texts: Sequence[str], question: str, answer: str) -> bool:
    """Whether what the answer adds to the question stands in these texts."""
    known, asked = content("\n".join(texts)), content(question)
    added = content(answer) - asked
    if len(added) < 2:  # A "Yes" or a count adds nothing to trace, so the subject must be there.
        return bool((added | asked) & known)
    return len(added & known) >= _BORROWED * len(added)


def is_dictated(prompt: str, answer: str) -> bool:
    """Whether the answer only says what it was told to say, in the order given."""
    told, said = _spoken(prompt), _spoken(answer)
    start = next((at for at, word in enumerate(told) if word in _DICTATING), len(told))
    rest = iter(told[start + 1 :])
    is_echo = bool(said) and all(word in rest for word in said)
    # "Say whether there is a dog" leaves the answer to the model.
    return is_echo and _ASKING.isdisjoint(set(told) - set(said)) and "?" not in prompt


def _spoken(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", text[:_MAX_CHARACTERS].lower())
    return [str(NUMBER_WORDS.get(word, word)) for word in found]


def may_mean(texts: Sequence[str], question: str, answer: str) -> bool:
    """Whether these texts might hold what the question points at."""
    known, asked = content("\n".join(texts)), content(question)
    if len(known) < 2:
        return False  # Greetings.
    return len(asked) < 2 or bool((asked | content(answer)) & known)
