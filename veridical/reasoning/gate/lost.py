"""The traces that an image leaves in text when an app sends it in place of the pixels.

Every tool result is searched, and a trace's pattern takes some 50 ns a character. So each has cues:
patterns that begin with plain letters, which `re` finds fifty times as fast, and one of which is in
any text that holds the trace.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

_SUFFIX = r"\.(?:png|jpe?g|gif|webp|bmp|tiff?|heic|heif|avif)"
_DATA = r"(?:data:image/[\w.+-]{1,20};base64,|(?<![\w+/])(?:iVBORw0KGgo|\\?/9j\\?/|R0lGOD|UklGR))"
# The letters that a pattern takes for ASCII ones.
_AS_ASCII = {"\u0130": "i", "\u0131": "i", "\u017f": "s", "\u212a": "k"}
_MAX_SHOWN = 60
_END_CHARACTERS = 50_000


class _Kind:
    def __init__(self, what: str, pattern: str, *cues: str, is_sure: bool = False) -> None:
        """The cues are sought in small letters, with "?" for what isn't ASCII."""
        self.what, self.is_sure = what, is_sure
        self.pattern = re.compile(pattern, re.I)
        self.cues = [re.compile(cue.encode()) for cue in cues]


_KINDS = (
    _Kind(
        "an MCP image object",
        r"""type\\?["']?\s{0,9}[:=]\s{0,9}\\?["']image\\?["'](?=[^{}]{0,200}\bdata\b)"""
        r"""|\bdata\\?["']\s{0,9}:\s{0,9}\\?["'][\w+/=\\]{20,}+\\?["'][^{}]{0,80}["']image/""",
        r"""mage(?<=["']image)(?:/|\\?["'][^{}]{0,200}data)""",
        is_sure=True,
    ),
    _Kind(
        "base64 image data",
        _DATA + r"[\w+/=\\-]{16,}+",
        *(r";base64,", r"w0kggo", r"/9j\\?/", r"0lgod", r"klgr"),
        is_sure=True,
    ),
    _Kind("a Markdown image link", r"!\[[^\]\n]{0,200}\]\([^)\n]{1,2000}\)", r"!\["),
    _Kind(
        "an image marker",
        r"(?<!\w)\[(?:(?:attached|pasted|uploaded) )?(?:image|img|photo|picture|screenshot)"
        r"(?:[ _#-]{0,2}\d{1,4}|:[^\]\n]{0,200}"
        r"| (?:attached|omitted|removed)[^\]\n]{0,80})?\](?!\()"
        r"|<\|?(?:image|img)(?:[ _-]?\d{1,4}|_pad|_placeholder)?\|?>|<__media__>|\ufffc"
        r"|<PIL\.[^>\n]{1,200}>|\[object (?:Object|File|Blob)\]",
        r"\[(?:attached|pasted|uploaded|image|img|photo|picture|screenshot|object)",
        r"<(?:\|im|image|img(?! [a-z])|__media|pil\.)",
        is_sure=True,
    ),
    _Kind("an HTML image tag", r"<img\s[^<>]{1,2000}>", "<img"),
    _Kind("a link to an image", rf"https?://\S{{1,2000}}?{_SUFFIX}\b\S{{0,2000}}", _SUFFIX),
    _Kind("an image's file path", rf"(?<![^\s\"'(`])[^\s\"'()`]{{1,300}}{_SUFFIX}\b", _SUFFIX),
)
_SURE_KINDS = [kind for kind in _KINDS if kind.is_sure]


@dataclass(frozen=True)
class Trace:
    what: str
    shown: str
    is_sure: bool
    """Little but a lost image would leave it."""
    text: str

    @cached_property
    def rest(self) -> str:
        """The text with every trace taken out."""
        text = self.text
        for kind in _cued(self.text, _KINDS):
            text = kind.pattern.sub(" ", text)
        return text.strip()


def find_trace(text: str) -> Trace | None:
    text = _ends(text)
    for kind in _cued(text, _KINDS):
        if match := kind.pattern.search(text):
            is_data = "base64" in kind.what or "MCP" in kind.what
            # A link's query may hold a signature.
            shown = "" if is_data else match[0].partition("?")[0][:_MAX_SHOWN]
            return Trace(kind.what, shown, kind.is_sure, text)
    return None


def may_hold_sure_trace(text: str) -> bool:
    """Quick, however many links and file names the text has."""
    return any(_cued(_ends(text), _SURE_KINDS))


def _ends(text: str) -> str:
    is_long = len(text) > 2 * _END_CHARACTERS
    return text[:_END_CHARACTERS] + text[-_END_CHARACTERS:] if is_long else text


def _cued(text: str, kinds: Iterable[_Kind]) -> Iterator[_Kind]:
    if "\ufffc" in text:  # The one trace with no ASCII in it.
        return iter(kinds)
    if not text.isascii():
        for odd, plain in _AS_ASCII.items():
            text = text.replace(odd, plain)
    small = text.encode("ascii", "replace").lower()
    return (kind for kind in kinds if any(cue.search(small) for cue in kind.cues))
