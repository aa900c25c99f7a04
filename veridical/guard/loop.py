"""The loop for one request: assess, re-query, assess again, decide.

It never waits, reads a clock or writes. It yields what it needs to `driver.py`, so that the proxy,
`wrap`, `Guard.check` and the benchmark run the very same loop.
"""

import logging
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from veridical._errors import ModelError
from veridical.guard.audit import Event
from veridical.guard.checks.base import Attempt, Check, Request, Steps
from veridical.guard.checks.result import Assessment, blind, why_not
from veridical.guard.exchange import Conversation, Requery
from veridical.guard.policy import Policy
from veridical.guard.remedies import corrections, evidence
from veridical.guard.remedies.places import copied
from veridical.guard.remedies.requeries import remedy
from veridical.guard.report import Report, Unchecked
from veridical.guard.settings import Settings
from veridical.reasoning.text.answer import Answer

Checks = Sequence[Callable[[Request], Check]]


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class _Outcome:
    first: Assessment
    """Of the original answer."""
    correction: tuple[str, Assessment] | None = None


class Review:
    def __init__(self, conversation: Conversation, settings: Settings, checks: Checks) -> None:
        self.id = new_id()
        self.conversation = conversation
        self._policy = Policy(settings, conversation.can_requery)
        self._checks: list[Check] = []
        self._crash = Assessment()
        self._extra_calls = 0
        self._is_live = False
        self._prompt_tokens: int | None = None
        try:
            request = Request.of(conversation, settings.max_pdf_pages)
            self._checks = [check for make in checks if (check := make(request)).applies]
        except ModelError:
            raise
        except Exception as error:
            self._crash = Assessment(unchecked=(why_not(error),))

    def has_work(self, answers: Sequence[Answer] = ()) -> bool:
        """With no answers: whatever the answer will be."""
        answers = [self.conversation.in_full(each) for each in answers]
        return bool(self._crash.unchecked) or any(each.concerns(answers) for each in self._checks)

    @property
    def holds_stream(self) -> bool:
        return self._policy.acts and self.has_work()

    def ahead(self) -> Iterator[Steps[object]]:
        return (steps for check in self._checks for steps in check.ahead())

    def before_asking(self) -> Event | None:
        """A rejection that needs no answer, if there is one."""
        findings = (check.before_asking() for check in self._checks if self._policy.acts)
        finding = next(filter(None, findings), None)
        return self._event(None, _Outcome(blind(finding))) if finding else None

    def steps(
        self, answers: Sequence[Answer], prompt_tokens: int | None, is_live: bool
    ) -> Steps[Event]:
        """`answers` has one for each choice. `is_live` says that the driver can make calls.

        When the verdict is `corrected`, the last re-query's answer is the one to deliver.
        """
        self._is_live, self._prompt_tokens = is_live and self._policy.acts, prompt_tokens
        answers, assessments = [self.conversation.in_full(each) for each in answers], []
        for answer in answers:
            assessments.append((yield from self._assess(answer, is_first=True)))
        outcome = _Outcome(assessments[0])
        if self._is_live and self._policy.may_ask_again(assessments):
            outcome = yield from self._requery(answers[0], assessments[0])
        return self._event(answers[0].text, outcome, assessments[1:])

    def _assess(self, answer: Answer, *, is_first: bool) -> Steps[Assessment]:
        """Never raises: a check that can't run is reported as such."""
        result = self._crash
        for check in self._checks:
            calls = self._policy.calls_left(self._extra_calls) if self._is_live else None
            try:
                found = yield from check(
                    Attempt(answer, result, self._prompt_tokens, is_first, calls)
                )
            except Exception as error:
                found = Assessment(unchecked=(why_not(error),), is_blind=True)
            self._extra_calls += found.calls
            result = result.then(found)
        return result

    def _ask(self, requery: Requery) -> Steps[Answer | None]:
        self._extra_calls += 1
        answer: Answer | None = yield requery
        return answer if requery.is_aside else answer and self.conversation.in_full(answer)

    def _requery(self, original: Answer, first: Assessment) -> Steps[_Outcome]:
        wants_evidence = self._policy.wants_evidence(first) and not original.tool_calls
        if wants_evidence and self._policy.calls_left(self._extra_calls):
            reply = yield from self._ask(evidence.request(original))
            if account := reply and evidence.read(reply):
                cited, steps = account
                original = replace(
                    original, cited=cited, reasoning=f"{original.reasoning}\n{steps}"
                )
                first = yield from self._assess(original, is_first=True)
        latest, requery = first, Requery()
        while self._policy.calls_left(self._extra_calls) and (
            following := self._next(corrections.still_to_mend(latest, first), requery)
        ):
            answer = yield from self._ask(requery := following)
            if answer is None or not _is_an_answer(answer, original):
                return _Outcome(first.then(Assessment(unchecked=(_requery_failed(answer),))))
            note = latest.distractor
            latest = yield from self._assess(answer, is_first=False)
            if note and corrections.is_the_same(latest, first):  # It never rested on the note.
                latest = first = yield from self._assess(original, is_first=False)
                continue
            if not corrections.can_replace(latest, answer, first, original):
                if copied(first):  # A long copy may well come out whole the next time.
                    continue
                break
            others = (fault for fault in first.faults if fault is not note)
            swayed = replace(first, faults=(note.confirmed(), *others)) if note else first
            if (
                corrections.is_better(latest, swayed)
                and self._policy.verdict([latest]) != "rejected"
            ):
                return _Outcome(swayed, (answer.text, latest))
            if not first.faults:
                break  # A mere suspicion must not cost the caller an answer.
            first = swayed
        return _Outcome(first)

    def _next(self, latest: Assessment, last: Requery) -> Requery | None:
        try:
            following = remedy(latest, self.conversation, last)
        except Exception as error:
            logging.getLogger("veridical").error("A remedy crashed: %r", error)
            return None
        return None if following == last else following

    def _language(self) -> str:
        try:
            return self.conversation.asked.sure_language
        except Exception:  # That the reader fails may be the very reason for the refusal.
            return "en"

    def _event(
        self, original: str | None, outcome: _Outcome, others: Sequence[Assessment] = ()
    ) -> Event:
        policy, assessments = self._policy, [outcome.first, *others]
        verdict, answer, delivered = policy.verdict(assessments), original, assessments
        if outcome.correction:
            verdict, answer, delivered = "corrected", outcome.correction[0], [outcome.correction[1]]
        elif verdict == "rejected":
            answer = policy.refusal(assessments, self._language())
        report = Report(
            id=self.id,
            verdict=verdict,
            proved=policy.is_proved(delivered),
            answer=answer,
            original_answer=original,
            findings=[
                finding.model_copy(update={"choice": choice})
                for choice, assessment in enumerate(assessments)
                for finding in policy.findings(assessment)
            ],
            claims=list(outcome.first.claims),
            final_claims=list(delivered[0].claims) if outcome.correction else None,
            unchecked=list(dict.fromkeys(item for one in delivered for item in one.unchecked)),
            extra_calls=self._extra_calls,
        )
        enforcing = verdict if policy.acts else policy.if_enforced(assessments)
        images = len(self.conversation.attachments)
        return Event(report, self.conversation.question, images, policy.settings.mode, enforcing)


def _is_an_answer(reply: Answer, original: Answer) -> bool:
    """A call is one only in place of a call."""
    return reply.stop == "done" and bool(
        original.tool_calls if reply.tool_calls else reply.text.strip()
    )


def _requery_failed(answer: Answer | None) -> Unchecked:
    endings = {"cut": "its reply was cut off", "refused": "it refused", "done": "it gave no answer"}
    what = endings[answer.stop] if answer else "the call failed"
    return Unchecked(code="requery_failed", message=f"The model was asked again, and {what}.")
