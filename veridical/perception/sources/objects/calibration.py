"""Turns a detector's raw scores into what is sure, what is possible and what is absent."""

import difflib
import json
import math
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, Field, ValidationError

from veridical._errors import InputError
from veridical._json import problems
from veridical._pinned import text_of
from veridical.perception.boxes import area, overlap
from veridical.perception.scene import Box, Ceiling, Detection

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
YOLO_PREFIX = "yolo:"
SAME_OBJECT_OVERLAP = 0.7

_SMALL_AREA_SHARE = 0.01
_CROWD = 4
_FAINT = 0.5
_SURE_OUTSIDE_PHOTOS = 0.99
_FIRM = 2.0
"""The caution that a fact must outlast to be firm. docs/architecture.md gives the method."""
_SCHEMA = 1
_IN_ORDER = (
    ("absent_below", "sure_from"),
    ("possible_from", "sure_from"),
    ("sure_from", "further_sure_from"),
)
_REFIT = "Mend it, or make it again with `veridical calibrate`."


class Candidate(NamedTuple):
    label: str
    score: float
    box: Box


@dataclass(frozen=True)
class Calibration:
    """The defaults are for a detector that nobody measured: what it misses stays unknown."""

    absent_below: float = 0.05
    """A label is absent when its best score is lower."""
    possible_from: float = 0.05
    """Of a label that isn't absent, a box with this score may be one more."""
    sure_from: float = 0.97
    further_sure_from: float = 0.99
    """For the second and later things of a label, which may be the first one seen again."""
    labels: Sequence[str] = ()
    """Those for which a miss is evidence."""
    doubt: Sequence[float] = (0, 0)
    """A best score in this range gets a second look, and until then settles nothing."""
    second_look: Sequence[float] = ()
    """A bias, and a weight for each of `second_look.Signs`. They give the score after that look."""

    @classmethod
    def of(cls, detector: str) -> Self:
        table = files(__package__).joinpath("calibration.toml").read_text(encoding="utf-8")
        return cls(**tomllib.loads(table).get(detector, {}))

    def with_caution(self, log_odds: float) -> Self:
        """With more, it takes a higher score to be sure of a thing, and a lower to rule it out."""
        sure_from = _moved(self.sure_from, log_odds)
        return replace(
            self,
            absent_below=min(sure_from, _moved(self.absent_below, -log_odds)),
            possible_from=_moved(self.possible_from, -log_odds),
            sure_from=sure_from,
            further_sure_from=_moved(self.further_sure_from, log_odds),
        )

    def doubtful(self, candidates: Iterable[Candidate]) -> dict[str, Candidate]:
        """By label, the best candidate of each that is in doubt."""
        best = {each.label: each for each in sorted(candidates, key=lambda each: each.score)}
        low, high = self.doubt
        return {k: c for k, c in best.items() if low <= c.score < high and k in self.labels}

    def rescored(self, signs: Sequence[float]) -> float:
        bias, *weights = self.second_look
        return _moved(0.5, bias + sum(w * sign for w, sign in zip(weights, signs, strict=True)))

    def read(
        self,
        candidates: Sequence[Candidate],
        looked: Mapping[str, float],
        image_area: int,
        is_photo: bool,
    ) -> tuple[tuple[Detection, ...], tuple[Ceiling, ...]]:
        """`looked` has the scores of the labels that got a second look."""
        pending = set(self.doubtful(candidates)) - set(looked)
        (objects, ceilings), cautious = (
            each._read(candidates, looked, pending, image_area, is_photo)
            for each in (self, self.with_caution(_FIRM))
        )
        firm = {(each.label, each.box) for each in cautious[0] if each.sure}
        most, traced = _most(objects, ceilings), {each.label for each in candidates}
        # Many a small thing leaves only a faint trace, so a miss is firm only with none at all.
        spare = {
            label: max(0, number - most[label])
            for label, number in _most(*cautious).items()
            if label in most and (most[label] or label not in traced)
        }
        wide = [
            Ceiling(label=c.label, missed=c.missed + spare[c.label])
            for c in ceilings
            if spare.get(c.label)
        ]
        tight = [c.model_copy(update={"is_firm": spare.get(c.label) == 0}) for c in ceilings]
        return (
            tuple(o.model_copy(update={"is_firm": (o.label, o.box) in firm}) for o in objects),
            (*wide, *tight),
        )

    def _read(
        self,
        candidates: Sequence[Candidate],
        looked: Mapping[str, float],
        pending: Collection[str],
        image_area: int,
        is_photo: bool,
    ) -> tuple[list[Detection], list[Ceiling]]:
        by_label: dict[str, list[Candidate]] = {}
        for candidate in sorted(candidates, key=lambda each: -each.score):
            by_label.setdefault(candidate.label, []).append(candidate)
        objects: list[Detection] = []
        ceilings = []
        for label in dict.fromkeys([*by_label, *self.labels]):
            own = by_label.get(label, [])
            best = looked.get(label, own[0].score if own else 0)
            found = []
            if own and (
                best >= self.absent_below or (label in pending and best >= self.possible_from)
            ):
                found = self._detections([own[0]._replace(score=best), *own[1:]], is_photo)
            objects += found
            if label in self.labels and (label not in pending or (found and found[0].sure)):
                ceilings.append(Ceiling(label=label, missed=_missed(found, image_area)))
        return objects, ceilings

    def _detections(self, own: Sequence[Candidate], is_photo: bool) -> list[Detection]:
        found: list[Detection] = []
        for label, score, box in own:
            if found and score < self.possible_from:
                break
            if score < _FAINT and any(_repeats(box, other.box) for other in found):
                continue
            needed = self.further_sure_from if found else self.sure_from
            sure = score >= (needed if is_photo else _SURE_OUTSIDE_PHOTOS) and all(
                overlap(box, other.box) < SAME_OBJECT_OVERLAP for other in found if other.sure
            )
            found.append(Detection(label=label, score=score, box=box, sure=sure))
        return found


