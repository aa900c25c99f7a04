"""The sort of picture that a question takes for granted, and the sorts that it plainly isn't."""

import re
from dataclasses import dataclass

from veridical.perception.scene import Scene
from veridical.reasoning.languages.words import ENGLISH

_LEAST_FIT = 0.004
_LEAST_OTHER = 0.5


@dataclass(frozen=True)
class Presumption:
    words: str
    genres: tuple[str, ...]
    """Those that could be such a picture."""


_SORTS = [
    (
        re.compile(
            r"\b(?:this|these|attached|uploaded|(?:in|on|from) (?:the|my|his|her)|read the)"
            rf"(?: (?!an? |is |on |in |of |for |the |my )[\w-]+){{0,2}}?"
            rf" ({'|'.join(sort['words'])})s?\b"
            r"(?! (?:machine|scanner|room|technician|printer|holder|paper|table|board|reader|bag))"
        ),
        tuple(sort["genres"]),
    )
    for sort in ENGLISH["presumed"]["sort"]
]
_OBJECTS = (
    r"\b(?:not|isn't|no) (?:\w+ly )?(?:an? |the |any )?(?:\w+ )?{0}|\b(?:instead|rather than|wrong"
    r" (?:image|picture|photo|file)|(?:doesn't|does not|don't|do not) (?:appear|look|seem|see))\b"
)


def presumption(question: str) -> Presumption | None:
    text = " ".join(question[:2000].lower().split())
    found = ((pattern.search(text), genres) for pattern, genres in _SORTS)
    return next((Presumption(match[1], genres) for match, genres in found if match), None)


def mismatch(presumed: Presumption, scene: Scene, answer: str) -> str | None:
    """What the picture is instead, unless it may fit, or the answer has noticed."""
    if not scene.genres or (scene.is_photo and scene.quality.loss == 1):
        return None  # Ruined by blur or rain, anything looks like a texture.
    genre, likelihood = scene.genres[0]
    fit = sum(share for name, share in scene.genres if name in presumed.genres)
    if fit >= _LEAST_FIT or likelihood < _LEAST_OTHER:
        return None
    text = answer.lower().replace("’", "'")
    seen = [genre.split()[-1], *(o.label for o in scene.objects if o.sure and o.label != "person")]
    names_it = any(re.search(rf"\b{re.escape(word)}s?\b", text) for word in seen)
    objects = re.search(_OBJECTS.format(re.escape(presumed.words)), text)
    return None if names_it or objects else genre
