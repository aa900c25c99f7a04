"""What perception knows about one image. Plain data, and all that reasoning may import."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from veridical.perception.sources.plots.data import Plot
from veridical.perception.sources.symbols.data import Symbols

Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright image, or in points from a PDF page's top left."""

Colour = tuple[int, int, int]
"""Red, green, blue."""

Cue = Literal[
    "own colour",
    "own size",
    "unaligned",
    "backed",
    "framed",
    "pointing",
    "crisp",
    "even",
    "tilted",
    "unclear",
    "ruled",
    "keyed",
]
"""A sign that text was laid over the picture, or (the last four) that it wasn't."""

Mark = tuple[tuple[tuple[int, int], ...], ...]
"""Something drawn, as the corners of its outline and of each hole in it."""

Defect = Literal["corrupt", "tiny", "blank", "noise", "stripes", "opaque"]
"""An opaque image is one that only we can't see. The others show nothing to anyone."""


_MOST_REGIONS_AMONG_THINGS = 12
_FIRMLY_READ = 0.98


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


class Shade(_Frozen):
    """The shares of a thing that anyone would call this colour, and that someone might."""

    name: str
    surely: float
    possibly: float


class Detection(_Seen):
    label: str
    shades: tuple[Shade, ...] = ()
    """Empty unless they were asked for, and can be told."""
    is_firm: bool = True
    """False for a sure one that is near its threshold: it raises only a doubt."""


class TextLine(_Seen):
    text: str
    tilt: float = 0
    """In degrees from level."""
    turn: Literal[0, 90, 180, 270] = 0
    """Clockwise, to the nearest quarter: at 90 it reads from the top down."""
    centres: tuple[float, ...] = ()
    """Of each character, from 0 where the line begins to 1 where it ends. Empty if unknown."""
    is_exact: bool = False
    """It is a PDF's own text, which the page shows, and no reading of pixels."""

    @property
    def is_firm(self) -> bool:
        """The score is a mean, so a lower one can hide a misread digit."""
        return self.sure and self.score >= _FIRMLY_READ


Lattice = tuple[tuple[tuple[str, float], ...], ...]
"""At each step along a line, what the recogniser may see, with its log chance. "" is nothing."""


class Closeup(_Frozen):
    """A second look at one line."""

    box: Box
    """That of the line."""
    lattices: tuple[Lattice, ...]
    """One for each way in which it was cut out and enlarged."""


class Tick(_Frozen):
    """A tick box or a radio button."""

    box: Box
    is_ticked: bool | None
    """None where that can't be told."""


class Region(_Frozen):
    """A block of text, or a picture within the picture."""

    kind: Literal["text", "inset"] = "text"
    box: Box
    """With its backing or frame."""
    text: str = ""
    ink: Colour = (0, 0, 0)
    ground: Colour = (255, 255, 255)
    height: int = 0
    """Of one line."""
    cues: frozenset[Cue] = frozenset()
    marks: tuple[Mark, ...] = ()
    """The frame, arrows, brackets and rings that belong to it."""
    flag_of: tuple[str, ...] = ()
    """The countries whose flag an inset may be."""


class Ceiling(_Frozen):
    """Beyond its detections, the image holds at most `missed` things of this label."""

    label: str
    missed: int = Field(ge=0)
    is_firm: bool = True
    """False if the detector saw a trace of one more: the ceiling then raises only a doubt."""


class Quality(_Frozen):
    """How much noise, blur and the like hide. A loss is from 0, for nothing, to 1."""

    flaws: tuple[str, ...] = ()
    """By a photo's standard."""
    loss: float = 0
    """For things and their colours."""
    print_loss: float = 0
    """For text, which stands much more."""


class Scene(_Frozen):
    """Partial knowledge. A label with no ceiling is open: there may be any number of it."""

    width: int = Field(ge=0)
    height: int = Field(ge=0)
    defect: Defect | None = None
    """Why we see nothing in the image, if so."""
    cause: str = ""
    """Of an opaque PDF, in words for the user."""
    is_photo: bool = False
    quality: Quality = Quality()
    genres: tuple[tuple[str, float], ...] = ()
    """What sort of picture it may be, the likeliest first. Empty unless that was asked for."""
    objects_sought: bool = True
    """False when there is no detector."""
    objects: tuple[Detection, ...] = ()
    ceilings: tuple[Ceiling, ...] = ()
    """A label may have two: a wide one that is firm, and then a tight one that isn't."""
    doubtful: frozenset[str] = frozenset()
    """Labels that a second look might settle."""
    takes_nouns: bool = False
    """True when the detector finds only what it is asked for."""
    plot: Plot | None = None
    symbols: Symbols | None = None
    """None unless they were asked for."""
    lines: tuple[TextLine, ...] = ()
    regions: tuple[Region, ...] = ()
    text_complete: bool = False
    """True when `lines` can be taken for all the text there is."""
    closeups: tuple[Closeup, ...] = ()
    ticks: tuple[Tick, ...] = ()
    """Like closeups, empty unless they were asked for."""
    is_bare: bool = False
    """It shows no more than dust, and print from its back. False unless that was asked."""
    page: int | None = None
    """From 1. None for a picture."""
    page_count: int = 1
    """Of the whole PDF."""
    awaits_ocr: bool = False
    """The page of a PDF shows ink that its own text doesn't account for, and that wasn't read."""
    is_partial: bool = False
    """Time ran out, and these are the facts that had been found by then."""

    @property
    def shows_things(self) -> bool:
        """Unlike a page that was photographed, of which the text is the content."""
        return self.is_photo and len(self.regions) <= _MOST_REGIONS_AMONG_THINGS

    def firmly(self) -> Self:
        """With only the firm facts about things. Colours are never firm."""
        objects = tuple(
            each.model_copy(update={"sure": each.sure and each.is_firm, "shades": ()})
            for each in self.objects
        )
        ceilings = tuple(each for each in self.ceilings if each.is_firm)
        return self.model_copy(update={"objects": objects, "ceilings": ceilings})
