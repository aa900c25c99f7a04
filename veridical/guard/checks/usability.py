"""Whether an answer reads something into an image that has nothing to give."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from veridical.guard.checks.base import Attempt, Check, Steps, asking, read_through
from veridical.guard.checks.result import Assessment, CannotCheck, blind
from veridical.guard.report import Finding
from veridical.perception.pdf import is_pdf
from veridical.perception.scene import Defect
from veridical.perception.sources.quality.statistics import defect_of
from veridical.reasoning.documents.document import Document
from veridical.reasoning.gate.presumed import Presumption, mismatch, presumption
from veridical.reasoning.gate.speaking import speaks_of_image
from veridical.reasoning.looks import Look
from veridical.reasoning.text.answer import Answer

_DEFECTS: dict[Defect, str] = {
    "corrupt": "is corrupt, or no image at all",
    "tiny": "has only a few pixels",
    "blank": "is blank",
    "noise": "is only noise",
    "stripes": "is only stripes",
}
_NOTICED = 0.3
_SEES = 0.6


class Usability(Check):
    def ahead(self) -> Iterator[Steps[object]]:
        if (image := self._request.only_image) is not None and self._presumed:
            yield asking(Look(image, replace(self._request.needs, genres=True)))
        for at in self._pdfs:
            yield Document([at], self._request.needs, self._request.max_pages).open()

    @cached_property
    def _pdfs(self) -> list[int]:
        return [at for at in self._request.images if is_pdf(self._request.data(at))]

    @cached_property
    def _presumed(self) -> Presumption | None:
        return None if self._pdfs else presumption(self._request.conversation.asked)

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        request, answer = self._request, attempt.answer
        if not attempt.is_from_picture:
            return Assessment()
        if any(request.data(at) is None for at in request.images):
            message = (
                "The image is a link, a file id or another kind of file, so it wasn't checked."
            )
            raise CannotCheck("opaque_image", message)
        yield from read_through(answer)
        for at in self._pdfs:
            if cause := (yield Look(at, request.needs)).cause:
                raise CannotCheck("opaque_image", cause)
        if (image := request.only_image) is None:
            return (yield from self._of_several(answer))
        needs = replace(request.needs, genres=bool(self._presumed))
        scene = yield Look(image, needs)
        if scene.defect:
            return blind(_defective(answer, scene.defect, image))
        if self._presumed and mismatch(self._presumed, scene, answer):
            scene = yield Look(image, replace(needs, objects=True, clarity=True))
            if genre := mismatch(self._presumed, scene, answer):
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
            if at in self._pdfs:
                defect = (yield Look(at, request.needs)).defect
            else:
                defect = defect_of(request.data(at) or b"")
            if defect:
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
        return blind(_defective(answer, defect, at))


def _defective(answer: Answer, defect: Defect, image: int) -> Finding | None:
    if defect == "opaque":
        message = "The guard can't decode the image, so its pixels weren't checked."
        raise CannotCheck("opaque_image", message)
    question, said = answer.question, [each.tagged for each in answer.sentences]
    is_asked = not question.is_empty and question.tagged.chance("flaw") >= _NOTICED
    is_asked |= question.task == "colour" and not question.tagged.with_role("thing")
    if is_asked or any(each.chance("flawed") >= _NOTICED for each in said):
        return None
    reports = any(each.chance("sees") >= _SEES for each in said)
    if not (reports or any(field.text for field in answer.written)) or not speaks_of_image(
        answer, ""
    ):
        return None
    message = f"The image {_DEFECTS[defect]}, so the answer can't have come from it."
    return _unusable(f"{message} Send the image again.", image)


def _unusable(message: str, image: int) -> Finding:
    return Finding(kind="unusable_image", strength="sure", message=message, image=image)
