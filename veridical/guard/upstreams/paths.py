"""Where a caller's path leads, under an upstream's base URL."""

import re

_UNVERSIONED = (b"/chat/completions", b"/responses", b"/messages", b"/models")
_VERSION = rb"/v\d[a-z\d]*"
_GEMINI = rb"[^?]*(?::|%3[Aa])[a-z]+[A-Z]"  # A method, such as :generateContent.
# Google's and Anthropic's SDKs add the version to a base URL, and OpenAI's doesn't.
_ADDS_VERSION = _GEMINI + rb"|/messages\b"
_ENDS_VERSIONED = _VERSION + rb"(?:/projects/[^/]+/locations/[^/]+)?$"
_HAS_VERSION = rb"/v\d|/openai/deployments/[^/]+$"
# A path that starts like the first is whole, and replaces that end of the base URL's.
_OVERLAPS = (
    (rb"/api/", rb"(?:/api(?:/chat|/generate)?)?(?:/v1)?$"),
    (rb"/openai/", rb"(?:/openai(?:/deployments(?:/[^/]+)?)?)?(?:/v1)?$"),
    (_VERSION + rb"/projects/", _ENDS_VERSIONED),
    (rb"/(?:upload|download)/v\d", _VERSION + rb"$"),
)
_ENDPOINT = rb"/(?:chat/completions|responses|messages)$"


def paths_under(base: bytes, path: bytes) -> list[bytes]:
    """One path, or two where only the upstream knows whether /v1 follows the base URL's path.

    The first is the base URL as it was given. `path` may have a query.
    """
    base = base.rstrip(b"/")
    prefix = re.sub(_ENDPOINT, b"", base)
    path = b"/v1" + path if path.startswith(_UNVERSIONED) else path
    joined, rest = _joined(prefix, path), path.removeprefix(b"/v1")
    if not base or not path.startswith(b"/v1/") or joined != prefix + path:
        return [joined]
    if (prefix + rest).partition(b"?")[0] == base:
        return [prefix + rest]
    return [joined] if re.match(_ADDS_VERSION, rest) else [prefix + rest, joined]


def _joined(prefix: bytes, path: bytes) -> bytes:
    """Joins the base URL's path to the caller's, so that what both have comes once."""
    if path.startswith(prefix + b"/"):
        return path
    for start, overlap in _OVERLAPS:
        if re.match(start, path):
            return re.sub(overlap, b"", prefix) + path
    if version := re.match(_VERSION + b"(?=/)", path):
        rest = path[version.end() :]
        if version[0] != b"/v1" and re.search(_VERSION + b"$", prefix):
            return prefix.rpartition(b"/")[0] + path  # The caller needs what that version has.
        is_added = re.match(_ADDS_VERSION, rest) or version[0] != b"/v1"
        if re.search(_ENDS_VERSIONED if is_added else _HAS_VERSION, prefix):
            return prefix + rest
    return prefix.removesuffix(b"/v1") + path