_Score = Annotated[float, Field(gt=0, le=1)]


class _File(BaseModel, strict=True):
    """What a calibration file holds beside its schema. A second look isn't fitted."""

    detector: str
    absent_below: _Score
    possible_from: _Score
    sure_from: _Score
    further_sure_from: _Score
    labels: list[str]


def to_toml(calibration: Calibration, detector: str) -> str:
    scores = [key for key in _File.model_fields if key not in ("detector", "labels")]
    labels = "".join(
        f"    {json.dumps(each, ensure_ascii=False)},\n" for each in calibration.labels
    )
    return (
        f"schema = {_SCHEMA}\ndetector = {json.dumps(detector, ensure_ascii=False)}\n"
        + "".join(f"{key} = {getattr(calibration, key)}\n" for key in scores)
        + f"# Only for these is a miss evidence.\nlabels = [\n{labels}]\n"
    )


def load_calibration(path: Path, detector: str) -> Calibration:
    """Raises `InputError` unless the file is sound, and was made for this detector."""
    try:
        values = tomllib.loads(text_of(path))
    except OSError as error:
        raise InputError(
            f"Can't read {path}: {error.strerror}. Check the 'calibration' setting."
        ) from error
    except ValueError as error:
        raise InputError(f"{path} isn't TOML in UTF-8: {error}. {_REFIT}") from error
    schema = values.pop("schema", None)
    if type(schema) is int and schema > _SCHEMA:
        raise InputError(
            f"{path} has schema {schema}, and this Veridical reads {_SCHEMA}. Upgrade Veridical, "
            "or make the file again with `veridical calibrate`."
        )
    for key in values:
        if key not in _File.model_fields:
            [nearest] = difflib.get_close_matches(key, ["schema", *_File.model_fields], 1, 0)
            raise InputError(f"{path} has the unknown key {key!r}. The nearest is {nearest!r}.")
    if type(schema) is not int or schema != _SCHEMA:
        raise InputError(f"{path} lacks the line 'schema = {_SCHEMA}'. {_REFIT}")
    try:
        file = _File.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{path} has a wrong value. {problems(error)}. {_REFIT}") from error
    if _identity(file.detector) != _identity(detector):
        raise InputError(
            f"{path} was fitted for the detector {file.detector!r}, not {detector!r}. Change the "
            "'detector' setting, or fit this one with `veridical calibrate`."
        )
    for low, high in _IN_ORDER:
        if values[low] > values[high]:
            raise InputError(f"In {path}, {low} is above {high}. {_REFIT}")
    return Calibration(**file.model_dump(exclude={"detector"}))


def _identity(detector: str) -> Path:
    """The same for every way to write one folder or file."""
    return Path(detector.removeprefix(YOLO_PREFIX)).expanduser().resolve()


def _repeats(box: Box, earlier: Box) -> bool:
    """A small box within a large one may be another thing, behind or before it."""
    return overlap(box, earlier) > 0.8 and area(box) > 0.4 * area(earlier)


def _missed(found: Sequence[Detection], image_area: int) -> int:
    """Where things are small, many or partly hidden, the detector misses some."""
    clear = [each for each in found if each.score >= _FAINT]
    is_small = any(area(each.box) < _SMALL_AREA_SHARE * image_area for each in clear)
    is_hidden = bool(found) and not found[0].sure
    return 2 + len(clear) // 2 if len(clear) > _CROWD or is_small or is_hidden else 0


def _most(objects: Iterable[Detection], ceilings: Iterable[Ceiling]) -> dict[str, int]:
    found = Counter(each.label for each in objects)
    return {ceiling.label: found[ceiling.label] + ceiling.missed for ceiling in ceilings}


def _moved(score: float, log_odds: float) -> float:
    return score / (score + (1 - score) * math.exp(-log_odds))
