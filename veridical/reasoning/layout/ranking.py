"""Which label or value of a figure is higher, the highest or the second highest."""

from collections.abc import Sequence
from dataclasses import replace

from veridical.reasoning.languages.words import WORD, has, words
from veridical.reasoning.layout.entries import is_piled
from veridical.reasoning.layout.figure import Figure, points
from veridical.reasoning.layout.marked import Marked
from veridical.reasoning.layout.page import Piece
from veridical.reasoning.layout.tolerance import true_values
from veridical.reasoning.reader import labels
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.solver.quantities import Known, is_among, leads
from veridical.reasoning.text.amounts import Amount
from veridical.reasoning.text.quoting import quoted

_MOST_RIVALS = 40
_LEAST_ROWS = 4


def direction(said: Marked, place: int = 1) -> int:
    """1 if the words plainly rank by greater value, -1 by lesser, and else 0."""
    figure, is_asked = said.figure, said.tagged.mode is labels.QUESTION
    if said.marks(*labels.OPERATIONS) or said.place != place or said.narrowing:
        return 0
    if said.names_working or (is_asked and said.marks(*labels.NUMBERS)):
        return 0
    if has(said.wording, "share") and not figure.shows_shares(said.keys) and figure.columns:
        return 0  # A share of its own row ranks otherwise than the count.
    # A question is about the figure, so "the most visitors" needs no title that says "visitors".
    # But a statement may rank by anything, and "which Asian country" ranks only some.
    strange = set(said.strange) - words("rankable")
    names = {word.lower() for word in WORD.findall(said.tagged.text)[1:] if word.istitle()}
    is_whole = is_asked and said.is_extreme and (figure.is_single or figure.series)
    is_whole = is_whole and all(mark.is_sure for mark in said.marks("label"))
    is_named = said.tagged.language != "de" and strange & names
    return said.sign if not strange or (is_whole and not is_named) else 0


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
