"""The many names of the two images, and the clauses of a text about them."""

import re
from collections.abc import Iterator

from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.languages.words import ENGLISH
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.limits import MAX_SENTENCE_CHARACTERS
from veridical.reasoning.text.sentences import in_full, sentence_spans

FIRST, SECOND, BOTH = "①", "②", "⓪"
EITHER = f"[{FIRST}{SECOND}]"
TAGS = frozenset({FIRST, SECOND, BOTH})
SHADE = rf"(?:an? )?(?:(?:light|dark|bright|pale|deep) )?({'|'.join(COLOURS)})\b"
WORDS = {name: frozenset(text.split()) for name, text in ENGLISH["pairs"].items()}
UNCHECKABLE = WORDS["hedges"] | WORDS["unseen"] | WORDS["looks"]

_PICTURE = r"(?:image|picture|photo(?:graph)?|pic|screenshot|img)"
_ANY_PICTURE = rf"(?:{_PICTURE}|version|frame|shot|scan)"
_SHEET = r"(?:chart|graph|(?:circuit )?board|pcb|receipt|document|page|screen|diagram|slide|map)"
_ENDS_NAME = (
    r"(?=\s*(?:[^\w\s-]|$)|\s+(?:is|was|has|had|does|did|shows?|contains?|lacks?|looks?|appears?"
    r"|seems?|an?|identical|different|and|or|to|but|than|while|whereas|there|the|it)(?:n't)?\b)"
)


def _names(ordinal: str, sides: str, times: str, labels: str, alone: str) -> re.Pattern[str]:
    return re.compile(
        rf"\b(?:the )?(?:(?:{ordinal}|{times})[\"']? {_ANY_PICTURE}|(?:{sides}) {_PICTURE}"
        rf"|(?:{ordinal}) (?:one|{_SHEET})"
        rf"|{_PICTURE}[ _]?#?(?:{labels})|{_PICTURE} on the (?:{sides}))\b"
        rf"|\bthe (?:{ordinal}|{alone})\b{_ENDS_NAME}",
        re.I,
    )


_NAMES = {
    FIRST: _names(
        "first|1st",
        "left(?:-hand)?|top",
        "before|original|previous",
        "1|one|(?-i:A)",
        "former|original",
    ),
    SECOND: _names(
        "second|2nd",
        "right(?:-hand)?|bottom",
        "after|edited|modified|last",
        "2|two|(?-i:B)",
        "latter",
    ),
}
_BOTH = re.compile(
    rf"\b(?:(?:both|the|these|those|my|of) ){{0,3}}(?:two |2 )?(?:(?:provided|given|attached) )?"
    rf"(?:{_ANY_PICTURE}s)\b(?: (?:1 and 2|a and b)\b)?|{FIRST} and {SECOND}"
    rf"|\b(?:the )?(?:first|before|left) and (?:the )?(?:{SECOND}|(?:second"
    rf"|after|right) {_PICTURE}s)"
    rf"|\b(?:the|these) two\b{_ENDS_NAME}"
)
_SHORT_FORM = re.compile(r"\bcannot\b|\b\w+(?:n't|'re|'ve|'ll)\b")
_EMPTY = re.compile(
    r'(?<=[:|])([\s*]{1,4}|)(?:\[\s{0,40}\]|\{\}|""|null\b|"?n/a\b|nil\b)'
    r"|(?<=[:|])([ *]{1,4})[0–—❌✗✘-](?= {0,40}(?:[,;|}\n]|\.?$))",
    re.I,
)
_NEXT_MEMBER = re.compile(r',(?=\s{0,40}"[^"\n]{1,60}" ?:)')
_HEADING = re.compile(
    r'\W{0,9}(?:\d\W{1,4})?(?:[^\W\d]+ ){0,2}[^\W\d]+[*"]{0,2}: ?[*{]{0,2}\s*|#{1,6} .*'
    r"|\s*\*\*(?:\w+ )?\w+\*\*\s*"
)
_TABLE_RULE = re.compile(r"\n[ |:]{1,9}--")
_JOINT = re.compile(
    r"[,:—–(]|\s-\s|\b(?:but|while|whereas|however|although|though|because|since|so|with(?= no\b)"
    r"|(?=except|apart from|aside from|other than)"
    r"|and(?= (?:an?|one|there|it|they|nothing|no|is|are|has|was|shows?|both|i"
    r"|the(?! second| 2nd| after| right| edited))\b))\b",
    re.I,
)
_LEADS_IN = re.compile(r"\W*(?:in|on|compared|from|unlike|between|relative|going)\b", re.I)


def tagged(text: str) -> str:
    """In lower case, as words with one space between, and with a tag for each name of an image."""
    text = re.sub(rf"[*`{FIRST}{SECOND}{BOTH}]", "", " ".join(text.replace("’", "'").split()))
    text = re.sub(r"[\"'“‘](before|after)[\"'”]", r"\1", text, flags=re.I)
    for tag, name in _NAMES.items():
        text = name.sub(tag, text)
    text = _BOTH.sub(BOTH, text.lower())
    text = re.sub(rf"\b(?:the|these|both)(?: two)? {_SHEET}s\b", "these", text)
    text = _SHORT_FORM.sub(lambda short: " ".join(in_full(short[0])), text)
    text = re.sub(r"\b(it|there|what|that|nothing|something)'s", r"\1 is", text)
    return " ".join(re.findall(rf"[{FIRST}{SECOND}{BOTH}]|[^\W_]+(?:-\w+)*", text))


def as_prose(text: str) -> str:
    """Each member of JSON is a sentence, and an empty field says no. Offsets stay as they are."""
    text = _EMPTY.sub(lambda empty: "no".rjust(len(empty[0])), text)
    return _NEXT_MEMBER.sub(";", text)


def is_heading(text: str, sentence: Span) -> bool:
    """ "Added:" claims nothing, since the next line may say "none"."""
    start, end = sentence
    if _TABLE_RULE.match(text, end):
        return True
    return bool(_HEADING.fullmatch(text, start, end) and text[end : end + 80].strip())


def segments(text: str) -> Iterator[Span]:
    """A quoted value of JSON has sentences of its own, and a semicolon ends one too."""
    for start, end in sentence_spans(text.replace(";", "\n").replace('"', "_")):
        if end - start <= MAX_SENTENCE_CHARACTERS and re.search(r"[^\W\d_]", text[start:end]):
            yield start, end


def clause_spans(text: str, sentence: Span) -> Iterator[Span]:
    """ "In the second image," or "Background:" stays with what follows it."""
    start, end = sentence
    for joint in _JOINT.finditer(text, start, end):
        part = text[start : joint.start()]
        is_opening = _LEADS_IN.match(part) and len(part.split()) < 9 and "," not in part
        is_label = len(part.split()) < 5 and not re.search(r"(?:\b(?:is|are)|['’]re)\b", part)
        is_label = is_label and not part.lstrip().startswith("No ")
        if (joint[0] == "," and is_opening) or (joint[0].strip() in (*":—–(-",) and is_label):
            continue
        if part.strip():
            yield start, joint.start()
        start = joint.end()
    if text[start:end].strip():
        yield start, end


def trimmed(text: str, span: Span) -> Span:
    start, end = span
    found = re.search(r"\w(?:.*\w)?", text[start:end], re.DOTALL)
    return (start + found.start(), start + found.end()) if found else span
