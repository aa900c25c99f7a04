"""Getting models onto this machine: the hub, the cache folder and the `models` extra."""

import logging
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


def fetch(model: str, filename: str) -> Path:
    """One file of a hub model or a model folder. The hub is asked only if it isn't cached."""
    if Path(model).is_dir():
        path = Path(model, filename)
        if not path.is_file():
            raise ModelError(f"The folder {model} has no {filename}. Name a saved model's folder.")
        return path

    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(model, filename)
        if isinstance(cached, str):
            return Path(cached)
        logging.getLogger("veridical").info("Downloading %s of %s", filename, model)
        return Path(huggingface_hub.hf_hub_download(model, filename))
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        raise cannot_load(model, error) from error


def cannot_load(model: str, cause: BaseException) -> ModelError:
    """The one message for a model that can't be had."""
    reason = str(cause).strip().partition("\n")[0].rstrip(".")[:200] or type(cause).__name__
    return ModelError(
        f"Can't download or load the model {model!r}: {reason}. Check its name and this "
        "machine's connection to huggingface.co, or give the folder of a saved model."
    )
