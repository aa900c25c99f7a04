"""Whether an answer reads something into an image that has nothing to give."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from veridical.guard.checks.base import Attempt, Check, Steps, asking
from veridical.guard.checks.result import Assessment, CannotCheck, blind
from veridical.guard.report import Finding
from veridical.perception.scene import Defect
from veridical.perception.sources.quality.statistics import defect_of
from veridical.reasoning.claims.case import Look
from veridical.reasoning.gate.heads import Encode
from veridical.reasoning.gate.need import ABOUT_THE_IMAGE, image_need
from veridical.reasoning.gate.presumed import Presumption, mismatch, presumption
from veridical.reasoning.gate.stance import read_stance
from veridical.reasoning.text import stems
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.language import is_foreign

_DEFECTS: dict[Defect, str] = {
    "corrupt": "is corrupt, or no image at all",
    "tiny": "has only a few pixels",
    "blank": "is blank",
    "noise": "is only noise",
    "stripes": "is only stripes",
}
_COLOURS = "white|black|gr[ae]y|red|green|blue|yellow|orange|purple|pink|brown|dark|light"
_IT = r"(?:image|picture|photo|page|screen|screenshot|scan|frame|canvas|sheet|file|swatch|square)"
_ABOUT_THE_DEFECT = re.compile(
    r"\b(?:blank|noise|noisy|static|corrupt\w*|stripe[sd]?|pattern|barcode|hex|rgb|resolution|pixels?)\b"
    rf"|\b{_IT} (?:\w+ )?(?:empty|broken|damaged|valid|usable|readable|{_COLOURS})\b"
    rf"|\b(?:colou?r|shade)s? (?:is|are|of|fills) (?:(?:this|it|that|these)\W*$|(?:the|this) "
    rf"(?:\w+ )?(?:{_IT}|background))|\b(?:this|which|what|the) (?:colou?r|shade)\W*$"
    r"|\bis there (?:anything|any (?:text|content|writing))\b",
    re.MULTILINE,
)
_NOTICED = re.compile(
    r"\b(?:blank|noise|noisy|static|corrupt\w*|unreadable|featureless|pixelated|too small"
    r"|(?:single|one|few|random|colou?red|colou?rful) pixels?|stripes|striped"
    r"|(?:vertical|horizontal|parallel) (?:lines|bars|bands)"
    rf"|(?:solid|plain|uniform|completely|entirely|totally|pure|all|just|only) "
    rf"(?:an? )?(?:{_COLOURS}|empty|colou?r)"
    rf"|{_IT} (?:is|appears|seems|looks)(?: to be)? (?:empty|{_COLOURS})\W*$"
    rf"|(?:an? )(?:empty|{_COLOURS}) (?:{_IT}|rectangle)|nothing (?:visible|to see|is|in|on))\b"
)
_SEES = 0.4


class Usability(Check):
    def ahead(self) -> Iterator[Steps[object]]:
        if (image := self._request.only_image) is not None and self._presumed:
            yield asking(Look(image, replace(self._request.needs, genres=True)))

    @cached_property
    def _presumed(self) -> Presumption | None:
        return presumption(self._request.conversation.question)

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        request, answer = self._request, attempt.answer
        if not attempt.is_from_picture:
            return Assessment()
        if any(request.data(at) is None for at in request.images):
            message = "The image is a link, a file id or a document, so its pixels weren't checked."
            raise CannotCheck("opaque_image", message)
        if (image := request.only_image) is None:
            return (yield from self._of_several(answer))
        needs = replace(request.needs, genres=bool(self._presumed))
        scene = yield Look(image, needs)
        if scene.defect:
            finding = _defective(answer, scene.defect, image, request.encode)
            if finding or not is_foreign(answer.final.strip()):
                return blind(finding)
        if self._presumed and mismatch(self._presumed, scene, answer.final):
            scene = yield Look(image, replace(needs, objects=True, clarity=True))
            if genre := mismatch(self._presumed, scene, answer.final):
                message = (
                    f'The question speaks of "{self._presumed.words}", but the image looks like '
                    f"{genre}. Check that the right image was attached."
                )
                return blind(_unusable(message, image))
        return Assessment()

    def _of_several(self, answer: Answer) -> Steps[Assessment]:
        """One blank page among many is no fault. Half of a pair is."""
        request, defects = self._request, []
        for at in request.images:
            yield None
            if defect := defect_of(request.data(at) or b""):
                defects.append((defect, at))
            elif len(request.images) > 2:
                return Assessment()
        is_all = len(defects) == len(request.images)
        broken = [(defect, at) for defect, at in defects if is_all or defect != "blank"]
        if not broken:
            return Assessment()
        defect, at = min(broken, key=lambda each: each[0] != "opaque")  # It may be the one meant.
        if request.conversation.attachments[at].turn:
            raise CannotCheck("several_images", "It isn't clear which image the claims are about.")
        return blind(_defective(answer, defect, at, request.encode))


def _defective(whole: Answer, defect: Defect, image: int, encode: Encode) -> Finding | None:
    question, answer = whole.question.text, whole.final.strip()
    if defect == "opaque":
        message = "The guard can't decode the image, so its pixels weren't checked."
        raise CannotCheck("opaque_image", message)
    if _ABOUT_THE_DEFECT.search(question.lower()) or _NOTICED.search(answer.lower()):
        return None
    if is_foreign(answer) or not (stance := read_stance(answer, encode)).claims_to_see(_SEES):
        return None
    need = image_need(question, encode)
    has_subject = len(stems.content(question)) > 1
    if has_subject and not (stance.refers or need.points or need.probability >= ABOUT_THE_IMAGE):
        return None
    message = f"The image {_DEFECTS[defect]}, so the answer can't have come from it."
    return _unusable(f"{message} Send the image again.", image)


def _unusable(message: str, image: int) -> Finding:
    return Finding(kind="unusable_image", strength="sure", message=message, image=image)
