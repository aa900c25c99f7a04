"""The images and PDFs of a request as one run of pages, read only as far as a claim needs."""

from collections.abc import Generator, Iterable
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from veridical.perception.needs import Needs
from veridical.perception.scene import Box, Closeup, Scene, TextLine, Tick
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.looks import Look

_T = TypeVar("_T")
Looking: TypeAlias = Generator[Look | None, Any, _T]


class Document:
    def __init__(self, images: Iterable[int], needs: Needs, max_pages: int) -> None:
        self._waiting, self._needs, self._max_pages = list(images), needs, max_pages
        self.sheets: list[Sheet] = []
        """In their order. One that `awaits_ocr` is replaced when it has been read."""
        self.is_too_long = False
        """A PDF has pages past the limit."""
        self.is_late = False
        """Time ran out."""

    @property
    def is_read(self) -> bool:
        """Every page was read, though a logo or a stamp beside a PDF's own text may not be."""
        scenes = (sheet.scene for sheet in self.sheets)
        is_bare = (s.defect == "opaque" or (s.awaits_ocr and not s.lines) for s in scenes)
        return not (self._waiting or self.is_too_long or self.is_late or any(is_bare))

    @property
    def is_whole(self) -> bool:
        """All of every page was read. Until then, a miss refutes nothing."""
        return self.is_read and not any(sheet.scene.awaits_ocr for sheet in self.sheets)

    def open(self) -> Looking[None]:
        """Reads what comes cheaply: the first image, or a PDF's own text. At least one page."""
        if not self.sheets:
            yield from self._open_next()
        if self.sheets[0].scene.awaits_ocr and not any(each.scene.lines for each in self.sheets):
            yield from self.read_on()

    def read_on(self) -> Looking[bool]:
        """One more image, or OCR on one more page, the barest first. False if none is left."""
        if self.is_late:
            return False
        unread = [at for at, sheet in enumerate(self.sheets) if sheet.scene.awaits_ocr]
        bare = [at for at in unread if not self.sheets[at].scene.lines]
        if self._waiting and not bare:
            yield from self._open_next()
        elif unread:
            old = self.sheets[at := (bare or unread)[0]]
            scene = yield from self._look(old.image, replace(self._needs_of(old), ocr=True))
            self.sheets[at] = Sheet(scene, old.image) if scene.lines or not self.is_late else old
        else:
            return False
        return True

    def closeups(self, sheet: Sheet, lines: Iterable[TextLine]) -> Looking[dict[Box, Closeup]]:
        """By the line's box. An exact line needs none, and out of time there are none."""
        if not (boxes := frozenset(line.box for line in lines if not line.is_exact)):
            return {}
        scene = yield from self._look(sheet.image, replace(self._needs_of(sheet), closeups=boxes))
        return {closeup.box: closeup for closeup in scene.closeups}

    def ticks(self, sheet: Sheet) -> Looking[tuple[Tick, ...]]:
        scene = yield from self._look(sheet.image, replace(self._needs_of(sheet), ticks=True))
        return scene.ticks

    def is_bare(self, sheet: Sheet) -> Looking[bool]:
        scene = yield from self._look(sheet.image, replace(self._needs_of(sheet), ink=True))
        return scene.is_bare

    def _needs_of(self, sheet: Sheet) -> Needs:
        if (page := sheet.scene.page) is None:
            return self._needs
        has_ocr = any(not line.is_exact for line in sheet.scene.lines)
        return replace(self._needs, page=page, ocr=has_ocr)

    def _open_next(self) -> Looking[None]:
        image = self._waiting.pop(0)
        first = yield from self._look(image, self._needs)
        self.sheets.append(Sheet(first, image))
        self.is_too_long |= first.page_count > self._max_pages
        for page in range(2, min(first.page_count, self._max_pages) + 1):
            if not self.is_late:
                scene = yield from self._look(image, replace(self._needs, page=page))
                self.sheets.append(Sheet(scene, image))

    def _look(self, image: int, needs: Needs) -> Looking[Scene]:
        scene: Scene = yield Look(image, needs, may_be_empty=bool(self.sheets))
        self.is_late |= scene.is_partial
        return scene
