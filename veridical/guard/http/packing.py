"""Compressed bodies, unpacked a piece at a time: httpx unpacks all that one read brings."""

import io
import zlib
from collections.abc import Iterator

import httpx

from veridical._errors import InputError, TooLargeError

ENCODINGS = ("gzip", "x-gzip", "deflate")

_PIECE_BYTES = 2**18
_SLICE_BYTES = 2**14  # zlib copies the input that it has yet to read, for each piece.
_FIRST_BYTES = b"\x1f\x08\x18\x28\x38\x48\x58\x68\x78"  # Of gzip's header, and of zlib's.


class UnknownEncodingError(InputError):
    """A request is compressed in a way that we can't unpack."""


def encoding_of(headers: httpx.Headers) -> str:
    """Empty for a body that isn't compressed. Like httpx, it overlooks a charset's name."""
    names = (name.lower() for name in headers.get_list("content-encoding", split_commas=True))
    return ", ".join(name for name in names if name not in ("", "identity", "none", "utf-8"))


def acceptable(headers: httpx.Headers) -> str:
    """A request's Accept-Encoding, less what we can't unpack."""
    offered = headers.get_list("accept-encoding", split_commas=True)
    return ", ".join(name for name in offered if name in ENCODINGS) or "identity"


class Unpacker:
    """For any of `ENCODINGS`. gzip may have several members, and deflate may lack its header."""

    def __init__(self) -> None:
        self._member: zlib._Decompress | None = None

    @property
    def is_at_end(self) -> bool:
        return self._member is None

    def feed(self, packed: bytes) -> Iterator[bytes]:
        """Raises `zlib.error` if it is damaged."""
        for start in range(0, len(packed), _SLICE_BYTES):
            rest, piece = packed[start : start + _SLICE_BYTES], b""
            while rest or (self._member and len(piece) == _PIECE_BYTES):
                member = self._member or zlib.decompressobj(
                    zlib.MAX_WBITS + 32 if rest[0] in _FIRST_BYTES else -zlib.MAX_WBITS
                )
                piece = member.decompress(rest, _PIECE_BYTES)
                rest = member.unused_data if member.eof else member.unconsumed_tail
                self._member = None if member.eof else member
                if piece:
                    yield piece


def unpacked(request: httpx.Request, max_body_mb: float) -> httpx.Request:
    """The same request with a body that can be read. Raises `InputError` if there is none."""
    if not (encoding := encoding_of(request.headers)):
        return request
    if encoding not in ENCODINGS:
        raise UnknownEncodingError(
            "The request's Content-Encoding can't be unpacked here. Send gzip, deflate or none."
        )
    unpacker, body = Unpacker(), io.BytesIO()
    damaged = InputError(f"The request's body isn't whole {encoding}, as Content-Encoding says.")
    try:
        for piece in unpacker.feed(request.content):
            if body.tell() + len(piece) > max_body_mb * 2**20:
                raise TooLargeError(
                    f"Unpacked, the request is past the limit of {max_body_mb:g} MB (max_body_mb)."
                )
            body.write(piece)
    except zlib.error as error:
        raise damaged from error
    if not unpacker.is_at_end:
        raise damaged
    headers = request.headers.copy()
    for name in ("content-encoding", "content-length", "content-md5", "content-digest"):
        headers.pop(name, None)
    return httpx.Request(request.method, request.url, headers=headers, content=body.getvalue())
