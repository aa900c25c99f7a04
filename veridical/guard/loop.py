"""The loop for one request: assess, re-query, assess again, decide.

It does no I/O. It yields each re-query to whoever drives it, so that the proxy, `Guard.check`
and the benchmark run the very same loop.
"""

import logging
import uuid
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from veridical.guard import policy
from veridical.guard.audit import Event
from veridical.guard.checks.result import Assessment, Fault
from veridical.guard.checks.rules import Budget, Rulings
from veridical.guard.checks.running import Checks
from veridical.guard.exchange import Answer, Conversation, Probe, Requery
from veridical.guard.remedies import corrections, evidence
from veridical.guard.remedies.keeping import keeps
from veridical.guard.remedies.requeries import remedy
from veridical.guard.report import Finding, Report, Unchecked
from veridical.guard.routes.arrival import Doubt, doubt
from veridical.guard.routes.probes import Arrival
from veridical.guard.senses import Senses
from veridical.guard.settings import Settings
from veridical.reasoning.rules.tree import Rule

Steps = Generator[Requery | Probe, Answer | None, Report]
"""Send it each call's answer, or None if the call failed. When the verdict is `corrected`,
the last re-query's answer is the one to deliver."""


_DROPPED = (
    "The request held the image, but test images show that the model doesn't get it. A gateway "
    "drops images, or the model is text-only. Run `veridical doctor` on this upstream."
)
_ROUTE_UNTESTED = Unchecked(
    code="route_untested",
    message="The image may not have reached the model, and no test of the route settled it.",
)


_T = TypeVar("_T")
_Calls = Generator[Requery | Probe, Answer | None, _T]


def new_id() -> str:
    return uuid.uuid4().hex


def advance(steps: Steps, answer: Answer | None = None) -> Requery | Probe | Report:
    try:
        return steps.send(answer)
    except StopIteration as stop:
        report: Report = stop.value
        return report


def _is_whole(answer: Answer) -> bool:
    return answer.stop == "done" and not answer.calls_tools and bool(answer.text.strip())


def _requery_failed(answer: Answer | None) -> Unchecked:
    endings = {"cut": "its reply was cut off", "refused": "it refused", "done": "it gave no answer"}
    what = endings[answer.stop] if answer else "the call failed"
    return Unchecked(code="requery_failed", message=f"The model was asked again, and {what}.")


@dataclass
class _Outcome:
    first: Assessment
    """Of the original answer."""
    correction: str | None = None
    unchecked: list[Unchecked] = field(default_factory=list)
    """Of the correction."""


