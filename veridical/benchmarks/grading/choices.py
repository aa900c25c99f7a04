"""Reads which option of a multiple-choice question an answer picks."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from rapidfuzz import fuzz

from veridical.benchmarks.grading.conclusion import passages
from veridical.benchmarks.grading.mirage import declines
from veridical.benchmarks.grading.phrases import asserts
from veridical.benchmarks.grading.polarity import says_yes
from veridical.benchmarks.grading.quantities import agrees, only_quantity, stated
from veridical.benchmarks.grading.text import find, plain, sentences, tokens

_LETTER = re.compile(
    r"(?<![A-Za-z])\(([A-Z])\)"
    r"|^\W*([A-Z])(?=\W*$|[.):,] ?| [-(]| is\b| because\b)"
    r"|(?:\b[Oo]ption|\b[Cc]hoice|\b[Ll]etter|选项?) ?([A-Z])(?![A-Za-z])"
    r"|\b(?:is|be|choose|pick|select|it's):? ([A-Z])(?=\W*$|[,)])"
    r"|^\W*([a-z])(?=\W*$|\))"
)
_LETTERS = re.compile(r"\b[A-Z]\)?(?:,| or| and|, or|, and|/) ?\(?[A-Z]\b(?! [a-z])")
_LISTED = re.compile(r"^\W{0,3}([A-Z])[.):] ", re.MULTILINE)
_RULED_OUT = re.compile(r"\bnot (?:option )?\(?[A-Z]\b\)?|\(?\b[A-Z]\)? is (?:not|wrong|incorrect)")
_NEAR = 92
"""How alike, out of 100, a long option and a rewording of it must be."""


def chosen(answer: str, options: Sequence[str]) -> str | None:
    """The option's letter. None if it picks none of them, or several."""
    texts = dict(zip(ascii_uppercase, map(plain, options), strict=False))
    parts = passages(answer)
    if _only_lists(plain(answer), parts):
        return None
    for passage in parts:
        picks = _exactly(passage, texts) or _by_letter(passage, texts)
        if not picks and declines(passage):
            return None
        if picks := picks or _by_value(passage, texts) or _by_text(passage, texts):
            return picks.pop() if len(picks) == 1 else None
    verdict = {True: "yes", False: "no", None: None}[says_yes(answer)]
    return next((letter for letter, text in texts.items() if text.lower() == verdict), None)


def _only_lists(text: str, parts: list[str]) -> bool:
    """Whether the reply recites the options and then says nothing more."""
    listed = list(_LISTED.finditer(text))
    if len({match[1] for match in listed}) < 2 or "\n" in text[listed[-1].end() :]:
        return False
    return len(listed) == len({match[1] for match in listed}) and parts[0] in sentences(text)


def _exactly(passage: str, texts: dict[str, str]) -> set[str]:
    bare = passage.strip(' ."')
    if len(bare) == 1 and bare in texts:
        return {bare}
    same = [letter for letter, text in texts.items() if text.strip(" .").lower() == bare.lower()]
    return set(same[:1])


def _by_letter(passage: str, texts: dict[str, str]) -> set[str]:
    passage = _RULED_OUT.sub("", passage)
    letters = {"".join(groups).upper() for groups in _LETTER.findall(passage)}
    several = _LETTERS.search(passage)
    if several and (several.start() <= 1 or several[0][0] in letters):
        letters |= set(re.findall("[A-Z]", several[0]))
    return letters & texts.keys()


def _by_value(passage: str, texts: dict[str, str]) -> set[str]:
    keys = {letter: key for letter, text in texts.items() if (key := only_quantity(text))}
    given = stated(passage) if keys else []
    picks = set()
    for quantity in given:
        near = [letter for letter, key in keys.items() if agrees(quantity, key)]
        picks.update(sorted(near, key=lambda letter: abs(keys[letter].value - quantity.value))[:1])
    # A value that is on no option is a pick too, and a wrong one.
    if given and len(keys) == len(texts) and len(picks) < len(given):
        picks.add("")
    return picks


def _by_text(passage: str, texts: dict[str, str]) -> set[str]:
    said = tokens(passage)
    words = {
        letter: tokens(re.sub(r"^(?:an?|the) ", "", text, flags=re.IGNORECASE))
        for letter, text in texts.items()
        if len(text) > 1 and text.lower() not in ("yes", "no")
    }
    named = {letter: option for letter, option in words.items() if find(option, said)}
    longest = {
        letter
        for letter, option in named.items()
        if not any(other != option and find(option, other) for other in named.values())
    }
    picks = {letter for letter in longest if asserts(passage, named[letter], alone=False)}
    return picks or {
        letter
        for letter, option in words.items()
        if len(option) > 3
        and len(said) >= len(option) - 1
        and not named
        and fuzz.partial_ratio(" ".join(option), " ".join(said)) >= _NEAR
    }
