"""Reads the number that a passage states, and compares it with a key."""

import math
import re
from dataclasses import dataclass

from veridical.benchmarks.grading.vocabulary import WORDS, any_of, pattern

_WORD = "|".join([*WORDS["numbers"], *WORDS["scales"]])
_SCALE = "|".join(WORDS["scales"])
_TENS = "|".join(word for word, value in WORDS["numbers"].items() if value >= 20)
_UNITS = "|".join(word for word, value in WORDS["numbers"].items() if 0 < value < 10)
_GROUP = rf"(?:(?:{_TENS})[ -](?:{_UNITS})|{_WORD})\b(?: (?:{_SCALE})\b){{0,2}}"
_AFTER_SCALE = "|".join(f"(?<={scale})" for scale in WORDS["scales"])
_SPELLED = re.compile(rf"\b(?<!\d ){_GROUP}(?:(?:{_AFTER_SCALE}) (?:and )?{_GROUP}){{0,4}}")
_PRONOUN = re.compile(r"\b(?:(?:the|this|that|which|each|other|no) one|one (?:of|can|another))\b")
_DECIMAL = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30}"
_TERM = rf"(?:{_DECIMAL})(?: ?√(?:{_DECIMAL}))?(?: ?π)?|√(?:{_DECIMAL})|π"
_NUMBER = re.compile(
    rf"(?<![a-z\d.^_])(?<!\d:)(?P<sign>(?<!\d )(?:- ?|minus |negative ))?"
    rf"(?:(?P<whole>\d{{1,9}}) (?=\d{{1,9}}/\d))?(?P<top>{_TERM})(?: ?/ ?(?P<bottom>{_TERM}))?"
    rf"(?!\d|:\d|st\b|nd\b|rd\b|th\b)(?P<percent> ?(?:%|per ?cent))?(?: (?P<scale>{_SCALE})\b)?"
)
_LINK = re.compile(rf"{any_of('linking')}|[=≈:]")
_NAMING = re.compile(rf"{any_of('naming')} $")
_ALTERNATIVE = re.compile(r"\S{0,3}(?:(?: \w+)?,? or(?: \w+)? | ?[,;-] ?|,? and | to | )")
_NOT_THIS = re.compile(r"(?:not|n't|than|instead of) $")
_IMPLIED = ((pattern("pair"), 2), (pattern("single"), 1), (pattern("nothing"), 0))


@dataclass(frozen=True)
class Quantity:
    value: float
    decimals: int | None = 0
    """None for an exact form, such as a fraction."""
    percent: bool = False
    scale: int = 1
    start: int = 0
    end: int = 0


def only_quantity(text: str) -> Quantity | None:
    """The number, if the text is one number and at most a unit."""
    text = _in_digits(text).strip(" .€£¥")
    found = _quantities(text)
    if len(found) != 1 or found[0].start:
        return None
    unit = re.fullmatch(r" ?°? ?(?:[^\W\d]{1,12}(?:/[a-z]{1,6})?(?:\^\d)?)?", text[found[0].end :])
    return found[0] if unit else None


def stated(passage: str) -> list[Quantity]:
    """The number that is put forward. Several if they're offered side by side."""
    text = _in_digits(passage)
    found = [q for q in _quantities(text) if not _NOT_THIS.search(text[: q.start])]
    values = [q for q in found if not _NAMING.search(text[: q.start])]
    if not values:
        implied = [Quantity(value) for words, value in _IMPLIED if words.search(passage)]
        return implied[:1] or found[:1]
    chosen = _put_forward(text, values)
    return [
        q
        for q in values
        if q is chosen
        or (q.value != chosen.value and _ALTERNATIVE.fullmatch(_between(text, q, chosen)))
    ]


def agrees(given: Quantity, key: Quantity) -> bool:
    """Whether it rounds to the key. A whole-number key allows no rounding."""
    if key.decimals is None:
        slack = 0.5 * 10.0**-given.decimals if given.decimals and given.decimals > 1 else 0.0
    else:
        slack = 0.5 * 10.0**-key.decimals if key.decimals else 0.0
    readings = [given.value, given.value * given.scale / key.scale]
    if given.percent and not key.percent:
        readings.append(given.value / 100)
    if key.percent and not given.percent and abs(given.value) < 1:
        readings.append(given.value * 100)
    return any(abs(value - key.value) <= slack + 1e-9 for value in readings)


def _put_forward(text: str, values: list[Quantity]) -> Quantity:
    links = list(_LINK.finditer(text, 0, values[-1].start))
    results = [link for link in links if link[0] in ("=", "≈", "total of")]
    if results:
        return next(q for q in values if q.start >= results[-1].end())
    direct = [q for q in values if any(0 <= q.start - link.end() <= 2 for link in links)]
    if direct or not values[0].start:
        return (direct or values)[0]
    after = [q for q in values if links and q.start >= links[0].end()]
    return (after or values)[0]


def _between(text: str, one: Quantity, other: Quantity) -> str:
    return text[min(one.end, other.end) : max(one.start, other.start)]


def _in_digits(text: str) -> str:
    return _SPELLED.sub(_spelled, _PRONOUN.sub("it", text.lower()))


def _spelled(match: re.Match[str]) -> str:
    total = group = 0
    for word in re.split("[ -]", match[0]):
        scale = WORDS["scales"].get(word)
        if scale is None:
            group += WORDS["numbers"].get(word, 0)
        elif scale < 1000:
            group = (group or 1) * scale
        else:
            total, group = total + (group or 1) * scale, 0
    return str(total + group)


def _quantities(text: str) -> list[Quantity]:
    found = []
    for match in _NUMBER.finditer(text):
        top, bottom = match["top"], _term(match["bottom"] or "1")
        if not bottom:
            continue
        value = int(match["whole"] or 0) + _term(top) / bottom
        exact = match["bottom"] or "√" in top or "π" in top
        bullet = match.start() == 0 and re.match(r"- [\d.]+ [a-z]", text)
        found.append(
            Quantity(
                -value if match["sign"] and not bullet else value,
                None if exact else len(top.partition(".")[2]),
                bool(match["percent"]),
                WORDS["scales"].get(match["scale"], 1),
                *match.span(),
            )
        )
    return found


def _term(text: str) -> float:
    factor, _, root = re.sub("[, π]", "", text).partition("√")
    return float(factor or 1) * math.sqrt(float(root or 1)) * (math.pi if "π" in text else 1)
