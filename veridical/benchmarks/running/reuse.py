"""Which stored replies are a run's own, and how many it took from earlier commands."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from veridical.benchmarks.items import Case
from veridical.benchmarks.log import Log, Record, Run
from veridical.benchmarks.running.replies import ReplyCache, Scope

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def last_attempt(run: Run, earlier: Log, stored: ReplyCache) -> int:
    """Either file may have been deleted, and the other must not bring an older attempt back.

    A `--fresh` command that got no reply, as with a wrong key, leaves the one before it in force.
    """
    answered = {since for record in earlier.records.values() for since in record.replies.values()}
    logged = [o.attempt for o in earlier.history if o.setup == run.setup and o.since in answered]
    return max([stored.last_attempt(run.setup), *logged])


def scopes(run: Run, earlier: Log) -> Callable[[Case], Scope]:
    """Gives each trial's scope.

    Replies of the first format name no run, so the log says whose they are: those of the trials
    that a run with no `since` planned. Such runs shared replies, so all get the first one's date.
    """
    assert run.since is not None
    own = Scope(run.setup, run.attempt, run.since)
    old = [
        other
        for other in earlier.history
        if other.since is None and (other.upstream, other.request) == (run.upstream, run.request)
    ]
    planned = {trial for other in old if other.setup == run.setup for trial in other.planned}
    if run.attempt or not planned:
        return lambda case: own
    wider = replace(own, undated=datetime.fromisoformat(old[0].started).timestamp())
    return lambda case: wider if (case.item, case.condition) in planned else own


def reused(run: Run, records: Sequence[Record]) -> str:
    """How many of the trials' replies earlier commands asked for, and their age. Empty for none."""
    asked = {key: time for record in records for key, time in record.replies.items()}
    old = [time for time in asked.values() if time != run.since]
    if run.since is None or not old:
        return ""
    return (
        f"{len(old):,} of {len(asked):,} replies, up to {_age(run.since - min(old))} old "
        f"(since {datetime.fromtimestamp(min(old), UTC):%Y-%m-%d %H:%M} UTC)"
    )


def _age(seconds: float) -> str:
    unit, size = next((pair for pair in _UNITS if seconds >= 2 * pair[1]), _UNITS[-1])
    number = max(1, round(seconds / size))
    return f"{number} {unit}{'s' if number > 1 else ''}"
