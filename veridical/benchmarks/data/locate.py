"""The data files that a path or a hub name stands for."""

import re
from pathlib import Path

from veridical._errors import InputError

_SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".parquet")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_SPLIT = re.compile(r"(?<![a-z])(test|train|validation|val|dev)(?![a-z])")


def locate(spec: str) -> list[Path]:
    if not spec.strip():
        raise InputError("--data is empty. Name a file, a folder or a hub data set.")
    path = Path(spec).expanduser()
    if path.is_dir():
        return _in_folder(path, spec)
    if path.exists():
        return [path]
    if not _HUB_NAME.fullmatch(spec) or path.suffix.lower() in (*_SUFFIXES, ".txt", ".xlsx"):
        raise InputError(
            f"The file or folder {spec} doesn't exist. Check the path, or give a hub data set "
            "as owner/name."
        )
    return _in_folder(_download(spec), spec)


def _download(name: str) -> Path:
    import huggingface_hub

    try:
        return Path(huggingface_hub.snapshot_download(name, repo_type="dataset"))
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        reason = str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
        raise InputError(
            f"The folder {name} doesn't exist, and no hub data set of that name can be "
            f"downloaded: {reason}. Check the name and this machine's connection to "
            "huggingface.co, or give the folder of a copy."
        ) from error


def _in_folder(folder: Path, spec: str) -> list[Path]:
    if (folder / "items.jsonl").is_file():
        return [folder / "items.jsonl"]
    if shards := _test_split(folder, spec):
        return shards
    for name in ("questions.jsonl", "data/questions.jsonl"):
        if (folder / name).is_file():
            return [folder / name]
    found = [
        path
        for pattern in ("*", "data/*", "annotations/instances_*")
        for path in sorted(folder.glob(pattern))
        if path.suffix.lower() in _SUFFIXES and path.is_file() and not path.name.startswith(".")
    ]
    if not found:
        raise InputError(f"{spec} has no JSON, CSV, TSV or Parquet file. Name the data file.")
    found = [path for path in found if path.stem == "test"] or found
    if len(found) > 1:
        raise _several(spec, found)
    return found


def _test_split(folder: Path, spec: str) -> list[Path]:
    """The Parquet files of the split `test`, or of the only split."""
    splits: dict[str, list[Path]] = {}
    for pattern in ("*.parquet", "*/*.parquet", "*/*/*.parquet"):
        for path in sorted(folder.glob(pattern)):
            name = path.relative_to(folder).as_posix().lower()
            if not path.name.startswith("."):
                split = _SPLIT.search(name)
                splits.setdefault(split[1] if split else "", []).append(path)
    if "test" not in splits and len(splits) > 1:
        raise _several(spec, [paths[0] for paths in splits.values()])
    return splits.get("test") or next(iter(splits.values()), [])


def _several(spec: str, paths: list[Path]) -> InputError:
    names = ", ".join(path.name for path in paths[:5]) + (", ..." if len(paths) > 5 else "")
    return InputError(f"{spec} has several data files: {names}. Name one, as in --data {paths[0]}")
