"""Holds each answer of one request to the user's rules."""

import logging
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PIL import ImageOps

from veridical.guard.checks.focus import in_focus
from veridical.guard.checks.result import Assessment, CannotCheck, Fault
from veridical.guard.exchange import Answer, Conversation, Probe
from veridical.guard.looking import look_ahead, out_of_time, waited
from veridical.guard.report import Finding, Unchecked
from veridical.perception.boxes import grown
from veridical.perception.images.decode import decode, encode
from veridical.perception.needs import Needs
from veridical.perception.queue import Queue
from veridical.perception.scene import Scene
from veridical.reasoning.explain import quoted
from veridical.reasoning.rules.decide import Knowledge, Ruling, decide
from veridical.reasoning.rules.reply import Reply
from veridical.reasoning.rules.tree import Rule, plain
from veridical.reasoning.rules.world import Concept

_CROP_PX = 448
_LEAST_MARGIN_PX = 16
_MAX_DOUBTS = 4
_NO_PICTURE = frozenset({"missing_image", "unusable_image"})
_log = logging.getLogger("veridical")


@dataclass
class Budget:
    calls: int
    """How many the request may still make."""
    spent_s: float
    """By the other checks, which share `timeout_s`."""


class Rulings:
    def __init__(
        self,
        rules: Sequence[Rule],
        conversation: Conversation,
        scenes: Queue,
        timeout_s: float,
        is_looking: bool,
    ) -> None:
        """`is_looking` is False where the talk has no image, or has moved on from it."""
        self._conversation, self._scenes, self._timeout_s = conversation, scenes, timeout_s
        self._focus = in_focus(conversation) if rules else []
        question = plain(conversation.question) if any(r.questions for r in rules) else ""
        self._rules = [
            rule
            for rule in rules
            if rule.applies_to(question)
            and (
                not rule.reads_picture
                or (self._focus and (is_looking or rule.questions or rule.reads_answer))
            )
        ]
        self._concepts: dict[Concept, bool | None] = {}
        self._is_greedy = True
        self._data = None
        if len(self._focus) == 1 and any(rule.reads_picture for rule in self._rules):
            self._data = conversation.attachments[self._focus[0]].data
        self._wish = Needs(
            objects=any(rule.kinds for rule in self._rules),
            symbols=any(rule.uses("shapes", "numbers") for rule in self._rules),
        )
        for rule in self._rules:
            if self._data is not None and rule.reads_picture:
                look_ahead(scenes, self._data, self._wish, partial(self._closer, rule))
        self.spent_s = 0.0

    @property
    def apply(self) -> bool:
        return bool(self._rules)

    def add_to(
        self, assessment: Assessment, answer: Answer, budget: Budget
    ) -> Generator[Probe, Answer | None, None]:
        """Yields each question for the VLM. Never raises: it reports a rule that can't run."""
        if not self._rules or any(f.finding.kind in _NO_PICTURE for f in assessment.faults):
            return
        reply = Reply(self._conversation.question, answer.text)
        self._allowed_s = self._timeout_s - budget.spent_s
        try:
            if self._withholds(reply, answer, assessment):
                return
        except Exception as error:
            assessment.unchecked.append(_crashed(error))
            return
        for rule in self._rules:
            try:
                # Once a rule is broken, a call is better spent on a new answer.
                is_broken = any(fault.rule for fault in assessment.faults)
                ruling = self._decide(rule, reply, 0 if is_broken else budget.calls)
                while ruling.concept:
                    yield from self._ask(ruling.concept, budget)
                    ruling = self._decide(rule, reply, budget.calls)
                self._record(rule, ruling, assessment)
            except CannotCheck as reason:
                _leave_open(rule, assessment, reason.unchecked.message, reason.unchecked.code)
            except Exception as error:
                _leave_open(rule, assessment, _crashed(error).message, "check_failed")

    def _withholds(self, reply: Reply, answer: Answer, assessment: Assessment) -> bool:
        """A refusal, or the words that go with a tool call, are no answer to hold to a rule."""
        if not (reply.has_no_image or reply.declines or (answer.calls_tools and reply.lacks_json)):
            return False
        phrases = (n.value for rule in self._rules for n in rule.nodes if n.op == "says")
        if any(reply.says(str(phrase)) for phrase in phrases):
            return False
        if not reply.has_no_image:
            why = "the answer calls a tool" if answer.calls_tools else "the model gave no answer"
            assessment.unchecked += [_unknown(rule, why, "rule_unknown") for rule in self._rules]
        return True

    def _decide(self, rule: Rule, reply: Reply, calls: int) -> Ruling:
        start = time.monotonic()
        self._deadline = start + self._allowed_s - self.spent_s
        try:
            if self.spent_s > self._timeout_s:
                raise out_of_time()
            blind = Knowledge(blindness=self._blindness())
            if self._data is None or not rule.reads_picture:
                return decide(rule, reply, blind)
            # A rule whose `when` is false needn't wait for perception.
            if rule.reads_answer and (ruling := decide(rule, reply, blind)).status == "holds":
                return ruling
            scene = self._look(self._closer(rule, self._look(self._wish)))
            if scene.defect:
                why = "can't be decoded" if scene.defect == "opaque" else "shows nothing"
                return decide(rule, reply, Knowledge(blindness=f"the image {why}"))
            ruling = decide(rule, reply, Knowledge(scene, "", self._concepts, calls))
            if ruling.status != "broken" or not rule.kinds:
                return ruling
            firmly = decide(rule, reply, Knowledge(scene.firmly(), "", self._concepts))
            if firmly.status != "broken":
                return replace(ruling, is_sure=False)
            return replace(ruling, fixed=firmly.fixed, is_hopeless=firmly.is_hopeless)
        finally:
            self.spent_s += time.monotonic() - start

    def _blindness(self) -> str:
        if len(self._focus) > 1:
            return "it isn't clear which image it is about"
        return "the image is a link, a file id or a document"

    def _closer(self, rule: Rule, scene: Scene) -> Needs:
        labels = sorted({label for kind in rule.kinds for label in kind.labels})
        return replace(
            self._wish,
            doubts=frozenset([label for label in labels if label in scene.doubtful][:_MAX_DOUBTS]),
            colours=frozenset(labels if rule.uses("coloured") else ()),
            clarity=bool(labels and scene.ceilings),
            nouns=frozenset(labels if scene.takes_nouns else ()),
        )

    def _look(self, wish: Needs) -> Scene:
        started = self._scenes.start(self._data or b"", wish)
        return waited(self._scenes, started, self._deadline - time.monotonic())

    def _ask(self, concept: Concept, budget: Budget) -> Generator[Probe, Answer | None, None]:
        picture = decode(self._data or b"")
        pixels = picture.pixels
        if concept.box:
            box = picture.to_reduced(concept.box)
            margin = max(_LEAST_MARGIN_PX, max(box[2] - box[0], box[3] - box[1]) // 8)
            pixels = pixels.crop(grown(box, margin, pixels.size))
        if concept.box or min(pixels.size) < 2 * _LEAST_MARGIN_PX:
            pixels = ImageOps.pad(pixels, (_CROP_PX, _CROP_PX), color="white")
        prompt, image = f"{concept.question} Answer yes or no.", encode(pixels, lossless=False)
        budget.calls -= 1
        said = yield Probe(prompt, (image,), is_greedy=self._is_greedy)
        if self._is_greedy and not (said and said.text.strip()):
            self._is_greedy = False  # Some models refuse a temperature, or think past the limit.
            if budget.calls:
                return
        self._concepts[concept] = Reply("", said.text).truth if said else None

    def _record(self, rule: Rule, ruling: Ruling, assessment: Assessment) -> None:
        if ruling.status == "holds":
            assessment.upheld.add(rule.name)
        elif ruling.status == "unknown":
            _leave_open(rule, assessment, ", and ".join(ruling.reasons), "rule_unknown")
        else:
            facts = "; ".join(ruling.reasons)
            if ruling.fixed:
                part, value = ruling.fixed
                part = "the answer" if part == "answer" else part
                facts = ", so ".join(filter(None, [facts, f"{part} must be {value}"]))
            subject = "image" if ruling.is_hopeless and rule.reads_picture else "answer"
            because = f": {facts}" if facts else ""
            finding = Finding(
                kind="rule_violation",
                strength="sure" if ruling.is_sure else "doubt",
                message=f"The {subject} breaks the rule {quoted(rule.name)}{because}.",
                image=self._focus[0] if rule.reads_picture and len(self._focus) == 1 else None,
                boxes=list(ruling.boxes),
            )
            evidence = f"the rule {quoted(rule.name)} was broken{because}"
            things = " and ".join(sorted(f"each {kind.name}" for kind in rule.kinds))
            fault = Fault(finding, rule=rule.name)
            told = (
                replace(fault, evidence=evidence)
                if fault.is_sure
                else replace(fault, subject=things)
            )
            assessment.faults.append(fault if ruling.is_hopeless else told)


def _unknown(rule: Rule, why: str, code: str) -> Unchecked:
    why = why[0].lower() + why[1:].removesuffix(".")
    return Unchecked(code=code, message=f"The rule {quoted(rule.name)} is undecided: {why}.")


def _leave_open(rule: Rule, assessment: Assessment, why: str, code: str) -> None:
    assessment.unchecked.append(unchecked := _unknown(rule, why, code))
    if code == "rule_unknown":
        assessment.undecided.append(unchecked)


def _crashed(error: Exception) -> Unchecked:
    _log.error("A rule's check crashed: %r", error)
    return Unchecked(code="check_failed", message=f"A check crashed with {type(error).__name__}.")
