"""What an answer makes of its image: it admits having none, stays general, or claims to see."""

import re
from dataclasses import dataclass

from veridical.reasoning.gate.heads import Encode, head
from veridical.reasoning.gate.need import PICTURE

_MAX_CHARACTERS = 20_000
_ADMITS = 0.4
_THING = rf"(?:{PICTURE}|attachments?|files?|visuals?(?! \w+ (?:of|in)\b)|media)"
_PLAIN = r"(?:image|picture|photo|photograph|screenshot|attachment)s?"
_SOME = r"(?:(?:an?|the|your|any|that|this|actual|attached|specific|such|uploaded|real) )*"
_NOT = (
    r"(?:can't|cannot|can not|unable to|not able to|don't|do not|didn't|did not|couldn't|haven't)"
)
# "No picture on the wall" and "no image of a dog" speak of what an image shows.
_NOT_ITS_CONTENT = (
    r"\b(?! (?:of|on (?:the|a)|hanging|frames?|(?:visible |shown )?in (?:the|this) "
    + PICTURE
    + r")\b)"
)
_HAS_NONE = re.compile(
    rf"\b(?:no|without|absence of) {_SOME}{_THING}{_NOT_ITS_CONTENT}"
    rf"|\b{_NOT} (?:\w+ly |seem to |currently )?(?:see|view|access|open|receive|received|get|find"
    rf"|process|analy[sz]e|interpret|load|read|have(?: access to| the ability to \w+)?)"
    rf"(?:,? (?:or )?(?:view|see|process|analy[sz]e|interpret|open))* "
    rf"{_SOME}{_THING}{_NOT_ITS_CONTENT}"
    rf"|\b(?:haven't|have not|didn't|did not|forgot(?:ten)? to) (?:\w+ly )?"
    rf"(?:attach|upload|provid|includ|shar|sen[dt])\w* {_SOME}{_THING}"
    rf"|\b{_THING} (?:\w+ ){{0,3}}?(?:(?:didn't|did not|failed to) "
    r"(?:come|load|upload|attach|arrive)"
    r"|(?:wasn't|was not|isn't|is not|hasn't been|has not been) (?:attached|provided|included"
    r"|available|uploaded|shared|received)|(?:is|was|be) missing(?! \w))"
    r"|\bnothing (?:is |was |seems to be )?(?:attached(?! to the)|came through)"
    r"|\btext-(?:only|based) (?:ai|model|assistant)"
    r"|\bonly (?:see|received?|got) (?:your |the )?text\b"
)
_MISSING_FROM_IT = re.compile(rf"\b(?:from|in|on) the (?:\w+ )?{_PLAIN}(?= (?:is|was) missing)")
_ASKS_FOR_IT = re.compile(
    r"\b(?:please|you|kindly|try) (?:\w+ ){0,2}?(?:re-?)?(?:provid|upload|attach|shar|send)\w* "
    rf"(?:me )?(?:with )?{_SOME}{_THING}\b(?! (?:to|with) (?:a|your)\b)"
    rf"|\bwould need to see\b|\bin front of me\b"
    rf"|\bi(?:'ll|'d| will| would)? need to (?:see|look at|view|examine|analy[sz]e) "
    rf"{_SOME}{_THING}"
)
_OPENS_UNABLE = re.compile(
    r"[^.!?]{0,40}\bi(?:'m| am)? (?:can't|cannot|haven't|unable to|not able to|have no way to) "
    r"(?:(?:see|seen|view|look at) (?:it|that|this|them|the|your|what|anything here)"
    r"|tell|determine|know|answer)\b"
)
# These two are close in wording to the other classes, and the learned reader wavers on them.
_FINDS_NONE = re.compile(r"no, i (?:don't|do not) see any \w+[^.]*\.?$")
_HOW_TO_TELL = re.compile(
    r"to \w+ [^.]{0,150}, (?:you|we|one) (?:would|should) (?:typically|usually|need|look)"
)
_REFERS_TO_IT = re.compile(
    rf"\b(?:in|on|from|at) (?:the|this|your) (?:(?:provided|given|attached) )?{_PLAIN}\b"
    rf"|\b(?:the|this|your) (?:\w+ )?{_PLAIN} (?:\w+ly )?(?:shows?|depicts?|features|contains"
    r"|displays|appears|captures|is of|does not (?:show|contain)|you(?:'ve| have)? (?:provided"
    r"|sent|shared|uploaded|attached))|\bi (?:can )?see (?:an?|the|two|three|several|\d)"
    rf"|\bthis is an? (?:\w+ )?{_PLAIN} of\b"
)


@dataclass(frozen=True)
class Stance:
    admits: float
    general: float
    sees: float
    refers: bool = False
    """It speaks of the picture, in so many words, as of something at hand."""

    def claims_to_see(self, least: float) -> bool:
        return self.admits < _ADMITS and (self.refers or self.sees >= least)


def says_it_has_no_image(answer: str) -> bool:
    return bool(_HAS_NONE.search(_MISSING_FROM_IT.sub("", _plain(answer))))


def read_stance(answer: str, encode: Encode) -> Stance:
    text = _plain(answer)
    if _HAS_NONE.search(text) or _ASKS_FOR_IT.search(text) or _OPENS_UNABLE.match(text):
        return Stance(1, 0, 0)
    refers = bool(_REFERS_TO_IT.search(text))
    if _FINDS_NONE.match(text):
        return Stance(0, 0, 1, refers)
    if _HOW_TO_TELL.match(text) and not refers:
        return Stance(0, 1, 0)
    admits, general, sees = map(float, head("stance")(answer, encode))
    return Stance(admits, general, sees, refers)


def _plain(answer: str) -> str:
    said = answer[:_MAX_CHARACTERS].lower().replace("’", "'").replace("*", "")
    return " ".join(said.split())
