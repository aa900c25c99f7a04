"""A check from the user's own package, and all that it sees. docs/checks.md describes each field.

The views are copies with fields of their own, so that the guard's types are free to change.
"""

import inspect
import json
import logging
import pkgutil
import traceback
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast

from veridical._errors import InputError
from veridical.guard.checks import base
from veridical.guard.checks.base import Attempt, Request, Steps, Work
from veridical.guard.checks.result import Assessment, CannotCheck, Fault, why_not
from veridical.guard.private import scrubbed
from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.perception.needs import USUAL, Needs
from veridical.perception.scene import Box, Scene
from veridical.reasoning.looks import Look
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.limits import MAX_CHARACTERS

BUILT_IN_KINDS = frozenset(
    {"missing_image", "unusable_image", "dropped_image"}
    | {"distractor", "unsupported_claim", "rule_violation"}
)


@dataclass(frozen=True)
class QuestionView:
    """The newest user turn, the system prompt, and the JSON Schema that the reply must fit."""

    text: str
    instructions: str = ""
    schema: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class ToolCallView:
    name: str
    arguments: str


@dataclass(frozen=True)
class AnswerView:
    """One of the model's answers. `text` has spaces where it only thinks."""

    text: str
    json: Any = None
    tool_calls: tuple[ToolCallView, ...] = ()
    claims: tuple[CheckedClaim, ...] = ()


@dataclass(frozen=True)
class LineView:
    text: str
    box: Box
    score: float
    sure: bool


@dataclass(frozen=True)
class ObjectView:
    label: str
    box: Box
    score: float
    sure: bool


@dataclass(frozen=True)
class SceneView:
    """What the guard saw in one image or on one page of a PDF, which may hold more."""

    image: int
    width: int
    height: int
    lines: tuple[LineView, ...] = ()
    objects: tuple[ObjectView, ...] = ()
    page: int | None = None


