"""A folder with all of the guard's models, for hosts that have no network or no torch."""

import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from veridical._errors import InputError, ModelError
from veridical._json import Json, dump, load_object
from veridical._models import checksum, reason_of
from veridical.perception.models.runtime import NoGpuError

Part = Literal["encoder", "detector", "matcher"]

_MANIFEST = "models.json"
_SCHEMA = 2
_REMAKE = "Make a new one with `veridical models NEW_FOLDER`, and copy it whole."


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
    sizes, checksums = {}, {}
    for name, files in parts.items():
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir()
        for file, source in files.items():
            sizes[f"{name}/{file}"] = shutil.copyfile(source, folder / name / file).stat().st_size
            checksums[f"{name}/{file}"] = checksum(source)
    whole = {"schema": _SCHEMA, "detector": detector, "files": sizes, "checksums": checksums}
    manifest.write_bytes(dump(whole))


def detector_in(folder: Path) -> str:
    """The name of the folder's detector. Raises `ModelError` unless all its files are there."""
    return str(_manifest(folder)["detector"])


@contextmanager
def part(folder: Path, name: Part) -> Iterator[Path]:
    """The folder to load it from. Damage, found before or while that is done, is a `ModelError`."""
    manifest = _manifest(folder)
    try:
        for file, value in manifest["checksums"].items():
            if file.startswith(name) and checksum(folder / file) != value:
                raise OSError(f"{file} is damaged or can't be read")
        yield folder / name
    except NoGpuError:
        raise
    except Exception as error:  # Each library has its own errors for a broken file.
        cause = reason_of(error.__cause__ or error)
        raise ModelError(f"Can't load the models in {folder}: {cause}. {_REMAKE}") from error


def _manifest(folder: Path) -> Json:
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
        case {"schema": int(schema), "files": _} if schema < _SCHEMA:
            raise ModelError(
                f"{folder} is from an older Veridical, and lacks the multilingual reader. "
                f"Renew it with `veridical models {shlex.quote(str(folder))}`."
            )
        case {"detector": str(), "files": dict(sizes), "checksums": dict()}:
            for name, size in sizes.items():
                if not (file := folder / name).is_file() or file.stat().st_size != size:
                    raise ModelError(f"{file} is missing or cut short. {_REMAKE}")
            return manifest
    raise ModelError(f"{folder} is damaged or was never finished. {_REMAKE}")
