"""The characters of a page's text layer, whether it shows them or not."""

import ctypes
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from veridical.perception.pdfium.page import Page, RefusedError

_MOST_CHARACTERS = 100_000
_UNPAINTED = raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP
_HYPHENS = 0x02, 0xAD
"""PDFium gives the first for one that ends a line."""
_BROKEN_FONT_SHARE = 0.3
_REPEATS_WITHIN = 5


def _untyped(function: Any, result: Any = ctypes.c_int) -> Callable[..., Any]:
    """Checking the arguments would take most of a page's time."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result))


_unicode = _untyped(raw.FPDFText_GetUnicode)
_is_generated = _untyped(raw.FPDFText_IsGenerated)
_is_unmapped = _untyped(raw.FPDFText_HasUnicodeMapError)
_object = _untyped(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_font = _untyped(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
_ink_box = _untyped(raw.FPDFText_GetCharBox)
_cell_box = _untyped(raw.FPDFText_GetLooseCharBox)


@dataclass(frozen=True)
class Glyphs:
    """All but the spaces, in points from the top left. An object is what one operator prints."""

    texts: list[str]
    follows_space: list[bool]
    ink: np.ndarray
    """The box of each one's outline."""
    cell: np.ndarray
    """The box of its advance and the font's height."""
    owner: np.ndarray
    """Its index in `objects`, and in all that follows."""
    objects: list[list[Any]]
    """Each with those that print it again, to look bold. PDFium lists no glyphs for them."""
    origin: np.ndarray
    """A point on the baseline."""
    direction: np.ndarray
    em: np.ndarray
    is_legible: np.ndarray
    """It is painted, and the file says which characters it prints."""

    def handles(self, indexes: np.ndarray) -> list[Any]:
        return [each for at in indexes for each in self.objects[at]]


def glyphs_of(page: Page) -> Glyphs:
    with closing(page.text()) as layer:
        handle, count = layer.raw, layer.count_chars()
        if count > _MOST_CHARACTERS:
            raise RefusedError("dense page")
        places, texts, follows_space = _characters(handle, count)
        addresses = [_object(handle, at) for at in places]
        _, firsts, owner = np.unique(
            np.array(addresses, np.uint64), return_index=True, return_inverse=True
        )
        objects = [ctypes.cast(addresses[at], raw.FPDF_PAGEOBJECT) for at in firsts]
        ink, cell = _boxes(handle, places)
        is_broken = [
            not text or bool(_is_unmapped(handle, at))
            for at, text in zip(places, texts, strict=True)
        ]
        setting = np.array([_setting(handle, places[at]) for at in firsts]).reshape(-1, 7)
    matrix = page.matrix
    ink, cell = _placed(ink, matrix), _placed(cell, matrix)
    along, up = setting[:, 2:4] @ matrix[:2], setting[:, 4:6] @ matrix[:2]
    direction = along / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    em = np.abs(direction[:, 0] * up[:, 1] - direction[:, 1] * up[:, 0]) * np.abs(setting[:, 6])
    direction *= np.where(setting[:, 6:] < 0, -1, 1)
    # A font that is drawn by the file itself may be of any size for its stated one.
    tall = np.zeros(len(objects))
    np.maximum.at(tall, owner, ((cell[:, 2:] - cell[:, :2]) * abs(direction[owner, ::-1])).sum(1))
    em = np.where((tall > 6 * em) | (tall < 0.3 * em), tall, em)
    is_legible = _are_legible(objects, owner, np.array(is_broken, bool))
    origin = setting[:, :2] @ matrix[:2] + matrix[2]
    copies = {addresses[at]: [each] for at, each in zip(firsts, objects, strict=True)}
    _add_repeats(page.objects(), copies)
    return Glyphs(
        texts,
        follows_space,
        ink,
        cell,
        owner,
        [*copies.values()],
        origin,
        direction,
        em,
        is_legible,
    )


