"""What the guard decided, and why. docs/report.md describes each field."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from veridical.perception.scene import Box
from veridical.reasoning.solver.decision import Status
from veridical.reasoning.text.asides import Span

Verdict = Literal["pass", "unchecked", "flagged", "corrected", "rejected"]
Strength = Literal["sure", "doubt"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Finding(_Record):
    """One fault in the original answer, or in the request."""

    kind: str
    message: str
    strength: Strength | None = None
    """None only in a report that was stored before findings had one."""
    choice: int = 0
    span: Span | None = None
    image: int | None = None
    boxes: list[Box] = []
    page: int | None = None
    path: str | None = None
    tool_call: int | None = None


class CheckedClaim(_Record):
    text: str
    span: Span
    status: Status
    reason: str | None = None
    """For `unknown`: a short code for why."""
    image: int | None = None
    boxes: list[Box] = []
    """Where the evidence is."""
    page: int | None = None
    """From 1. None for a picture."""
    seen: str | None = None
    """What the page prints there, when that differs."""
    path: str | None = None
    """The JSON pointer of its value, in the answer's JSON or in a tool call's arguments."""
    tool_call: int | None = None
    """The index of the call. `span` then lies in that call's arguments."""


class Unchecked(_Record):
    """A check that applies, and couldn't run."""

    code: str
    message: str


class Report(_Record):
    """The verdict on one request. `model_dump()` gives the form that the proxy sends."""

    # Pydantic keeps the attribute `schema` for itself.
    schema_version: int = Field(default=1, alias="schema")
    id: str
    verdict: Verdict
    proved: bool = False
    """All that the caller's answer says of the image was read, and is supported."""
    answer: str | None
    """What the caller gets: one of the model's answers, or the refusal."""
    original_answer: str | None
    """None if the model wasn't asked."""
    findings: list[Finding] = []
    claims: list[CheckedClaim] = []
    final_claims: list[CheckedClaim] | None = None
    """Those of the corrected answer."""
    unchecked: list[Unchecked] = []
    extra_calls: int = 0
    route_calls: int = 0
    timings_ms: dict[str, float] = {}
