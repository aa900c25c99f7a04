"""Holds each answer of one request to the user's rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import ImageOps

from veridical.guard.checks.base import Attempt, Check, Request, Steps, read_through
from veridical.guard.checks.result import Assessment, Fault, why_not
from veridical.guard.exchange import Probe
from veridical.guard.report import Finding, Unchecked
from veridical.perception.boxes import grown
from veridical.perception.images.decode import decode, encode
from veridical.perception.needs import MAX_SECOND_LOOKS, Needs
from veridical.perception.scene import Scene
from veridical.reasoning.looks import Look
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.decide import Outcome, decide
from veridical.reasoning.rules.tree import Rule, plain
from veridical.reasoning.rules.world import Given, Inquiry
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.quoting import quoted

_CROP_PX = 448
_LEAST_MARGIN_PX = 16
_NO_PICTURE = frozenset({"missing_image", "unusable_image", "dropped_image"})


class Rules(Check):
    def __init__(self, rules: Sequence[Rule], request: Request) -> None:
        super().__init__(request)
        talk, focus = request.conversation, request.in_focus
        is_picky = any(rule.questions for rule in rules)
        asked = [plain(text) if is_picky else "" for text in (talk.question, talk.instructions)]
        self._rules = [
            rule
            for rule in rules
            if any(map(rule.applies_to, asked))
            and (
                not rule.reads_picture
                or (focus and (request.images or rule.questions or rule.reads_answer))
            )
        ]
        self._image = focus[0] if len(focus) == 1 and request.data(focus[0]) is not None else None
        self._replies: dict[Inquiry, bool | None] = {}
        self._is_greedy = True

    @property
    def applies(self) -> bool:
        return bool(self._rules)

    def ahead(self) -> Iterator[Steps[object]]:
        if (image := self._image) is not None:
            yield from (self._look(rule, image) for rule in self._rules if rule.reads_picture)

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        result, values = Assessment(), AnswerValues(attempt.answer)
        if any(f.finding.kind in _NO_PICTURE and f.is_sure for f in attempt.earlier.faults):
            return result
        if withheld := self._withheld(attempt.answer, values):
            return withheld
        for rule in self._rules:
            # Once a rule is broken, a call is better spent on a new answer.
            calls = 0 if result.faults else (attempt.calls or 0) - result.calls
            try:
                yield from read_through(attempt.answer) if rule.reads_answer else ()
                outcome, is_seen = yield from self._decide(rule, values, calls)
                while outcome.inquiry:
                    calls, result = calls - 1, replace(result, calls=result.calls + 1)
                    yield from self._ask(outcome.inquiry, calls)
                    outcome, is_seen = yield from self._decide(rule, values, calls)
                is_ruled = is_seen and rule.reads_answer and outcome.status != "unknown"
                result = result.then(replace(self._assessed(rule, outcome), is_ruled=is_ruled))
            except Exception as error:
                reason = why_not(error)
                result = result.then(_left_open([rule], reason.message, reason.code, False))
        return result

    def _withheld(self, answer: Answer, values: AnswerValues) -> Assessment | None:
        """A refusal, or the words that go with a tool call, are no answer to hold to a rule."""
        has_no_image = values.lacks_json and answer.has_no_image
        if not (has_no_image or answer.declines or (answer.tool_calls and values.lacks_json)):
            return None
        phrases = (n.value for rule in self._rules for n in rule.nodes if n.op == "says")
        if any(values.takes_up(str(phrase)) for phrase in phrases):
            return None
        why = "the answer calls a tool" if answer.tool_calls else "the model gave no answer"
        return _left_open(() if has_no_image else self._rules, why, "rule_unknown", False)

    def _decide(self, rule: Rule, values: AnswerValues, calls: int) -> Steps[tuple[Outcome, bool]]:
        """With whether it took the picture to decide."""
        yield None
        why = "the image is a link, a file id or a document"
        if len(self._request.in_focus) > 1:
            why = "it isn't clear which image it is about"
        blind = Given(why_no_scene=why)
        if self._image is None or not rule.reads_picture:
            return decide(rule, values, blind), False
        # A rule whose `when` is false needn't wait for perception.
        if rule.reads_answer and (outcome := decide(rule, values, blind)).status == "holds":
            return outcome, False
        scene = yield from self._look(rule, self._image)
        if scene.defect:
            why = "can't be decoded" if scene.defect == "opaque" else "shows nothing"
            return decide(rule, values, Given(why_no_scene=f"the image {why}")), False
        outcome = decide(rule, values, Given(scene, "", self._replies, calls))
        if outcome.status != "broken" or not rule.kinds:
            return outcome, True
        firmly = decide(rule, values, Given(scene.firmly(), "", self._replies))
        if firmly.status != "broken":
            return replace(outcome, is_sure=False), True
        return replace(outcome, fixed=firmly.fixed, is_hopeless=firmly.is_hopeless), True

    def _look(self, rule: Rule, image: int) -> Steps[Scene]:
        needs = Needs(
            objects=any(each.kinds for each in self._rules),
            symbols=any(each.uses("shapes", "numbers") for each in self._rules),
        )
        scene: Scene = yield Look(image, needs)
        labels = sorted({label for kind in rule.kinds for label in kind.labels})
        doubts = [each for each in labels if each in scene.doubtful]
        closer = replace(
            needs,
            doubts=frozenset(doubts[:MAX_SECOND_LOOKS]),
            colours=frozenset(labels if rule.uses("coloured") else ()),
            clarity=bool(labels and scene.ceilings),
            nouns=frozenset(labels if scene.takes_nouns else ()),
        )
        closest: Scene = yield Look(image, closer)
        return closest

    def _ask(self, inquiry: Inquiry, calls_left: int) -> Steps[None]:
        picture = decode(self._request.data(self._request.in_focus[0]) or b"")
        pixels = picture.pixels
        if inquiry.box:
            box = picture.to_reduced(inquiry.box)
            margin = max(_LEAST_MARGIN_PX, max(box[2] - box[0], box[3] - box[1]) // 8)
            pixels = pixels.crop(grown(box, margin, pixels.size))
        if inquiry.box or min(pixels.size) < 2 * _LEAST_MARGIN_PX:
            pixels = ImageOps.pad(pixels, (_CROP_PX, _CROP_PX), color="white")
        prompt, image = f"{inquiry.question} Answer yes or no.", encode(pixels, lossless=False)
        said = yield Probe(prompt, (image,), is_greedy=self._is_greedy)
        if self._is_greedy and not (said and said.text.strip()):
            self._is_greedy = False  # Some models refuse a temperature, or think past the limit.
            if calls_left:
                return
        asked = Question(prompt, reader=self._request.conversation.reader)
        self._replies[inquiry] = AnswerValues(replace(said, question=asked)).truth if said else None

    def _assessed(self, rule: Rule, outcome: Outcome) -> Assessment:
        if outcome.status == "holds":
            return Assessment(upheld=frozenset({rule.name}))
        if outcome.status == "unknown":
            return _left_open([rule], ", and ".join(outcome.reasons), "rule_unknown", True)
        facts = "; ".join(outcome.reasons)
        if outcome.fixed:
            part, value = outcome.fixed
            part = "the answer" if part == "answer" else part
            facts = ", so ".join(filter(None, [facts, f"{part} must be {value}"]))
        subject = "image" if outcome.is_hopeless and rule.reads_picture else "answer"
        because = f": {facts}" if facts else ""
        finding = Finding(
            kind="rule_violation",
            strength="sure" if outcome.is_sure else "doubt",
            message=f"The {subject} breaks the rule {quoted(rule.name)}{because}.",
            image=self._image if rule.reads_picture else None,
            boxes=list(outcome.boxes),
        )
        evidence = f"the rule {quoted(rule.name)} was broken{because}"
        things = " and ".join(sorted(f"each {kind.name}" for kind in rule.kinds))
        fault = Fault(finding, rule=rule.name)
        told = (
            replace(fault, evidence=evidence) if fault.is_sure else replace(fault, subject=things)
        )
        return Assessment((fault if outcome.is_hopeless else told,))


def _left_open(rules: Sequence[Rule], why: str, code: str, is_undecided: bool) -> Assessment:
    why = why[0].lower() + why[1:].removesuffix(".")
    messages = (f"The rule {quoted(rule.name)} is undecided: {why}." for rule in rules)
    unchecked = tuple(Unchecked(code=code, message=message) for message in messages)
    return Assessment(unchecked=unchecked, undecided=unchecked if is_undecided else ())
