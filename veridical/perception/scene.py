"""What perception knows about one image. Plain data, and all that reasoning may import."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright image."""

Defect = Literal["corrupt", "tiny", "blank", "noise", "stripes"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Seen(_Frozen):
    box: Box
    score: float = Field(ge=0, le=1)
    sure: bool
    """A sure sighting is a fact. Any other is a possibility, and refutes nothing."""

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        x1, y1, x2, y2 = self.box
        if x1 > x2 or y1 > y2:
            raise ValueError(f"expected a box as x1, y1, x2, y2, got {self.box}")
        return self


class Detection(_Seen):
    label: str


class TextLine(_Seen):
    text: str


class Ceiling(_Frozen):
    """Beyond its detections, the image holds at most `missed` things of this label."""

    label: str
    missed: int = Field(ge=0)


class Scene(_Frozen):
    """Partial knowledge. A label with no ceiling is open: there may be any number of it."""

    width: int = Field(ge=0)
    height: int = Field(ge=0)
    defect: Defect | None = None
    """Why the image shows nothing, if so."""
    is_photo: bool = False
    genres: tuple[tuple[str, float], ...] = ()
    """What sort of picture it may be, the likeliest first. Empty unless that was wished for."""
    objects_sought: bool = True
    """False when there is no detector."""
    objects: tuple[Detection, ...] = ()
    ceilings: tuple[Ceiling, ...] = ()
    lines: tuple[TextLine, ...] = ()
    text_complete: bool = False
    """True when `lines` can be taken for all the text there is."""
