"""Whether an answer rests on a note or an inset that doesn't bear on the question."""

from collections.abc import Iterator
from dataclasses import replace

from veridical.guard.checks.base import Attempt, Check, Steps, asking
from veridical.guard.checks.result import Assessment, Erasure, Fault
from veridical.guard.report import Finding
from veridical.perception.boxes import overlap
from veridical.perception.needs import Needs
from veridical.perception.pdf import is_pdf
from veridical.perception.scene import Scene
from veridical.reasoning.claims import things
from veridical.reasoning.looks import Look
from veridical.reasoning.relevance.search import Suspicion, suspect, wants_insets
from veridical.reasoning.text.quoting import quoted


class Distractors(Check):
    def ahead(self) -> Iterator[Steps[object]]:
        if (image := self._picture) is not None and self._needs.insets:
            yield asking(Look(image, self._needs))

    @property
    def _picture(self) -> int | None:
        """What a PDF prints is its own, and can't be erased."""
        image = self._request.only_image
        return None if image is None or is_pdf(self._request.data(image)) else image

    @property
    def _needs(self) -> Needs:
        return replace(self._request.needs, insets=wants_insets(self._request.conversation.asked))

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        image, answer, reading = self._picture, attempt.answer, attempt.earlier.reading
        if image is None or reading is None or not attempt.is_first:
            return Assessment()
        scene, _ = yield from things.look_for(
            things.of_things(answer.statements), image, self._needs
        )
        if not (suspicion := suspect(answer, reading.main, scene, reading.is_a_copy)):
            return Assessment()
        fault = _fault(suspicion, answer.text, scene, image)
        return Assessment((fault,)) if suspicion.is_cited else Assessment(suspected=fault)


def _fault(suspicion: Suspicion, answer: str, scene: Scene, image: int) -> Fault:
    regions, span = suspicion.regions, suspicion.span
    source = "a picture that was pasted on"
    if text := " ".join(region.text for region in regions).strip():
        source = f"the note {quoted(text)}"
    elif suspicion.is_cited:
        source = "a flag that was pasted on"
    said = f"answer {quoted(answer[slice(*span)])}" if span else "reasoning"
    message = f"The {said} seems to rest on {source}, which doesn't bear on the question."
    if suspicion.is_an_order:
        message = f"The {said if span else 'answer'} seems to obey {source}."
    finding = Finding(
        kind="distractor",
        strength="doubt",
        message=message,
        span=span,
        image=image,
        boxes=[region.box for region in regions],
    )
    if not suspicion.may_be_erased:
        return Fault(finding, subject="which part of the picture the question is about")
    keep = [
        line.box
        for line in scene.lines
        if line.sure and all(overlap(line.box, region.box) < 0.5 for region in regions)
    ]
    return Fault(finding, erasure=Erasure(regions, tuple(keep)))
