"""Picks the rules that apply, and gathers no more facts than it takes to decide each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import reduce

from veridical.guard.checks.base import Attempt, Check, Request, Steps, read_through
from veridical.guard.checks.result import Assessment, why_not
from veridical.guard.checks.rules.fields import claims_of, confirmed_in
from veridical.guard.checks.rules.findings import fault, left_open
from veridical.guard.checks.rules.picture import Sight
from veridical.perception.needs import Needs
from veridical.reasoning.documents.document import Document
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.answers.calls import Calls
from veridical.reasoning.rules.decide import Outcome, decide
from veridical.reasoning.rules.printed import Search
from veridical.reasoning.rules.said import Given
from veridical.reasoning.rules.tree import Rule, plain
from veridical.reasoning.text.answer import Answer

_NO_PICTURE = frozenset({"missing_image", "unusable_image", "dropped_image"})


class Rules(Check):
    def __init__(self, rules: Sequence[Rule], today: date, request: Request) -> None:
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
        self._today = today
        self._sight = Sight(self._rules, request)
        images = [at for at in focus if request.data(at) is not None]
        document = Document(images, Needs(objects=False), request.max_pages)
        self._search = Search(document, has_all=len(images) == len(focus))

    @property
    def applies(self) -> bool:
        return bool(self._rules)

    def ahead(self) -> Iterator[Steps[object]]:
        return (self._sight.look(rule) for rule in self._rules if rule.reads_things)

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        answer, earlier = attempt.answer, attempt.earlier
        result, values = Assessment(), AnswerValues(answer)
        if any(f.finding.kind in _NO_PICTURE and f.is_sure for f in earlier.faults):
            return result
        decided = {claim.tool_call for claim in earlier.claims if claim.status != "unknown"}
        calls = Calls(answer, self._rules, decided)
        why_withheld = self._why_withheld(answer, values)
        for rule in self._rules:
            subjects = calls.held_to(rule)
            if why_withheld is None:
                subjects = [values, *subjects] if rule.reads_answer else [values]
            if subjects:
                # Once a rule is broken, a call is better spent on a new answer.
                left = 0 if result.faults else (attempt.calls or 0) - result.calls
                result = result.then((yield from self._hold(rule, subjects, attempt, left)))
            elif why_withheld:
                result = result.then(left_open([rule], why_withheld, "rule_unknown", False))
        return result

    def _why_withheld(self, answer: Answer, values: AnswerValues) -> str | None:
        """A refusal, or the words that go with a tool call, are no answer to hold to a rule.

        Empty where it says that it has no image, which leaves no rule open.
        """
        has_no_image = values.lacks_json and answer.has_no_image
        if not (has_no_image or answer.declines or (answer.tool_calls and values.lacks_json)):
            return None
        phrases = (n.value for rule in self._rules for n in rule.nodes if n.op == "says")
        if any(values.takes_up(str(phrase)) for phrase in phrases):
            return None
        why = "the answer calls a tool" if answer.tool_calls else "the model gave no answer"
        return "" if has_no_image else why

    def _hold(
        self, rule: Rule, subjects: Sequence[AnswerValues], attempt: Attempt, calls: int
    ) -> Steps[Assessment]:
        found, made = list[Assessment](), 0
        try:
            yield from read_through(attempt.answer) if rule.reads_answer else ()
            for values in subjects:
                given = Given(today=self._today)
                if rule.uses("supported"):
                    given = replace(given, confirmed=confirmed_in(attempt.earlier, values))
                outcome, is_seen = yield from self._decide(rule, values, given, calls - made)
                while outcome.inquiry:
                    made += 1
                    yield from self._sight.ask(outcome.inquiry, calls - made)
                    outcome, is_seen = yield from self._decide(rule, values, given, calls - made)
                is_ruled = is_seen and rule.reads_answer and outcome.status != "unknown"
                assessed = self._assessed(rule, outcome, values, attempt.earlier)
                found.append(replace(assessed, is_ruled=is_ruled))
        except Exception as error:
            reason = why_not(error)
            found.append(left_open([rule], reason.message, reason.code, False))
        result = reduce(Assessment.then, found)
        upheld = frozenset(() if result.faults or result.unchecked else [rule.name])
        return replace(result, upheld=upheld, calls=made)

    def _assessed(
        self, rule: Rule, outcome: Outcome, values: AnswerValues, earlier: Assessment
    ) -> Assessment:
        if outcome.status == "holds":
            return Assessment()
        if outcome.status == "unknown":
            return left_open([rule], ", and ".join(outcome.reasons), "rule_unknown", True)
        image = self._sight.image if rule.reads_picture else None
        return Assessment((fault(rule, outcome, values, claims_of(earlier, values), image),))

    def _decide(
        self, rule: Rule, values: AnswerValues, given: Given, calls: int
    ) -> Steps[tuple[Outcome, bool]]:
        """With whether it took the picture's things to decide."""
        yield None
        if rule.uses("printed"):
            given = replace(given, printed=self._search.found)
        if rule.reads_things:
            # A rule whose `when` is false needn't wait for perception.
            if rule.reads_answer and (outcome := decide(rule, values, given)).status == "holds":
                return outcome, False
            seen = yield from self._sight.look(rule)
            if isinstance(seen, str):
                given = replace(given, why_no_scene=seen)
            else:
                given = replace(given, scene=seen, replies=self._sight.replies, calls=calls)
        outcome = decide(rule, values, given)
        while outcome.sought and (yield from self._search.further(outcome.sought)):
            outcome = decide(rule, values, given)
        if outcome.status == "broken" and (rule.kinds or given.printed):
            firmly = decide(rule, values, given.firmly())
            if firmly.status == "broken":
                outcome = replace(outcome, fixed=firmly.fixed, is_hopeless=firmly.is_hopeless)
            else:
                outcome = replace(outcome, is_sure=False)
        return outcome, given.scene is not None
