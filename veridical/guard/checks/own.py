"""A check from the user's own package, and all that it sees. `veridical.plugins` exports these."""

import inspect
import json
import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol, cast

from veridical._errors import InputError
from veridical.guard.checks import base
from veridical.guard.checks.base import Attempt, Request, Steps, Work, asking
from veridical.guard.checks.result import Assessment, Fault, why_not
from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.perception.needs import USUAL
from veridical.perception.scene import Detection, Scene, TextLine
from veridical.reasoning.claims.case import Look
from veridical.reasoning.text.answer import Answer, ToolCall
from veridical.reasoning.text.limits import MAX_CHARACTERS


@dataclass(frozen=True)
class QuestionView:
    text: str
    instructions: str = ""
    schema: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class AnswerView:
    text: str
    json: Any = None
    tool_calls: tuple[ToolCall, ...] = ()
    claims: tuple[CheckedClaim, ...] = ()


@dataclass(frozen=True)
class SceneView:
    image: int
    width: int
    height: int
    lines: tuple[TextLine, ...] = ()
    objects: tuple[Detection, ...] = ()


@dataclass(frozen=True)
class CheckResult:
    findings: Sequence[Finding] = ()
    hint: str = ""
    unchecked: str = ""


class Check(Protocol):
    def __call__(
        self, question: QuestionView, answer: AnswerView, scenes: Sequence[SceneView], /
    ) -> CheckResult: ...


def load_check(path: str) -> Check:
    """Raises `InputError` unless it leads to a check, or to a class of them."""
    try:
        found = pkgutil.resolve_name(path)
        check: Any = found() if inspect.isclass(found) else found
    except (Exception, SystemExit) as error:
        is_missing = isinstance(error, ModuleNotFoundError) and f"{path}.".replace(
            ":", "."
        ).startswith(f"{error.name}.")
        advice = (
            "Install its package, or put its folder on PYTHONPATH."
            if is_missing
            else "Mend it, or change checks."
        )
        raise InputError(
            f"Can't load the check {path}: {type(error).__name__}: {error}. {advice}"
        ) from error
    try:
        inspect.signature(check).bind("question", "answer", "scenes")
    except (TypeError, ValueError):
        raise InputError(
            f"{path} is no check. Give a function of (question, answer, scenes)."
        ) from None
    if any(map(inspect.iscoroutinefunction, (check, check.__call__))):
        raise InputError(f"The check {path} is async. Give a plain function: it runs in a thread.")
    return cast(Check, check)


class OwnCheck(base.Check):
    def __init__(self, path: str, check: Check, request: Request) -> None:
        super().__init__(request)
        self._path, self._check = path, check
        self._images = [at for at in request.images if request.data(at) is not None]

    @property
    def applies(self) -> bool:
        return True

    def ahead(self) -> Iterator[Steps[object]]:
        return (asking(Look(at, USUAL)) for at in self._images)

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        views, unread = [], Assessment()
        try:
            for at in self._images:
                scene: Scene = yield Look(at, USUAL)
                if not scene.defect:
                    views.append(
                        SceneView(at, scene.width, scene.height, scene.lines, scene.objects)
                    )
        except Exception as error:  # A check of the answer's words must run all the same.
            unread = Assessment(unchecked=(why_not(error),))
        try:
            assessment: Assessment = yield Work(lambda: self._assessed(attempt, tuple(views)))
        except Exception as error:
            reason = why_not(error)
            assessment = self._unchecked(reason.code, reason.message)
        return unread.then(assessment)

    def _assessed(self, attempt: Attempt, scenes: Sequence[SceneView]) -> Assessment:
        answer, question = attempt.answer, attempt.answer.question
        if len(answer.text) > MAX_CHARACTERS:
            return self._unchecked(
                "too_long", f"The answer has over {MAX_CHARACTERS:,} characters."
            )
        whole = next((each.span for each in answer.json if each.data is not None), None)
        data = json.loads(answer.final[slice(*whole)], strict=False) if whole else None
        result = self._check(
            QuestionView(question.text, question.instructions, deepcopy(question.schema)),
            AnswerView(answer.final, data, answer.tool_calls, deepcopy(attempt.earlier.claims)),
            scenes,
        )
        if not isinstance(result, CheckResult):
            raise TypeError(f"{self._path} gave a {type(result).__name__}, and no CheckResult")
        faults = tuple(self._fault(each, str(result.hint), answer) for each in result.findings)
        if result.unchecked:
            return Assessment(faults).then(self._unchecked("check_unknown", str(result.unchecked)))
        return Assessment(faults, upheld=frozenset(() if faults else [self._path]))

    def _fault(self, finding: Finding, hint: str, answer: Answer) -> Fault:
        start, end = finding.span or (0, 0)
        images = (None, *range(len(self._request.conversation.attachments)))
        if not 0 <= start <= end <= len(answer.text) or finding.image not in images:
            raise ValueError(f"{self._path} gave a finding whose span or image isn't there")
        finding = finding.model_copy(update={"strength": finding.strength or "sure"})
        return Fault(finding, evidence=hint if finding.strength == "sure" else "", rule=self._path)

    def _unchecked(self, code: str, why: str) -> Assessment:
        message = f"The check {self._path} didn't decide. {why}"
        return Assessment(unchecked=(Unchecked(code=code, message=message),))
