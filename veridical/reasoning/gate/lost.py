"""The traces that an image leaves in text when an app sends it in place of the pixels."""

import re
from dataclasses import dataclass

_SUFFIX = r"\.(?:png|jpe?g|gif|webp|bmp|tiff?|heic|heif|avif)\b"
_DATA = r"(?:data:image/[\w.+-]{1,20};base64,|(?<![\w+/])(?:iVBORw0KGgo|\\?/9j\\?/|R0lGOD|UklGR))"
# What it is, whether anything but a lost image is likely to leave it, and its pattern.
_TRACES = (
    (
        "an MCP image object",
        True,
        r"""type\\?["']?\s{0,9}[:=]\s{0,9}\\?["']image\\?["'](?=[^{}]{0,200}\bdata\b)"""
        r"""|\bdata\\?["']\s{0,9}:\s{0,9}\\?["'][\w+/=\\]{20,}+\\?["'][^{}]{0,80}["']image/""",
    ),
    ("base64 image data", True, _DATA + r"[\w+/=\\-]{16,}+"),
    ("a Markdown image link", False, r"!\[[^\]\n]{0,200}\]\([^)\n]{1,2000}\)"),
    (
        "an image marker",
        True,
        r"(?<!\w)\[(?:(?:attached|pasted|uploaded) )?(?:image|img|photo|picture|screenshot)"
        r"(?:[ _#-]{0,2}\d{1,4}|:[^\]\n]{0,200}"
        r"| (?:attached|omitted|removed)[^\]\n]{0,80})?\](?!\()"
        r"|<\|?(?:image|img)(?:[ _-]?\d{1,4}|_pad|_placeholder)?\|?>|<__media__>|\ufffc"
        r"|<PIL\.[^>\n]{1,200}>|\[object (?:Object|File|Blob)\]",
    ),
    ("an HTML image tag", False, r"<img\s[^<>]{1,2000}>"),
    ("a link to an image", False, rf"https?://\S{{1,2000}}?{_SUFFIX}\S{{0,2000}}"),
    ("an image's file path", False, rf"(?<![^\s\"'(`])[^\s\"'()`]{{1,300}}{_SUFFIX}"),
)
_PATTERNS = [(what, is_sure, re.compile(pattern, re.I)) for what, is_sure, pattern in _TRACES]
_ANY = re.compile(rf"[\[<\ufffc]|image|iVBOR|9j|R0lGOD|UklGR|{_SUFFIX}", re.I)
_MAX_SHOWN = 60
_END_CHARACTERS = 50_000


@dataclass(frozen=True)
class Trace:
    what: str
    shown: str
    is_sure: bool
    rest: str
    """The text with every trace taken out."""


def find_trace(text: str) -> Trace | None:
    if len(text) > 2 * _END_CHARACTERS:
        text = text[:_END_CHARACTERS] + text[-_END_CHARACTERS:]
    if not _ANY.search(text):
        return None
    found = None
    for what, is_sure, pattern in _PATTERNS:
        if match := pattern.search(text):
            is_data = "base64" in what or "MCP" in what
            # A link's query may hold a signature.
            shown = "" if is_data else match[0].partition("?")[0][:_MAX_SHOWN]
            found = found or (what, shown, is_sure)
            text = pattern.sub(" ", text)
    return Trace(*found, rest=text.strip()) if found else None
