"""Takes keys and pixels out of text that is to be stored, and leaves ordinary text alone."""

import re
from collections.abc import Callable

_REMOVED = "[removed]"
# Also after an escape, as in JSON or a URL.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_PREFIXES = (
    r"(?:sk|pk|rk|xai|csk|pplx|nvapi|tvly|gl(?:pat|rt|dt|ptt)|xox[a-z]|xapp|pypi|GOCSPX)-"
    r"|(?:[sr]k|whsec|hf|api_org|gsk|gh[pousr]|github_pat|npm|r8|fw|tgp|lsv2|pcsk|do[opr]_v1"
    r"|shp(?:at|ss|ca)|dckr_pat|sbp|sb_secret|lin_api|ntn)_|dapi|ya29\.|SG\.[\w-]{22}\."
)
_LABELS = r"(?:key|token|secret|signature|sig|credential|authorization)"
_GIVEN = r"""\\?["']?(?: {0,3}[:=]{1,2} {0,3}| is )\\?["'`]?"""
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}+")


def _is_random(text: str) -> bool:
    """As against words, however they are joined."""
    is_mixed = not text.islower() and not text.isupper() and text.lower() != text.upper()
    return is_mixed and 2 * sum(map(len, _WORDS.findall(text))) < len(text)


def _has_code(text: str) -> bool:
    return bool(re.search(r"[A-Za-z0-9]{16}", text)) or _is_random(text)


def _is_no_word(text: str) -> bool:
    return bool(re.search(r"\d", text) and re.search("[A-Za-z]", text))


def _is_credential(text: str) -> bool:
    is_uuid = re.fullmatch(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.?", text)
    return bool(is_uuid) or _is_random(text) or (_is_no_word(text) and _has_code(text))


# The group `it` is removed if it passes the test. Each pattern takes linear time.
_PRIVATE: list[tuple[re.Pattern[str], Callable[[str], bool]]] = [
    (re.compile(pattern, re.ASCII), test)
    for pattern, test in (
        (
            r"PRIVATE KEY(?: BLOCK)?-----(?P<it>(?:[^-]|-(?!----))++)-----END",
            _is_random,
        ),
        # An app that loses an image may paste it into the text.
        (r"(?P<it>(?:[\w+/\\=-]{60,}+\r?\n){2,}+[\w+/=-]*+|[\w+/\\=-]{200,}+)", _is_random),
        (r"(?P<it>[0-9A-Fa-f]{200,}+)", _is_no_word),
        (rf"{_START}(?P<it>eyJ[\w-]{{8,999}}+\.[\w-]{{8,}}+\.[\w-]*+)", bool),
        (rf"{_START}(?P<it>AIza[\w-]{{16,}}+|A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9]))", bool),
        (rf"{_START}(?P<it>(?:{_PREFIXES})[\w-]{{16,}}+)", _has_code),
        (rf"(?i:{_LABELS}{_GIVEN}|\bbearer |\bbasic )(?P<it>[\w+/%.~-]{{16,}}+=*)", _is_credential),
        (rf"""(?i:password|passwd|pwd){_GIVEN}(?P<it>[^\s"'`\\]{{6,}}+)""", _is_no_word),
        (r"://[^\s:/@]{0,200}+:(?P<it>[^\s/@]{1,200}+)@", bool),
        # Many vendors' keys have no prefix. Hexadecimal ones can't be told from digests.
        (r"(?P<it>[A-Za-z0-9]{32,}+)", _is_random),
    )
]


def scrubbed(text: str) -> str:
    for pattern, is_private in _PRIVATE:
        kept, at = [], 0
        for match in pattern.finditer(text):
            if is_private(match["it"]):
                kept.append(text[at : match.start("it")])
                at = match.end("it")
        text = _REMOVED.join([*kept, text[at:]])
    return text
