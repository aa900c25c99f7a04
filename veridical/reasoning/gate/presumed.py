"""The sort of picture that a question takes for granted, and the sorts that it plainly isn't."""

from dataclasses import dataclass

from veridical.perception.scene import Scene
from veridical.reasoning.languages.nouns import kind_of
from veridical.reasoning.languages.words import ENGLISH, FILES, listed, words_in
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.question import Question

_LEAST_FIT = 0.004
_LEAST_OTHER = 0.5
_NOTICED = 0.3


@dataclass(frozen=True)
class Presumption:
    words: str
    genres: tuple[str, ...]
    """Those that could be such a picture."""


def presumption(question: Question) -> Presumption | None:
    """By its word for the picture, with what stands just before: "this MRI scan"."""
    tagged, sorts = question.tagged, FILES.get(question.language, ENGLISH)["sorts"]
    for mark in tagged.with_role("pic") if question.task != "none" else ():
        before = words_in(tagged.text[: mark.span[0]])[-1:]
        said = " ".join(["", *before, *words_in(mark.text), ""]).replace("s ", " ")
        for sort, names in sorts.items():
            for name in listed(names):
                if " ".join(["", *words_in(name), ""]).replace("s ", " ") in said:
                    return Presumption(name, tuple(ENGLISH["genres"][sort]))
    return None


def mismatch(presumed: Presumption, scene: Scene, answer: Answer) -> str | None:
    """What the picture is instead, unless it may fit, or the answer has noticed."""
    if not scene.genres or (scene.is_photo and scene.quality.loss == 1):
        return None  # Ruined by blur or rain, anything looks like a texture.
    genre, likelihood = scene.genres[0]
    fit = sum(share for name, share in scene.genres if name in presumed.genres)
    if fit >= _LEAST_FIT or likelihood < _LEAST_OTHER or answer.declines:
        return None
    seen = {each.label for each in scene.objects if each.sure and each.label != "person"}
    said = words_in(answer.final)
    marked = [mark.text for each in answer.sentences for mark in each.marks("there", "all")]
    kinds = (kind_of(word, answer.language) for word in {*said, *marked})
    names_it = genre.split()[-1] in said or any(kind and kind.labels & seen for kind in kinds)
    objects = any(each.tagged.chance("flawed") >= _NOTICED for each in answer.sentences)
    return None if names_it or objects else genre
