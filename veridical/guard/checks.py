"""Runs the checks that apply to one request, on each answer that it gets."""

import logging
import time
from concurrent.futures import Future

from veridical.guard import presence
from veridical.guard.assessment import Assessment, CannotCheck, Fault
from veridical.guard.exchange import Answer, Conversation
from veridical.guard.focus import in_focus
from veridical.guard.report import Finding, Unchecked
from veridical.guard.verify import verify
from veridical.perception.scene import Scene
from veridical.perception.scenes import Scenes
from veridical.reasoning.answer import read_claims
from veridical.reasoning.claims import Count, Unread, atoms
from veridical.reasoning.language import is_foreign
from veridical.reasoning.need import Need, image_need
from veridical.reasoning.question import Question, read_question
from veridical.reasoning.stance import admits_blindness

FAILURE_CODES = frozenset({"check_failed", "timeout", "busy"})

_TOOL_CALL = Unchecked(code="tool_call", message="A tool call's arguments aren't checked.")
_log = logging.getLogger("veridical")


class Checks:
    def __init__(self, conversation: Conversation, scenes: Scenes, timeout_s: float) -> None:
        """Starts perception, which runs while the upstream answers."""
        self._conversation = conversation
        self._focus = in_focus(conversation)
        self._need = Need.NO if conversation.attachments else self._read_need()
        self._timeout_s = timeout_s
        self.spent_s = 0.0
        self._scene: Future[Scene] | None = None
        if len(self._focus) == 1:
            data = conversation.attachments[self._focus[0]].data
            self._scene = None if data is None else scenes.start(data)

    @property
    def apply(self) -> bool:
        """Whether the request has an image, or may need one."""
        return bool(self._focus) or self._need > Need.NO

    def before_asking(self) -> Finding | None:
        """A fault so plain that the upstream needn't be paid."""
        return presence.missing_image() if self._need == Need.PLAIN else None

    def assess(self, answer: Answer, *, seek_distractor: bool = True) -> Assessment:
        """Never raises: a check that can't run is reported as such."""
        start = time.monotonic()
        try:
            result = self._assess(answer.text, seek_distractor)
        except CannotCheck as reason:
            result = Assessment(unchecked=[reason.unchecked])
        except Exception as error:
            _log.error("A check crashed: %r", error)
            message = f"A check crashed with {type(error).__name__}."
            result = Assessment(unchecked=[Unchecked(code="check_failed", message=message)])
        if answer.calls_tools and self.apply:
            result.unchecked.append(_TOOL_CALL)
        self.spent_s += time.monotonic() - start
        return result

    def _read_need(self) -> Need:
        conversation = self._conversation
        return Need.PLAIN if conversation.image_required else image_need(conversation.question)

    def _assess(self, answer: str, seek_distractor: bool) -> Assessment:
        conversation = self._conversation
        if not self.apply or not answer.strip() or admits_blindness(answer):
            return Assessment()
        if not self._focus:
            return Assessment([Fault(presence.missing_image())])

        attachments = [conversation.attachments[at] for at in self._focus]
        question = read_question(conversation.question)
        if all(attachment.turn for attachment in attachments) and not _looks_again(question):
            return Assessment()  # The talk has moved on from the image.
        if any(attachment.data is None for attachment in attachments):
            raise CannotCheck(
                "opaque_image",
                "The image is a link, a file id or a document, so its pixels weren't checked.",
            )
        claims = read_claims(question, answer)
        if len(attachments) > 1:
            if all(isinstance(claim.formula, Unread) for claim in claims):
                return Assessment()
            raise CannotCheck("several_images", "It isn't clear which image the claims are about.")

        scene, image = self._await_scene(), self._focus[0]
        if scene.defect:
            finding = presence.unusable_image(conversation.question, scene.defect, image)
            return Assessment([Fault(finding)] if finding else [])
        if is_foreign(conversation.question) or (not claims and is_foreign(answer)):
            raise CannotCheck("unknown_language", "Claims are read in English only.")
        return verify(question, answer, claims, scene, image, seek_distractor=seek_distractor)

    def _await_scene(self) -> Scene:
        if self._scene is None:
            raise CannotCheck("busy", "Too many images were waiting for perception.")
        try:
            return self._scene.result(max(0, self._timeout_s - self.spent_s))
        except TimeoutError:
            raise CannotCheck(
                "timeout", f"The checks took more than {self._timeout_s:g} s (timeout_s)."
            ) from None


def _looks_again(question: Question) -> bool:
    """Whether a later turn's question is plainly about an earlier turn's image."""
    asked = [question.counted, *(atoms(question.if_yes) if question.if_yes else [])]
    names_things = any(isinstance(atom, Count) and atom.kind.within for atom in asked)
    return question.names_image or names_things
