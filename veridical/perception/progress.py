"""What perception has found so far in a piece of work, for a request that runs out of time."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar

from veridical.perception.scene import Scene, TextLine

_KEPT = ("width", "height", "defect", "cause", "is_photo", "quality", "page", "page_count")


class AbandonedError(Exception):
    """Nobody waits for this work any more, and other work does."""


class Progress:
    """One thread tells it, and any may ask it."""

    def __init__(self, is_in_the_way: Callable[[], bool] = lambda: False) -> None:
        self._is_in_the_way = is_in_the_way
        self._found: tuple[Scene, list[TextLine]] = Scene(width=0, height=0), []

    def reach(self, scene: Scene) -> None:
        self._found = scene, []

    def add(self, line: TextLine) -> None:
        """Raises `AbandonedError` if the work should end here."""
        self._found[1].append(line)
        if self._is_in_the_way():
            raise AbandonedError

    def so_far(self) -> Scene:
        return cut_short(*self._found)


CURRENT: ContextVar[Progress | None] = ContextVar("progress", default=None)
"""Of the work that the queue runs in this thread."""


def cut_short(scene: Scene, further: Iterable[TextLine] = ()) -> Scene:
    """The lines alone: what else is missing from such a scene must refute nothing."""
    kept = {name: getattr(scene, name) for name in _KEPT}
    return Scene(**kept, lines=(*scene.lines, *further), is_partial=True)
