"""What a source of facts is given, and what it gives."""

from collections.abc import Callable, Hashable, MutableMapping
from dataclasses import dataclass
from typing import Any, TypeVar

from veridical.perception.images.decode import Picture
from veridical.perception.models.matcher import Matcher
from veridical.perception.needs import Needs
from veridical.perception.progress import Progress
from veridical.perception.scene import Scene
from veridical.perception.sources.objects.base import AnyDetector
from veridical.perception.sources.text.ocr import TextReader

_T = TypeVar("_T")


@dataclass(frozen=True)
class Models:
    reader: TextReader
    detector: AnyDetector | None = None
    matcher: Matcher | None = None
    """Like the detector, None in an install that can't export it. A PDF needs neither."""


@dataclass(frozen=True)
class Context:
    """One request for the scene of one image, or of one page of a PDF."""

    data: bytes
    needs: Needs
    caution: float
    """Moves the detector's thresholds, in log odds."""
    models: Models
    picture: Callable[[], Picture]
    """Decodes the image or draws the page, so call it only within `once`."""
    kept: MutableMapping[Hashable, Any]
    progress: Progress

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """Does `work` once for this image. `key` must hold all else that its result depends on."""
        if key not in self.kept:
            self.kept[key] = work()
        result: _T = self.kept[key]
        return result


Facts = dict[str, object]
"""Values for fields of `Scene`, by name."""

Source = Callable[[Scene, Context], Facts]
"""It gets what the sources before it found, and gives no more than `context.needs` asks for."""
