"""The images that a record names: files, base64, or another row's."""

import base64
import hashlib
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from veridical._errors import InputError
from veridical.benchmarks.data.records import Record, is_blank, show
from veridical.benchmarks.items import Source

_FOLDERS = ("images", "val2014", "val2017", "train2014", "train2017")
_CLEAN_FOLDERS = (
    *("original_images", "original_image", "originals", "original"),
    *("images_original", "clean_images", "clean"),
)
_BASE64 = re.compile(r"(?:data:image/[\w.+-]+;base64,)?([A-Za-z0-9+/][A-Za-z0-9+/=\n]{63,})")
_HUB_FILE = re.compile(
    r"(?:https://huggingface\.co/datasets/[^/]+/[^/]+/(?:resolve|blob)/[^/]+"
    r"|hf://datasets/[^/]+/[^/]+)/([^?#]+)"
)
_COCO_2014 = re.compile(r"^COCO_[a-z]+2014_")
_SPREADSHEET_CELL = 32_767


@dataclass(frozen=True)
class Picture:
    name: str
    """The same for the same image, wherever the data is kept."""
    source: Source
    path: Path | None = None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Pictures:
    """Finds the images of one data set, and keeps count of the files that are missing."""

    def __init__(self, beside: Path, images: Path | None, records: Sequence[Record]) -> None:
        self._beside = beside
        self._images = images
        parent = beside.resolve().parent
        usual = [root / name for root in (beside, parent) for name in _FOLDERS]
        self._folders = [folder for folder in (beside, *usual, parent) if folder.is_dir()]
        self._by_index = {record.text("index"): record for record in records if record.has("index")}
        self._by_name: dict[str, Picture] = {}
        self._by_path: dict[Path, tuple[Picture, bool]] = {}
        self._missing: dict[str, str] = {}

    def of(self, record: Record, columns: Sequence[str]) -> list[Picture]:
        """The images in the first of the columns that has any."""
        for column in columns:
            holder, value = record, record.get(column)
            if column == "image" and isinstance(value, str | int):
                holder = self._by_index.get(str(value).strip(), record)
                value = holder.get(column)
            values = [value] if self._is_one(value) else holder.items(column)
            if found := [self._picture(holder, item) for item in values if not is_blank(item)]:
                return found
        return []

    def finds(self, record: Record, columns: Sequence[str]) -> bool:
        """Whether the record has an image that is there. What it lacks isn't counted as missing."""
        missing, by_name = self._missing, self._by_name
        self._missing, self._by_name = {}, {}
        found = self.of(record, columns)
        is_there = len(found) > len(self._missing)
        self._missing, self._by_name = missing, by_name
        return is_there

    def original(self, record: Record, picture: Picture) -> Picture:
        """The file of the same name in a folder of originals, as Distract-Bench has them."""
        path = picture.path
        if path is not None:
            for root in (path.parent.parent, path.parent):
                for folder in _CLEAN_FOLDERS:
                    for suffix in (path.suffix, ".png", ".jpg", ".jpeg"):
                        clean = root / folder / (path.stem + suffix)
                        if clean != path and _is_file(clean):
                            return _from_file(f"{folder}/{clean.name}", clean)
        name = f"{_CLEAN_FOLDERS[0]}/{posixpath.basename(picture.name)}"
        return self._lacking(
            record,
            name,
            f"Put the images without distractors in {_CLEAN_FOLDERS[0]}/, beside the folder of "
            "the distracted ones, or add the column original_image.",
        )

    def require_all(self, spec: str) -> None:
        if self._missing:
            count = len(self._missing)
            files = "1 image file" if count == 1 else f"{count} image files"
            first = next(iter(self._missing.values()))
            raise InputError(f"Can't find {files} of {spec}. The first is {first}")

    def _is_one(self, value: object) -> bool:
        """Whether a cell is one image, though it may hold the marks of a list."""
        if not isinstance(value, str):
            return False
        text = value.strip()
        if _BASE64.fullmatch(text):
            return True
        if text.startswith("["):
            return not text.endswith("]")
        return not re.search(r"\.\w{3,4}\s*[;|\n]", text)

    def _picture(self, record: Record, value: object) -> Picture:
        if isinstance(value, Picture):
            return value
        text = record.as_text(value, "an image")
        if encoded := _BASE64.fullmatch(text):
            if len(text) == _SPREADSHEET_CELL:
                raise record.error(
                    f"the image is cut off at {len(text)} characters, as a spreadsheet does to "
                    "long cells. Use the file as it was before it was saved there."
                )
            return Picture(digest(encoded[1].encode()), partial(_decode, record, encoded[1]))
        if in_hub := _HUB_FILE.match(text):  # The data set's own file, which came with it.
            text = unquote(in_hub[1])
        elif re.match(r"https?://", text, re.IGNORECASE):
            raise record.error(
                f"the image {show(text)} is a URL. Download it, and give the file's path."
            )
        if text.isdigit() and self._by_index:
            raise record.error(
                f"the image is {text}, but no row with that index holds an image. Give the index "
                "of one that does."
            )
        name = posixpath.normpath(text.replace("\\", "/"))
        if name not in self._by_name:
            self._by_name[name] = self._find(record, name)
        return self._by_name[name]

    def _find(self, record: Record, name: str) -> Picture:
        for path, whole in self._places(name):
            if not _is_file(path):
                continue
            path = path.absolute()
            first, first_whole = self._by_path.setdefault(
                path.resolve(), (_from_file(name, path), whole)
            )
            if first.name != name and not (whole and first_whole):
                raise record.error(
                    f"{show(name)} and {show(first.name)} would both be {path}. Give --images "
                    "the folder that both paths start from."
                )
            return first
        where = f"in {self._images} or " if self._images else ""
        return self._lacking(
            record,
            name,
            f"It isn't {where}beside the data in {self._beside}. Correct its name, or give the "
            "folder of the images with --images.",
        )

    def _places(self, name: str) -> Iterator[tuple[Path, bool]]:
        """Where the file may be, and whether that keeps all the folders in its name."""
        names = dict.fromkeys((name, _COCO_2014.sub("", name)))  # COCO 2017 dropped the prefix.
        if self._images is not None:
            yield from ((self._images / each, True) for each in names)
            parts = name.split("/")
            yield from ((self._images.joinpath(*parts[n:]), False) for n in range(1, len(parts)))
        yield from ((folder / each, True) for each in names for folder in self._folders)
        if name.startswith("~/"):
            yield Path(name).expanduser(), True

    def _lacking(self, record: Record, name: str, fix: str) -> Picture:
        self._missing.setdefault(name, f"{show(name)} ({record.where}). {fix}")
        return _from_file(name, self._beside / name)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 Path.is_file raises on a name that is too long.


def _from_file(name: str, path: Path) -> Picture:
    return Picture(name, partial(_read, path), path)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Can't read the image {path}: {error.strerror}. Check it.") from error


def _decode(record: Record, text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except ValueError as error:
        raise record.error("the image's base64 is broken. Encode the file again.") from error
