"""Asks perception for no more than a request needs, and for most of that before the answer."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from veridical.guard.checks.result import CannotCheck
from veridical.perception.needs import Needs
from veridical.perception.queue import Queue
from veridical.perception.scene import Scene
from veridical.reasoning.text.statements.forms import Claim
from veridical.reasoning.wishes import wish_for

_T = TypeVar("_T")


def waited(scenes: Queue, started: Future[_T] | None, timeout_s: float) -> _T:
    if started is None:
        raise CannotCheck("busy", "Too many images were waiting for perception.")
    try:
        return scenes.result(started, timeout_s)
    except TimeoutError:
        raise out_of_time() from None


def out_of_time() -> CannotCheck:
    return CannotCheck("timeout", "The checks took longer than timeout_s.")


def look_ahead(
    scenes: Queue, data: bytes, wish: Needs, following: Callable[[Scene], Needs]
) -> None:
    """Starts on the image, and then on what its first scene shows will be wanted."""

    def follow(first: Future[Scene]) -> None:
        if not first.exception():
            with suppress(RuntimeError):  # The program is ending, and takes no new work.
                scenes.start(data, following(first.result()))

    if started := scenes.start(data, wish):
        started.add_done_callback(follow)


def thorough(claims: Sequence[Claim], scene: Scene, wish: Needs) -> Needs:
    """Before the guard objects: a second look at what seemed sure, and at how clear it is."""
    closer = wish_for(claims, scene, wish, doubts_the_sure=True)
    return replace(closer, doubts=closer.doubts | wish.doubts, clarity=scene.is_photo)
