"""Marks such as `<image 1>`, which a model may take for a token of its own, put into words."""

import re
from collections.abc import Sequence

_MARK = r"<image[ _]?(\d*)>"
_RUN = re.compile(rf"(?:\s*{_MARK})+\s*", re.IGNORECASE)
_LEADS_TO_NOUN = re.compile(r"(\(|\b(of|in|on|to|as|at|from|with|that|and|regarding|see))$", re.I)


def in_words(texts: Sequence[str]) -> list[str]:
    """A question and its options. Marks keep their numbers only where the numbers differ."""
    numbered = len(set(re.findall(_MARK, " ".join(texts), re.IGNORECASE))) > 1
    return [_RUN.sub(lambda run: _replace(run, numbered), text).strip() for text in texts]


def _replace(run: re.Match[str], numbered: bool) -> str:
    before, after = run.string[: run.start()], run.string[run.end() :]
    numbers = [n for n in dict.fromkeys(re.findall(_MARK, run[0], re.IGNORECASE)) if n]
    words = " and ".join(f"image {n}" for n in numbers) if numbered and numbers else "the image"
    gap = "\n" if "\n" in run[0] else " "
    joined = after[:1] in (*".,;:?!)。，？",)
    if not before or before[-1] in ".?!:。？！：" or gap == "\n":
        if (before or after) and not joined and not re.match(r"[a-z]", after):
            return gap
        if not before.endswith(":"):
            words = words.capitalize()
    elif re.search(r"\bthe$", before, re.IGNORECASE):
        words = words.removeprefix("the ")
    elif not _LEADS_TO_NOUN.search(before):
        words = f"(see {words})"
    return ("" if before.endswith("(") else gap) + words + ("" if joined else " ")