class Review:
    def __init__(
        self,
        conversation: Conversation,
        senses: Senses,
        settings: Settings,
        tell: Callable[[Event], None],
        rules: Sequence[Rule] = (),
    ) -> None:
        self.id = new_id()
        self._conversation = conversation
        self._settings = settings
        self._tell = tell
        self._checks = Checks(conversation, senses, settings.timeout_s)
        self._rulings = Rulings(
            rules, conversation, senses.scenes, settings.timeout_s, bool(self._checks.images)
        )
        self._extra_calls = self._route_calls = 0
        self._may_ask = False

    @property
    def has_checks(self) -> bool:
        return self._checks.apply or self._rulings.apply

    @property
    def holds_stream(self) -> bool:
        return self._settings.mode == "enforce" and self.has_checks

    def before_asking(self) -> Report | None:
        """A rejection that needs no answer, if there is one."""
        finding = self._checks.before_asking()
        if finding is None or self._settings.mode == "shadow":
            return None
        return self._report(None, _Outcome(Assessment([Fault(finding)])))

    def doubt(self, answers: Sequence[Answer], prompt_tokens: int | None) -> Doubt | None:
        """Why the image may not have reached the model."""
        if self._settings.mode == "shadow":
            return None
        return doubt(self._conversation, self._checks.images, answers, prompt_tokens)

    def steps(
        self,
        answers: Sequence[Answer],
        arrival: Arrival = "arrives",
        *,
        route_calls: int = 0,
        is_live: bool = False,
    ) -> Steps:
        """`answers` has one for each choice. `is_live` says that the driver can send a `Probe`."""
        self._route_calls = route_calls
        self._may_ask = is_live and self._settings.mode == "enforce"
        if arrival == "lost":
            finding = Finding(
                kind="dropped_image",
                strength="sure",
                message=_DROPPED,
                image=self._checks.first_image,
            )
            return self._report(answers[0].text, _Outcome(Assessment([Fault(finding)])))
        assessments = []
        for answer in answers:
            assessments.append((yield from self._assess(answer)))
        first, *others = assessments
        outcome = _Outcome(first)
        if self._conversation.can_requery and not others and self._settings.mode == "enforce":
            yield from self._requery(answers[0], outcome)
        if arrival != "arrives":
            outcome.first.unchecked.append(_ROUTE_UNTESTED)
            outcome.unchecked.append(_ROUTE_UNTESTED)
        return self._report(answers[0].text, outcome, others)

    def _assess(self, answer: Answer, *, seek_distractor: bool = True) -> _Calls[Assessment]:
        assessment = self._checks.assess(answer, seek_distractor=seek_distractor)
        calls = self._settings.max_extra_calls - self._extra_calls if self._may_ask else 0
        budget = Budget(calls, self._checks.spent_s)
        yield from self._rulings.add_to(assessment, answer, budget)
        self._extra_calls += calls - budget.calls
        return assessment

    def _ask_for_evidence(self, answer: Answer, outcome: _Outcome) -> _Calls[Answer]:
        """Only once the image is known to be there: asked blind, models make evidence up."""
        self._extra_calls += 1
        reply = yield evidence.request(answer)
        if account := evidence.read(reply.text) if reply else None:
            cited, steps = account
            answer = replace(answer, cited=cited, reasoning=f"{answer.reasoning}\n{steps}")
            outcome.first = yield from self._assess(answer)
        return answer

    def _requery(self, original: Answer, outcome: _Outcome) -> _Calls[None]:
        budget, first = self._settings.max_extra_calls, outcome.first
        if first.is_hopeless:
            return
        asks = self._settings.evidence == "ask" and self._extra_calls < budget
        if asks and first.evidence and not first.faults:
            original = yield from self._ask_for_evidence(original, outcome)
        latest, requery = outcome.first, Requery()
        while (latest.faults or latest.hunch) and self._extra_calls < budget:
            try:
                following = remedy(latest, self._conversation, requery)
            except Exception as error:
                logging.getLogger("veridical").error("A remedy crashed: %r", error)
                return
            if following is None or following == requery:
                return
            requery = following
            self._extra_calls += 1
            answer = yield requery
            if answer is None or not _is_whole(answer):
                outcome.first.unchecked.append(_requery_failed(answer))
                return

            note = latest.distractor
            latest = yield from self._assess(answer, seek_distractor=False)
            if note and corrections.is_the_same(latest, outcome.first):  # It never rested on it.
                latest = outcome.first = yield from self._assess(original, seek_distractor=False)
                continue
            if not self._settle(outcome, original, answer, latest, note):
                return

    def _settle(
        self, outcome: _Outcome, old: Answer, new: Answer, latest: Assessment, note: Fault | None
    ) -> bool:
        """Takes the new answer if it is a correction. True if a further call may bring one."""
        first = outcome.first
        if not corrections.can_replace(latest, first) or not keeps(
            latest, new.text, first, old.text
        ):
            return False
        others = [fault for fault in first.faults if fault is not note]
        swayed = replace(first, faults=[note.confirmed(), *others]) if note else first
        is_better = corrections.is_better(latest, swayed) and (
            policy.verdict([latest], self._settings) != "rejected"
        )
        if not (is_better or first.faults):
            return False  # A mere hunch must not cost the caller an answer.
        outcome.first = swayed
        if is_better:
            outcome.correction, outcome.unchecked = new.text, latest.unchecked
        return not is_better

    def _report(
        self, original: str | None, outcome: _Outcome, others: Sequence[Assessment] = ()
    ) -> Report:
        assessments = [outcome.first, *others]
        findings = [
            finding.model_copy(update={"choice": choice})
            for choice, assessment in enumerate(assessments)
            for finding in policy.findings(assessment, self._settings)
        ]
        unchecked = list(dict.fromkeys(item for one in assessments for item in one.unchecked))
        verdict, answer = policy.verdict(assessments, self._settings), original
        if outcome.correction is not None:
            verdict, answer, unchecked = "corrected", outcome.correction, outcome.unchecked
        elif verdict == "rejected":
            answer = policy.refusal(assessments, self._settings)
        report = Report(
            id=self.id,
            verdict=verdict,
            answer=answer,
            original_answer=original,
            findings=findings,
            claims=outcome.first.claims,
            unchecked=unchecked,
            extra_calls=self._extra_calls,
            route_calls=self._route_calls,
            timings_ms={"checks": round((self._checks.spent_s + self._rulings.spent_s) * 1000, 1)},
        )
        conversation, mode = self._conversation, self._settings.mode
        enforcing: str = verdict
        if mode == "shadow":
            enforcing = policy.if_enforced(assessments, self._settings, conversation.can_requery)
        self._tell(
            Event(report, conversation.question, len(conversation.attachments), mode, enforcing)
        )
        return report
