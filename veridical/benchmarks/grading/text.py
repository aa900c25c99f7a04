"""Reduces Markdown, LaTeX and Unicode variants to plain text, and splits it."""

import re
import unicodedata

from veridical.benchmarks.grading.vocabulary import WORDS

ARTICLES = ("a", "an", "the")
FILLER = frozenset(WORDS["filler"].split())

_CHARACTERS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "–": "-", "⁄": "/", "。": ". ", "`": ""}
)
_WRAPPER = re.compile(r"\\(?:text\w{0,4}|math\w{2,3}|operatorname|overline|widehat) ?\{([^{}]*)\}")
_FRACTION = re.compile(r"\\[dt]?frac ?\{([^{}]*)\} ?\{([^{}]*)\}")
_ROOT = re.compile(r"(?:\\sqrt|√) ?\{([^{}]*)\}")
_COMMAND = re.compile(r"\\([a-zA-Z]+)")
_LAYOUT = re.compile(r"\\[()\[\],;! ]|\\(?:left|right|quad)(?![a-z])|\*\*|[${}]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_LIST_NUMBER = re.compile(r"^ ?\d{1,2}[.)] (?=[A-Za-z])", re.MULTILINE)
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z]+|[^\W\d_]|[√π]")


def plain(text: str) -> str:
    text = re.sub(r"(?<=\d)(?=[½¼¾⅓⅔])", " ", text).replace("²", "^2").replace("³", "^3")
    text = unicodedata.normalize("NFKC", text).translate(_CHARACTERS).replace("{,}", ",")
    for _ in range(2):
        text = _ROOT.sub(r"√\1", _WRAPPER.sub(r"\1", text))
        text = _FRACTION.sub(r" \1/\2", text)
    text = _COMMAND.sub(lambda m: WORDS["symbols"].get(m[1], f" {m[1]} "), _LAYOUT.sub("", text))
    text = re.sub(r"[\^*] ?°", "°", text.replace("\\", ""))
    return re.sub(r"[^\S\n]+", " ", text).strip()


def sentences(text: str) -> list[str]:
    if len(_LIST_NUMBER.findall(text)) > 1:
        text = _LIST_NUMBER.sub("", text)
    return [part.strip() for part in _SENTENCE_END.split(text) if re.search(r"\w", part)]


def statements(text: str) -> list[str]:
    """The sentences that aren't questions."""
    return [sentence for sentence in sentences(text) if not sentence.endswith("?")]


def tokens(text: str) -> list[str]:
    """Lower-case words and numbers, with plurals and number words made uniform."""
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text.lower().replace("grey", "gray"))
    return [_uniform(token) for token in _TOKEN.findall(text)]


def _uniform(token: str) -> str:
    if token in WORDS["numbers"]:
        return str(WORDS["numbers"][token])
    if "." in token:
        return token.rstrip("0").rstrip(".")
    if len(token) > 3 and token not in FILLER and not token.endswith("ss"):
        return token.removesuffix("s")
    return token


def find(needle: list[str], haystack: list[str]) -> list[int]:
    """Where one run of tokens starts in another."""
    size = len(needle)
    if not size:
        return []
    return [
        i for i, t in enumerate(haystack) if t == needle[0] and haystack[i : i + size] == needle
    ]
