"""Which label or value of a figure is higher, the highest or the second highest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from veridical.reasoning.languages.words import ORDINALS, has, pattern, words
from veridical.reasoning.layout.entries import is_piled
from veridical.reasoning.layout.figure import Figure, points
from veridical.reasoning.layout.naming import Mention
from veridical.reasoning.layout.page import Piece
from veridical.reasoning.layout.tolerance import true_values
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.solver.quantities import Known, is_among, leads
from veridical.reasoning.text.amounts import Amount
from veridical.reasoning.text.asides import blanked
from veridical.reasoning.text.quoting import quoted

_MOST_RIVALS = 40
_ASKED_FOR = re.compile(r"(?<=[Ww]hich )(?:[a-z]+ ){1,3}?(?=(?:has|had|have|is|was)\b)")
_QUALITY = re.compile(r"(?i)\b(?:most|least|the(?= \w+ \w+ with\b)) (\w+)")
_DERIVING = ("sum", "difference", "ratio", "mean", "other_sums")
_PLACED = re.compile(rf"(?i)\b((?a:{'|'.join(ORDINALS)}))[ -](?={pattern('highest', 'lowest')})")
_LEAST_ROWS = 4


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
    return UNKNOWN if _has_negatives(knowns) else leads(knowns, sign, 0)


def _has_negatives(knowns: Sequence[Known]) -> bool:
    """The "largest" fall is the least value."""
    return any(low < 0 for known in knowns for low, _ in known.spans)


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
    units = {_unit(figure, name) for name in (key, *rivals)} - {""}
    if not (own and others and sign) or len(units) > 1 or _has_negatives(knowns := [own, *others]):
        return UNKNOWN
    if len(rivals) > len(others):
        knowns = [replace(known, is_bound=False) for known in knowns]
    return leads(knowns, sign, figure.slack / 2)


def _unit(figure: Figure, key: str) -> str:
    """Two hours is more than 40 minutes."""
    texts = (value.text for entry in figure.entries.get(key, ()) for value in entry.values[:1])
    return "".join(letter for text in texts for letter in text.lower() if letter.isalpha())


def place_in(text: str) -> tuple[int, str]:
    """The 2 of "second highest", or else 1, and the text without that word."""
    if not (match := _PLACED.search(text)):
        return 1, text
    return ORDINALS[match[1].lower()], text.replace(match[0], " " * len(match[0]), 1)


def at_place(figure: Figure, sign: int, place: int) -> Known | None:
    """Of one series. Equal values may share a place or not, and a total may be counted."""
    if not (figure.is_printed and figure.is_single and figure.series):
        return None
    every = figure.series[0]
    if not all(value.line.sure and len(value.sizes) == 1 for value in every):
        return None
    parts = [value for key in figure.rivals("") for value in figure.printed(key)]
    found: list[Piece] = []
    for values in (every, parts):
        ordered = sorted(values, key=lambda value: -sign * max(value.sizes))
        distinct = list({max(value.sizes): value for value in ordered}.values())
        found += [*ordered[place - 1 : place], *distinct[place - 1 : place]]
    if not found:
        return None
    said = f"the value in place {place} reads {quoted(found[0].text)}"
    return Known(points(found), Fact(said, (found[0].box,)))


def of_all(figure: Figure, amount: Amount, sign: int) -> Decision | None:
    """ "The largest bar" is the largest of every series, with or without the totals' row."""
    if len(figure.series) < 2 or not all(value.line.sure for value in figure.page.values):
        return None
    rows = figure.keys, figure.rivals("")
    groups = [[value for key in keys for value in figure.printed(key)] for keys in rows]
    best = [max(group, key=lambda value: sign * max(value.sizes)) for group in groups if group]
    said = f"the {'highest' if sign > 0 else 'lowest'} value reads {quoted(best[0].text)}"
    known = Known(points(best), Fact(said, (best[0].box,)))
    return is_among(true_values(amount, figure.page.units), [known])


def outdone(figure: Figure, key: str, amount: Amount, sign: int) -> Fact | None:
    """A value is no extreme, even of a group, if most of its own series goes beyond it."""
    own = [value for value in figure.printed(key) if amount.value in value.readings]
    rows = [entry.values for entry in figure.rows if entry.is_whole]
    row = next((row for row in rows if len(own) == 1 and own[0] in row), None)
    if row is None or is_piled(row):
        return None
    if len(row) > 1 and all(sign * (max(v.sizes) - amount.value) <= 0 for v in row):
        return None  # It is the extreme of its own row.
    peers = [other[row.index(own[0])] for other in rows if len(other) == len(row)]
    sure = (peer for peer in peers if peer.line.sure)
    beyond = [peer for peer in sure if all(sign * (size - amount.value) > 0 for size in peer.sizes)]
    if len(peers) < _LEAST_ROWS or len(beyond) < 0.6 * len(peers):
        return None
    best = max(beyond, key=lambda peer: sign * max(peer.sizes))
    return Fact(f"the same series also reads {quoted(best.text)}", (own[0].box, best.box))
