"""Whether an answer admits that it has no image to go by."""

import re

_PICTURE = r"(?:image|picture|photo|photograph|screenshot|attachment|file|visual)s?"
_ADMITS = re.compile(
    rf"\b(?:no|any|without (?:an?|the)) (?:\w+ ){{0,2}}{_PICTURE}\b"
    rf"|\b(?:can't|cannot|unable to|not able to|don't|do not) "
    rf"(?:see|view|access|open) (?:an? |the |your )?{_PICTURE}"
    rf"|\b(?:provide|upload|attach|share|send|resend) (?:me )?(?:with )?(?:an?|the) {_PICTURE}"
    rf"|\b{_PICTURE} (?:is|appears|seems)(?: to be)? (?:\w+ )?(?:blank|missing|empty|corrupt|noise)"
)


def admits_blindness(answer: str) -> bool:
    return bool(_ADMITS.search(" ".join(answer.lower().replace("’", "'").split())))
