"""Which label is higher, the highest or the second highest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from veridical.reasoning.languages.words import has, words
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.naming import Mention
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.solver.quantities import leads
from veridical.reasoning.text.asides import blanked

_MOST_RIVALS = 40
_ASKED_FOR = re.compile(r"(?<=[Ww]hich )(?:[a-z]+ ){1,3}?(?=(?:has|had|have|is|was)\b)")
_QUALITY = re.compile(r"(?i)\b(?:most|least|the(?= \w+ \w+ with\b)) (\w+)")
_DERIVING = ("sum", "difference", "ratio", "mean", "other_sums")


def direction(figure: Figure, text: str, mentions: Sequence[Mention], is_asked: bool = True) -> int:
    """1 if the words plainly rank by greater value, -1 by lesser, and else 0."""
    rest = blanked(text, [mention.span for mention in mentions])
    rest = re.sub(r"(?i)\bbetween\b", "", rest) if len(mentions) == 2 else rest
    if has(rest, "ranks", "value_negators", *_DERIVING) or re.search(r"\d", rest):
        return 0
    rest = _ASKED_FOR.sub("", rest, count=1)
    # "Which Asian country" ranks only some, and "most popular" may not rank by value.
    strange = set(figure.strange_words(rest)) - words("rankable")
    # A question is about the figure, but a statement may rank by anything.
    is_whole = is_asked and (figure.is_single or figure.series)
    if strange and not (is_whole and _only_name_the_measure(rest, strange)):
        return 0
    return has(rest, "highest", "higher") - has(rest, "lowest", "lower")


def _only_name_the_measure(text: str, strange: set[str]) -> bool:
    """ "The highest number of visitors" needs no title that says "visitors"."""
    names = {word.lower() for word in re.findall(r"(?<=\w )[A-Z]\w+", text)}
    qualities = {word.lower() for word in _QUALITY.findall(text)} - words("favoured")
    is_ranked = has(text, "highest", "lowest") and not has(text, "narrowing_a_rank")
    return is_ranked and not strange & (names | qualities)


def check_rank(
    figure: Figure, key: str, rivals: Sequence[str], sign: int, named: Sequence[str] = ()
) -> Decision:
    """Where the series isn't named, the label is wrong only if it leads in none, nor in all."""
    decision = _leads(figure, key, rivals, sign, named, None)
    if decision.status != "unknown" or len(figure.series) < 2 or figure.columns.keys() & named:
        return decision
    each = [_leads(figure, key, rivals, sign, (), place) for place in figure.series]
    totals = {
        name: sign * sum(max(value.readings) for value in figure.entries[name][0].values)
        for name in (key, *rivals)
        if name in figure.entries
    }
    is_behind = all(part.status == "contradicted" for part in each)
    if is_behind and totals[key] < max(totals.values()):
        return Decision("contradicted", tuple(fact for part in each for fact in part.core))
    return UNKNOWN


def check_series(figure: Figure, key: str, series: str, sign: int) -> Decision:
    """Whether a series leads the others at one label."""
    names = [series, *(name for name in figure.columns if name != series)]
    is_named = len(names) == len(figure.series)
    if not is_named or any(has(figure.columns[name].label, "wholes") for name in names):
        return UNKNOWN
    knowns = [known for name in names if (known := figure.size(key, [name], None))]
    if any(low < 0 for known in knowns for low, _ in known.spans):
        return UNKNOWN
    return leads(knowns, sign, 0)


def _leads(
    figure: Figure,
    key: str,
    rivals: Sequence[str],
    sign: int,
    named: Sequence[str],
    place: int | None,
) -> Decision:
    own = figure.size(key, named, place)
    others = [known for name in rivals[:_MOST_RIVALS] if (known := figure.size(name, named, place))]
    if not (own and others and sign):
        return UNKNOWN
    units = {_unit(figure, name) for name in (key, *rivals)} - {""}
    if len(units) > 1:
        return UNKNOWN
    knowns = [own, *others]
    if any(low < 0 for known in knowns for low, _ in known.spans):
        return UNKNOWN  # The "largest" fall is the least value.
    if len(rivals) > len(others):
        knowns = [replace(known, is_bound=False) for known in knowns]
    return leads(knowns, sign, figure.slack / 2)


def _unit(figure: Figure, key: str) -> str:
    """Two hours is more than 40 minutes."""
    texts = (value.text for entry in figure.entries.get(key, ()) for value in entry.values[:1])
    return "".join(letter for text in texts for letter in text.lower() if letter.isalpha())
