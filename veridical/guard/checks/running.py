"""Runs the checks that apply to one request, on each answer that it gets."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TypeVar

from veridical._errors import ModelError
from veridical.guard.checks import usability
from veridical.guard.checks.claims import Verifier
from veridical.guard.checks.focus import in_focus
from veridical.guard.checks.grounds import has_more_than_manners
from veridical.guard.checks.pairs import PairVerifier
from veridical.guard.checks.presence import Absence
from veridical.guard.checks.result import Assessment, CannotCheck, Fault
from veridical.guard.exchange import Answer, Attachment, Conversation
from veridical.guard.looking import look_ahead, thorough, waited
from veridical.guard.report import Finding, Unchecked
from veridical.guard.senses import Senses
from veridical.perception.needs import Needs
from veridical.perception.scene import Scene
from veridical.perception.sources.quality.statistics import defect_of
from veridical.reasoning.gate.presumed import presumption
from veridical.reasoning.gate.stance import says_it_has_no_image
from veridical.reasoning.relevance.search import wants_insets
from veridical.reasoning.text.answer import read_claims
from veridical.reasoning.text.asides import without_thinking
from veridical.reasoning.text.language import is_foreign
from veridical.reasoning.text.question import Question, read_question
from veridical.reasoning.text.statements.forms import Count, Unread, atoms
from veridical.reasoning.text.stems import is_dictated
from veridical.reasoning.wishes import expected_claims, wish_for

_TOOL_CALL = Unchecked(code="tool_call", message="A tool call's arguments aren't checked.")
_T = TypeVar("_T")
_log = logging.getLogger("veridical")


class Checks:
    def __init__(self, conversation: Conversation, senses: Senses, timeout_s: float) -> None:
        """Starts perception, which runs while the upstream answers."""
        self._conversation = conversation
        self._senses = senses
        self._timeout_s = timeout_s
        self.spent_s = 0.0
        self._absence: Absence | None = None
        self._question = Question()
        self._focus: list[int] = []
        self._crash: Exception | None = None
        try:
            self._begin()
        except ModelError:
            raise
        except Exception as error:
            self._crash = error

    def _begin(self) -> None:
        conversation, senses = self._conversation, self._senses
        if all(attachment.turn for attachment in conversation.attachments):
            self._absence = Absence(conversation, senses.encode)
        self._focus = in_focus(conversation)
        if not self._focus:
            return
        self._question = read_question(conversation.question)
        self._presumed = presumption(conversation.question)
        if self._absence and (self._absence.is_possible or not _looks_again(self._question)):
            self._focus = []  # The talk has moved on from the earlier images.
        if len(self._focus) == 1 and (data := self.images[0].data) is not None:
            expected = expected_claims(self._question)
            self._wish = Needs(
                objects=bool(expected) or self._question.wants_description,
                genres=bool(self._presumed),
                insets=wants_insets(conversation.question),
            )
            look_ahead(
                senses.scenes, data, self._wish, partial(wish_for, expected, earlier=self._wish)
            )
        if pair := self._pair():
            senses.scenes.compare(*pair)

    def _pair(self) -> tuple[bytes, bytes] | None:
        match [attachment.data for attachment in self.images]:
            case [bytes(first), bytes(second)]:
                return first, second
        return None

    @property
    def images(self) -> Sequence[Attachment]:
        """Those that the question may be about."""
        return [self._conversation.attachments[at] for at in self._focus]

    @property
    def first_image(self) -> int | None:
        return self._focus[0] if self._focus else None

    @property
    def apply(self) -> bool:
        """Whether the request has an image, or may need one."""
        return bool(self._crash or self._focus or (self._absence and self._absence.is_possible))

    def before_asking(self) -> Finding | None:
        """A fault so plain that the upstream needn't be paid."""
        if self._absence is None or self._conversation.attachments:
            return None
        return self._absence.before_asking()

    def assess(self, answer: Answer, *, seek_distractor: bool = True) -> Assessment:
        """Never raises: a check that can't run is reported as such."""
        start = time.monotonic()
        self._deadline = start + self._timeout_s - self.spent_s
        try:
            result = self._assess(answer, seek_distractor)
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

    def _assess(self, whole: Answer, seek_distractor: bool) -> Assessment:
        answer = without_thinking(whole.text).strip()
        if self._crash:
            raise self._crash
        if not self.apply or not answer.strip() or says_it_has_no_image(answer):
            return Assessment()
        if is_dictated(self._conversation.question, answer):
            return Assessment()
        if self._absence and not self._focus:
            return _with(self._absence.judge(replace(whole, text=answer)))
        if any(attachment.data is None for attachment in self.images):
            raise CannotCheck(
                "opaque_image",
                "The image is a link, a file id or a document, so its pixels weren't checked.",
            )
        if len(self._focus) > 1:
            return self._assess_several(whole)

        return self._assess_one(whole, seek_distractor)

    def _assess_one(self, whole: Answer, seek_distractor: bool) -> Assessment:
        asked, image = self._conversation.question, self._focus[0]
        answer = without_thinking(whole.text).strip()

        def look(wish: Needs) -> Scene:
            return self._await(self._senses.scenes.start(self.images[0].data or b"", wish))

        scene = look(wish := self._wish)
        if scene.defect:
            finding = usability.defective(asked, answer, scene.defect, image, self._senses.encode)
            if finding or not is_foreign(answer):
                return _with(finding)
        if self._presumed and usability.mismatched(self._presumed, answer, scene, image):
            closer = look(replace(wish, objects=True, clarity=True))
            if finding := usability.mismatched(self._presumed, answer, closer, image):
                return _with(finding)
        claims = read_claims(self._question, without_thinking(whole.text))
        if is_foreign(asked) or (not claims and "{" not in answer[:200] and is_foreign(answer)):
            raise CannotCheck("unknown_language", "Claims are read in English only.")
        if not wish.objects and wish_for(claims, scene, wish).objects:
            scene = look(wish := replace(wish, objects=True))
        scene = look(wish := wish_for(claims, scene, wish))
        verifier = Verifier(asked, self._question, scene, image, self._is_briefed())
        result = verifier(whole, claims, seek_distractor)
        if scene.is_photo and wish.objects and any(f.evidence or f.subject for f in result.faults):
            verifier = replace(verifier, scene=look(thorough(claims, scene, wish)))
            result = verifier(whole, claims, seek_distractor)
        return result

    def _is_briefed(self) -> bool:
        talk = self._conversation
        return bool(talk.schema or talk.context or talk.results) or has_more_than_manners(talk)

    def _assess_several(self, whole: Answer) -> Assessment:
        """One blank page among many is no fault. Half of a pair is."""
        answer, defects = without_thinking(whole.text).strip(), []
        for index, attachment in zip(self._focus, self.images, strict=True):
            if defect := defect_of(attachment.data or b""):
                defects.append((defect, index))
            elif len(self._focus) > 2:
                defects = []
                break
        broken = [(d, at) for d, at in defects if d != "blank" or len(defects) == len(self._focus)]
        broken.sort(key=lambda each: each[0] != "opaque")  # The answer may come from that one.
        if broken and not self._conversation.attachments[broken[0][1]].turn:
            asked = self._conversation.question
            return _with(usability.defective(asked, answer, *broken[0], self._senses.encode))
        if (pair := self._pair()) and not broken:
            scenes = self._senses.scenes
            verifier = PairVerifier(
                self._conversation.question,
                (self._focus[0], self._focus[1]),
                lambda: self._await(scenes.compare(*pair)),
                lambda at, wish: self._await(scenes.start(pair[at], wish)),
            )
            if assessment := verifier(whole):
                return assessment
        if all(isinstance(claim.formula, Unread) for claim in read_claims(self._question, answer)):
            return Assessment()
        raise CannotCheck("several_images", "It isn't clear which image the claims are about.")

    def _await(self, started: Future[_T] | None) -> _T:
        return waited(self._senses.scenes, started, self._deadline - time.monotonic())


def _with(finding: Finding | None) -> Assessment:
    return Assessment([Fault(finding)] if finding else [])


def _looks_again(question: Question) -> bool:
    """Whether a later turn's question is plainly about an earlier turn's image."""
    asked = [question.counted, *(atoms(question.if_yes) if question.if_yes else [])]
    names_things = any(isinstance(atom, Count) and atom.kind.within for atom in asked)
    return question.names_image or names_things
