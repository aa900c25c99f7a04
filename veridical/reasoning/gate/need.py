"""Whether a question needs something that it doesn't hold itself."""

import re
from dataclasses import dataclass

from veridical.reasoning.gate.heads import Encode, excerpt, head
from veridical.reasoning.text.language import is_foreign
from veridical.reasoning.text.question import Question

LIKELY, POSSIBLE = 0.5, 0.3
"""How likely the need must be: to reject an answer with particulars, and to look at one at all."""
ABOUT_THE_IMAGE = 0.1
"""Where an image came with the question, it takes little to think that it is about that image."""

PICTURE = (
    r"(?:image|picture|photo|photograph|pic|screenshot|snapshot|scan|x-?ray|radiograph|mri"
    r"|diagram|figure|chart|graph|plot|drawing)s?"
)
_PLAIN_PICTURE = r"(?:image|picture|photo|photograph|pic|screenshot|scan|x-?ray)s?"
_ATTACHED = re.compile(
    rf"\b(?:the|this|these|my) (?:attached|enclosed) (?:\w+ )?{_PLAIN_PICTURE}\b"
    rf"|\b{_PLAIN_PICTURE} (?:that )?i(?:'ve| have| just)* attached\b"
)
_POINTED_AT = re.compile(
    rf"\b(?:this|these|attached|uploaded|(?:in|on|from) (?:the|my)) (?:[\w-]+ ){{0,2}}{PICTURE}\b"
    rf"|\b{PICTURE} (?:above|below|shows|i sent)\b|\b(?:see|describe the) {PICTURE}\b"
)
# What follows a line break or a colon may be what the question is about. Options are not.
_PASTED = re.compile(r"[\n:][^\S\n]*(?!\(?[A-Ha-h][.)]|(?:Choices|Options|Answer|Reply)\b)\S")
_GIVEN_IN_WORDS = re.compile(
    r"\b(?:description|described as|alt text|transcript|ocr (?:text|output)|sentiment|sentence"
    r"|translate|rewrite|rephrase|proofread|tweet|review)\b[^:?.]{0,30}: ?\W*\w+ \w+ \w+"
)
_IN_VIEW = re.compile(r"\b(?:visible|shown|pictured|depicted)\b")
# How to answer says nothing of what is asked.
_DRESSING = re.compile(
    r"^(?:Hint|Instructions?):[^\n]{0,200}\n+Question: ?|\n(?:Choices|Options):"
    r"|(?<=[?.\n])\s*(?:Please )?(?:[Aa]nswer|[Rr]eply|[Rr]espond) (?:with|in|yes|briefly|using)"
    r"[\w ,'-]{0,50}\.?\s*$"
)
_MAX_DRESSED = 2000
TECHNICAL = re.compile(
    r"```|\b(?:docker\w*|container|kubernetes|registry|css|html|markdown|readme|python|javascript"
    r"|react|pillow|opencv|ffmpeg|imagemagick|script|function|regex|command|bash|api|sdk|code"
    r"|render\w*|renam\w+|convert\w*|resiz\w+|compress\w*|decod\w+|encod\w+|embed\w*|download\w*"
    r"|delete|cop(?:y|ies)|upload|folder|directory|path|url|syntax|token\w*|template|logs?|base64"
    r"|placeholder|email|e-mail|404)\b"
)
# Where the words alone give less, the encoder isn't run.
_SCREEN = 0.05
_MAX_PLAIN_WORDS = 40
_MAX_SHORT_WORDS = 20
_PLAIN = 0.95


@dataclass(frozen=True)
class Need:
    probability: float = 0
    points: bool = False
    """It points at a picture in so many words."""
    is_plain: bool = False
    """It speaks of its attachment, so there is no use in asking the model."""


def image_need(question: str, encode: Encode) -> Need:
    if len(question) < _MAX_DRESSED:
        question = _DRESSING.sub("", Question(question).stem).strip()
    text = excerpt(question).lower()
    points = bool(_POINTED_AT.search(text))
    if not text or (not points and head("need").by_words(question)[1] < _SCREEN):
        return Need()
    if _GIVEN_IN_WORDS.search(text) or is_foreign(question):
        return Need()
    probability = float(head("need")(question, encode)[1])
    if TECHNICAL.search(text) or len(text.split()) > _MAX_PLAIN_WORDS:
        probability **= 3  # Here a wrong guess is far likelier than a lost image.
    elif _PASTED.search(question) and not points:
        probability **= 2
    elif points or _IN_VIEW.search(text) or len(text.split()) <= _MAX_SHORT_WORDS:
        probability **= 0.35  # The opposite holds, by the error rates on held-out questions.
    is_plain = (
        probability >= _PLAIN
        and len(text.split()) <= _MAX_PLAIN_WORDS
        and bool(_ATTACHED.search(text))
        and not TECHNICAL.search(text)
        and not re.search(r'[:"]|\b(?:how (?:do|can|to)|draft|reply)\b', text)
    )
    return Need(probability, points, is_plain)
