"""Getting models onto this machine: the hub, the cache folder and the `models` extra."""

import logging
import os
import tomllib
import zlib
from contextlib import suppress
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from veridical._errors import MissingExtraError, ModelError

_EXTRA = (
    "torch",
    "torchvision",
    "transformers",
    "timm",
    "onnxscript",
    "skimage",
    "matplotlib",
)
_PINS = tomllib.loads(files("veridical").joinpath("pins.toml").read_text(encoding="utf-8"))

_log = logging.getLogger("veridical")


def cache_dir() -> Path:
    """The folder for everything that can be made again."""
    return platformdirs.user_cache_path("veridical")


def require_models_extra(purpose: str, *further: str) -> None:
    """Raises unless the `models` extra is installed. Imports none of it."""
    if not all(find_spec(name) for name in (*_EXTRA, *further)):
        raise MissingExtraError(
            f"{purpose} needs the 'models' extra. In the Veridical folder, run: "
            'pip install ".[models]"'
        )


def revision_of(model: str) -> str:
    return str(_PINS.get(model, {}).get("revision", "main"))


def checksum(path: Path) -> str:
    """Damaged weights often load, and then give wrong verdicts. Empty if it can't be read."""
    value = 0
    try:
        with path.open("rb") as file:
            while block := file.read(2**20):
                value = zlib.crc32(block, value)
    except OSError:
        return ""
    return f"{value:08x}"


def fetch(model: str, filename: str) -> Path:
    """One file of a hub model or a model folder. The hub is asked only if it isn't cached whole."""
    if Path(model).is_dir():
        path = Path(model, filename)
        if not path.is_file():
            raise ModelError(f"The folder {model} has no {filename}. Name a saved model's folder.")
        return path
    try:
        return _from_hub(model, filename)
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        raise cannot_load(model, error) from error


def _from_hub(model: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = revision_of(model)
    path = try_to_load_from_cache(model, filename, revision=revision)
    if not isinstance(path, str):
        _log.info("Downloading %s of %s", filename, model)
        path = hf_hub_download(model, filename, revision=revision)
    expected = _PINS.get(model, {}).get("checksums", {}).get(filename)
    if expected and checksum(Path(path)) != expected:
        _log.warning("%s of %s is damaged. Downloading it again.", filename, model)
        with suppress(Exception):  # The client would blame our flag, where the network is at fault.
            hf_hub_download(model, filename, revision=revision, force_download=True)
        if checksum(Path(path)) != expected:
            raise OSError(f"{filename} is damaged, and couldn't be downloaded again")
    return Path(path)


def cannot_load(model: str, cause: BaseException) -> ModelError:
    """The one message for a model that can't be had."""
    return ModelError(
        f"Can't download or load the model {model!r}: {reason_of(cause)}. {if_damaged(model)}"
        "Check its name and this machine's connection to huggingface.co, or give the folder of a "
        "saved model."
    )


def reason_of(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__


def if_damaged(model: str) -> str:
    """A sentence of advice, for a model that is in the hub's cache."""
    from huggingface_hub import constants

    folder = Path(constants.HF_HUB_CACHE, "models--" + model.replace("/", "--"))
    if not os.path.lexists(folder):
        return ""
    return f"If its files are damaged, delete {folder} to have them downloaded again. "