@dataclass(frozen=True)
class CheckResult:
    """With no arguments, the check found no fault."""

    findings: Sequence[Finding] = ()
    hint: str = ""
    """With findings: the model is asked again, and told this."""
    unchecked: str = ""
    """Why the check couldn't decide."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "findings", tuple(self.findings))
        if not all(isinstance(each, Finding) for each in self.findings):
            raise TypeError("findings must be a list of veridical.Finding, even of one.")
        if not all(isinstance(text or "", str) for text in (self.hint, self.unchecked)):
            raise TypeError("hint and unchecked must be strings.")


class Check(Protocol):
    """A plain function, or a class that takes no arguments. It is called from many threads."""

    def __call__(
        self, question: QuestionView, answer: AnswerView, scenes: Sequence[SceneView], /
    ) -> CheckResult: ...


def load_check(path: str) -> Check:
    """Raises `InputError` unless it leads to a check, or to a class of them."""
    try:
        found = pkgutil.resolve_name(path)
        check: Any = found() if inspect.isclass(found) else found
    except (Exception, SystemExit) as error:
        raise InputError(f"Can't load the check {path}: {_why_unloaded(path, error)}") from error
    try:
        inspect.signature(check).bind("question", "answer", "scenes")
    except (TypeError, ValueError):
        raise InputError(
            f"{path} is no check. Give a function of (question, answer, scenes)."
        ) from None
    for function in (check, check.__call__):
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise InputError(
                f"The check {path} is async. Give a plain function: it runs in a thread."
            )
    return cast(Check, check)


def _why_unloaded(path: str, error: BaseException) -> str:
    said = " ".join(scrubbed(f"{type(error).__name__}: {error}").split())[:300].rstrip(".")
    module = path.partition(":")[0]
    if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
        return f"{said}. Install its package, or put its folder on PYTHONPATH."
    place = traceback.extract_tb(error.__traceback__)[-1]
    if place.filename not in (__file__, pkgutil.__file__) and not place.filename.startswith("<"):
        said += f" ({Path(place.filename).name}, line {place.lineno})"
    return f"{said}. Mend it, or change checks."


class OwnCheck(base.Check):
    def __init__(self, path: str, check: Check, request: Request) -> None:
        super().__init__(request)
        self._path, self._check = path, check
        self._images = [at for at in request.images if request.data(at) is not None]

    @property
    def applies(self) -> bool:
        return True

    def ahead(self) -> Iterator[Steps[object]]:
        return (self._look(at, []) for at in self._images)

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        scenes: list[SceneView] = []
        unread = Assessment()
        for at in self._images:
            try:
                if (yield from self._look(at, scenes)) > self._request.max_pages:
                    why = f"Its scenes end at page {self._request.max_pages} (max_pdf_pages)."
                    unread = unread.then(Assessment(unchecked=(self._open("too_long", why),)))
            except Exception as error:  # A check of the answer's words must run all the same.
                unread = unread.then(Assessment(unchecked=(why_not(error),)))
        if len(attempt.answer.text) > MAX_CHARACTERS:
            why = f"Its json and claims end at character {MAX_CHARACTERS:,}."
            unread = unread.then(Assessment(unchecked=(self._open("too_long", why),)))
        try:
            result: CheckResult = yield Work(lambda: self._run(attempt, tuple(scenes)))
        except Exception as error:
            reason = why_not(error)
            return unread.then(Assessment(unchecked=(self._open(reason.code, reason.message),)))
        return unread.then(self._assessed(result, attempt.answer))

    def _look(self, image: int, scenes: list[SceneView]) -> Steps[int]:
        """Adds a view of each page, and gives their number. What needs no OCR is read first."""
        first: Scene = yield Look(image, USUAL)
        pages = [first]
        for page in range(2, min(first.page_count, self._request.max_pages) + 1):
            pages.append((yield Look(image, Needs(page=page), may_be_empty=True)))
        for page, scene in enumerate(pages, 1):
            if scene.awaits_ocr:
                scene = yield Look(image, Needs(page=page, ocr=True), may_be_empty=True)
            scenes += [_scene_view(image, scene)] if scene.width and not scene.defect else []
        return first.page_count

    def _run(self, attempt: Attempt, scenes: Sequence[SceneView]) -> CheckResult:
        asked = attempt.answer.question
        question = QuestionView(asked.text, asked.instructions, deepcopy(asked.schema))
        answer = _answer_view(attempt)
        try:
            result: object = self._check(question, answer, scenes)
        except (Exception, SystemExit) as error:
            # The error's own words may quote anything, so the caller gets only its name.
            told = scrubbed(traceback.format_exc()).rstrip()
            raise self._failure(f"It crashed with {type(error).__name__}.", f"\n{told}") from error
        if not isinstance(result, CheckResult):
            raise self._failure(f"It returned {type(result).__name__}, and not a CheckResult.")
        return result

    def _failure(self, why: str, details: str = "") -> CannotCheck:
        logging.getLogger("veridical").error("The check %s failed. %s%s", self._path, why, details)
        return CannotCheck("check_failed", why)

    def _assessed(self, result: CheckResult, answer: Answer) -> Assessment:
        hint = (result.hint or "").strip().removesuffix(".")  # It goes within a sentence.
        faults = tuple(
            Fault(self._placed(each, answer), evidence=hint, rule=self._path)
            for each in result.findings
        )
        if result.unchecked:
            undecided = (self._open("check_unknown", result.unchecked),)
            return Assessment(faults, undecided, undecided=undecided)
        return Assessment(faults, upheld=frozenset(() if faults else [self._path]))

    def _placed(self, finding: Finding, answer: Answer) -> Finding:
        """A place that isn't there is left out: a slip in it mustn't let the answer through."""
        start, end = finding.span or (0, 0)
        images = range(len(self._request.conversation.attachments))
        image = finding.image
        if image is None and (finding.boxes or finding.page) and len(self._images) == 1:
            image = self._images[0]
        is_taken = finding.kind in BUILT_IN_KINDS  # The loop acts on those.
        return Finding(
            kind=f"own_{finding.kind}" if is_taken else finding.kind,
            message=finding.message,
            strength=finding.strength or "sure",
            span=finding.span if 0 <= start <= end <= len(answer.text) else None,
            image=image if image in images else None,
            boxes=finding.boxes if image in images else [],
            page=finding.page if image in images else None,
        )

    def _open(self, code: str, why: str) -> Unchecked:
        return Unchecked(code=code, message=f"The check {self._path} is undecided. {why}")


def _answer_view(attempt: Attempt) -> AnswerView:
    answer = attempt.answer
    documents = (each.span for each in (*answer.documents, *answer.json) if each.data is not None)
    whole = next(documents, None)
    return AnswerView(
        answer.final + answer.text[MAX_CHARACTERS:],
        json.loads(answer.final[slice(*whole)], strict=False) if whole else None,
        tuple(ToolCallView(call.name, call.arguments) for call in answer.tool_calls),
        deepcopy(attempt.earlier.claims),
    )


def _scene_view(image: int, scene: Scene) -> SceneView:
    lines = (LineView(each.text, each.box, each.score, each.sure) for each in scene.lines)
    objects = (ObjectView(each.label, each.box, each.score, each.sure) for each in scene.objects)
    return SceneView(image, scene.width, scene.height, tuple(lines), tuple(objects), scene.page)
