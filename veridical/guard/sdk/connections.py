"""Gives a forked child connections of its own. On its parent's, it would read others' replies."""

from typing import Any
from weakref import WeakSet

from veridical import _forks

_pools: WeakSet[Any] = WeakSet()
_inherited: list[object] = []
"""Kept, since to close a connection would end it for the parent too."""


def renew_at_fork(client: Any) -> None:
    """`client` is of httpx or httpx2. A transport of the user's own making is left alone."""
    for transport in (client._transport, *client._mounts.values()):
        if hasattr(pool := getattr(transport, "_pool", None), "_optional_thread_lock"):
            with _forks.MOMENT:
                _pools.add(pool)


def _renew() -> None:
    for pool in _pools:
        _inherited.append((pool._connections, pool._requests))
        pool._connections, pool._requests = [], []
        pool._optional_thread_lock = type(pool._optional_thread_lock)()


_forks.IN_CHILD.append(_renew)