def _characters(handle: Any, count: int) -> tuple[list[int], list[str], list[bool]]:
    places, texts, follows_space, is_spaced = [], list[str](), [], False
    codes = [_unicode(handle, at) for at in range(count)]
    for at, code in enumerate(codes):
        if 0xDC00 <= code < 0xE000 and at and 0xD800 <= codes[at - 1] < 0xDC00:
            texts[-1] = _text(0x10000 + (codes[at - 1] - 0xD800 << 10) + code - 0xDC00)
        elif (text := _text(code)) == " " and not _is_unmapped(handle, at) > 0:
            is_spaced = is_spaced or not _is_generated(handle, at)
        elif code or not _is_generated(handle, at):
            places.append(at)
            texts.append(text)
            follows_space.append(is_spaced)
            is_spaced = False
    return places, texts, follows_space


@cache
def _text(code: int) -> str:
    """Empty for a code that is no character."""
    if code in _HYPHENS:
        return "-"
    char = chr(code) if 0 <= code < 0x110000 else "\0"
    kind = unicodedata.category(char)
    if char in "\t\r\n" or kind[0] == "Z" or kind == "Cf":
        return " "
    if kind[0] == "C" or char == "\ufffd":
        return ""
    is_a_form = 0xFB00 <= code < 0xFF00 or 0x2E80 <= code < 0x2FE0  # Ligatures and radicals.
    return unicodedata.normalize("NFKC", char) if is_a_form else char


def _boxes(handle: Any, places: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Two opposite corners of each."""
    ink, cell = (ctypes.c_double * 4)(), (ctypes.c_float * 4)()
    left, bottom, right, top = (ctypes.byref(ink, 8 * at) for at in range(4))
    inks, cells = bytearray(), bytearray()
    for at in places:
        _ink_box(handle, at, left, right, bottom, top)
        _cell_box(handle, at, cell)
        inks += ink
        cells += cell
    return np.frombuffer(inks, np.float64), np.frombuffer(cells, np.float32)


def _placed(corners: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    points = np.nan_to_num(corners).clip(-1e6, 1e6).reshape(-1, 2) @ matrix[:2] + matrix[2]
    first, second = points[::2], points[1::2]
    return np.hstack([np.minimum(first, second), np.maximum(first, second)])


def _setting(handle: Any, at: int) -> tuple[float, ...]:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(handle, at, x, y)
    raw.FPDFText_GetMatrix(handle, at, matrix)
    size = raw.FPDFText_GetFontSize(handle, at)
    return x.value, y.value, matrix.a, matrix.b, matrix.c, matrix.d, size


def _add_repeats(siblings: Iterable[Any], copies: dict[int, list[Any]]) -> None:
    recent: deque[list[Any]] = deque(maxlen=_REPEATS_WITHIN)
    for each in siblings:
        kind = raw.FPDFPageObj_GetType(each)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            places = range(raw.FPDFFormObj_CountObjects(each))
            _add_repeats((raw.FPDFFormObj_GetObject(each, at) for at in places), copies)
        elif kind == raw.FPDF_PAGEOBJ_TEXT:
            if known := copies.get(ctypes.addressof(each.contents)):
                recent.appendleft(known)
            elif (own := _bounds(each))[2:].all():
                same = (other for other in recent if _is_repeated(_bounds(other[0]), own))
                next(same, []).append(each)


def _bounds(handle: Any) -> np.ndarray:
    """A corner, the width and the height."""
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *sides)
    left, bottom, right, top = (side.value for side in sides)
    return np.array([left, bottom, right - left, top - bottom])


def _is_repeated(first: np.ndarray, second: np.ndarray) -> bool:
    apart = abs(first - second)
    return bool(apart[:2].max() < 0.3 * first[2:].min() and apart[2:].max() < 0.02)


def _are_legible(objects: list[Any], owner: np.ndarray, is_broken: np.ndarray) -> np.ndarray:
    """A font that gets many characters plainly wrong can't be trusted for the rest."""
    is_legible = np.array(
        [raw.FPDFTextObj_GetTextRenderMode(each) not in _UNPAINTED for each in objects], bool
    )
    if is_broken.any():
        is_legible[owner[is_broken]] = False
        _, font = np.unique([_font(each) or 0 for each in objects], return_inverse=True)
        share = np.bincount(font[owner], is_broken) / np.bincount(font[owner])
        is_legible &= share[font] < _BROKEN_FONT_SHARE
    return is_legible
