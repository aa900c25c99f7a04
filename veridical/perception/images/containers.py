"""What a file's bytes say, where the decoder gives up on them."""

import re
from collections.abc import Iterator

PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
END_OF_JPEG = b"\xff\xd9"

_PNG_PIXELS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"acTL", b"fcTL", b"fdAT"}
_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")
_SCAN, _ADOBE, _FIRST_NOTE = 0xDA, 0xEE, 0xE0
# Formats whose header is text, or has no spare bits: PostScript, PDF, JPEG XL and so on.
_DENSE_HEADER = re.compile(
    rb"%!|\xff\x0a|\x1f\x8b|P[1-7Ff]\s|#\?R|/\* XPM|#define |SIMPLE |GIF8|.{0,1024}%PDF-", re.DOTALL
)
_SVG = re.compile(rb"(\xef\xbb\xbf)?\s*(?!<!doctype html|<html)(?=<).*?<(\w+:)?svg\b", re.I | re.S)
_HEADER_BYTES = 64


def without_metadata(data: bytes) -> tuple[bytes, bytes]:
    """The file with only what its pixels need, and its EXIF block, which may turn them."""
    if data.startswith(PNG):
        chunks = list(_png_chunks(data))
        exif = next((chunk[8:-4] for chunk in chunks if chunk[4:8] == b"eXIf"), b"")
        return PNG + b"".join(chunk for chunk in chunks if chunk[4:8] in _PNG_PIXELS), exif
    if data.startswith(JPEG):
        parts = list(_jpeg_segments(data))
        exif = next((part[4:] for part in parts if part[4:10] == b"Exif\0\0"), b"")
        # Adobe's note, when whole, says which colour space the pixels are in.
        kept = (p for p in parts if p[1] < _FIRST_NOTE or (p[1] == _ADOBE and len(p) >= 16))
        return JPEG + b"".join(kept), exif
    if data[4:8] == b"ftyp":  # HEIC and AVIF pass over an item of an unknown type.
        return data.replace(b"Exif", b"skip", 1), b""
    return data, b""


def may_be_an_image(data: bytes) -> bool:
    """In any format at all. False for prose, a web page, random bytes and a header alone."""
    if data.startswith(PNG):
        return any(chunk[4:8] == b"IDAT" for chunk in _png_chunks(data))
    if data.startswith(JPEG):
        return any(part[1] == _SCAN for part in _jpeg_segments(data))
    if _DENSE_HEADER.match(data) or _SVG.match(data[:65536]):
        return True
    # Any other header holds small numbers in wide fields.
    return data[:_HEADER_BYTES].count(0) >= 3 and len(data.strip(b"\0")) > _HEADER_BYTES // 2


def _png_chunks(data: bytes) -> Iterator[bytes]:
    at = len(PNG)
    while data[at + 4 : at + 8].isalpha():
        end = at + 12 + int.from_bytes(data[at : at + 4])
        yield data[at:end]
        at = end


def _jpeg_segments(data: bytes) -> Iterator[bytes]:
    """The first scan comes with all that follows it."""
    at = len(JPEG)
    while marker := _JPEG_MARKER.search(data, at):
        start, size_at = marker.span()
        size = max(2, int.from_bytes(data[size_at : size_at + 2]))
        at = len(data) if data[start + 1] == _SCAN else size_at + size
        yield data[start:at]
