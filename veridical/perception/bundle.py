"""A folder with all of the guard's models, for hosts that have no network or no torch."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from veridical._errors import InputError, ModelError
from veridical._json import dump, load_object

Part = Literal["encoder", "detector", "matcher"]

_MANIFEST = "models.json"
_SCHEMA = 1
_REMAKE = "Make it with `veridical models FOLDER`, and copy it whole."


def require_room(folder: Path) -> None:
    """Raises if writing there could cost the user a file."""
    is_ours = (folder / _MANIFEST).is_file()
    if folder.exists() and not is_ours and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and holds no models of ours. Name a new folder.")


def write(folder: Path, detector: str, parts: Mapping[Part, Mapping[str, Path]]) -> None:
    """`parts` has each one's files, by name."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / _MANIFEST
    manifest.write_bytes(dump({"schema": _SCHEMA}))  # Ours, and not yet whole.
    sizes = {}
    for name, files in parts.items():
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir()
        for file, source in files.items():
            sizes[f"{name}/{file}"] = shutil.copyfile(source, folder / name / file).stat().st_size
    manifest.write_bytes(dump({"schema": _SCHEMA, "detector": detector, "files": sizes}))


def detector_in(folder: Path) -> str:
    """The name of the folder's detector. Raises `ModelError` unless the folder is whole."""
    try:
        manifest = load_object((folder / _MANIFEST).read_bytes()) or {}
    except OSError as error:
        raise ModelError(
            f"Can't read {folder / _MANIFEST}: {error.strerror}. Check the 'models' setting. "
            + _REMAKE
        ) from error
    match manifest:
        case {"schema": int(schema)} if schema > _SCHEMA:
            raise ModelError(f"{folder} is from a newer Veridical. Upgrade, or make it again.")
        case {"detector": str(detector), "files": dict(sizes)}:
            for name, size in sizes.items():
                if not (file := folder / name).is_file() or file.stat().st_size != size:
                    raise ModelError(f"{file} is missing or cut short. {_REMAKE}")
            return detector
    raise ModelError(f"{folder} was never finished. {_REMAKE}")


def part(folder: Path, name: Part) -> Path:
    detector_in(folder)
    return folder / name
