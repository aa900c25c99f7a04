"""`Guard`: the checks, for an answer that the caller already has."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from veridical._errors import InputError, TooLargeError
from veridical.guard.engine import Engine
from veridical.guard.exchange import Attachment, Conversation
from veridical.guard.report import Report
from veridical.guard.settings import Settings
from veridical.perception.images.decode import (
    CorruptImageError,
    OpaqueImageError,
    encode,
    inspect,
    to_rgb,
)
from veridical.perception.pdf import is_pdf, page_count

ImageInput = str | os.PathLike[str] | bytes | Image.Image


class Guard:
    """Safe to share between threads. It loads its models when it first meets an image."""

    def __init__(self, settings: Settings | None = None) -> None:
        if not isinstance(settings, Settings | None):
            raise InputError(f"settings must be a Settings, not a {type(settings).__name__}.")
        self._engine = Engine(settings or Settings())

    def check(self, images: Iterable[ImageInput] = (), *, question: str, answer: str) -> Report:
        """Judges an answer as the proxy would, with no call to the model that gave it.

        Images are paths, bytes or PIL images, and may be PDFs. Raises `VeridicalError` for one
        that can't be read, is no image or is too large, and when a model can't be loaded.
        """
        return check(self._engine, images, question, answer)


def check(engine: Engine, images: Iterable[ImageInput], question: str, answer: str) -> Report:
    for name, text in (("question", question), ("answer", answer)):
        if not isinstance(text, str):
            raise InputError(f"{name} must be a string, not a {type(text).__name__}.")
    if isinstance(images, str | bytes) or not isinstance(images, Iterable):
        raise InputError("images must be a list, even of one image: images=[image].")
    attachments = tuple(
        Attachment(read_image(image, f"Image {at}", engine.settings))
        for at, image in enumerate(images)
    )
    return engine.check(Conversation(question, attachments), answer)


def read_image(image: ImageInput, name: str, settings: Settings) -> bytes:
    """The bytes of an image or a PDF. `name` is for messages, unless it has a path."""
    if isinstance(image, str | os.PathLike):
        name = os.fspath(image)
    try:
        data = _bytes_of(image, settings)
        if is_pdf(data):
            page_count(data)
        else:
            with suppress(CorruptImageError, OpaqueImageError):  # For the report, not the caller.
                inspect(data, settings.max_image_mpx)
    except InputError as error:
        raise type(error)(f"{name[:200]}: {error}") from error
    return data


def _encoded(image: Image.Image) -> bytes:
    """Pillow decodes an opened file only now. If it can't, the file is judged as it is."""
    try:
        return encode(to_rgb(image))
    except Exception as error:  # Pillow's plug-ins raise many kinds on a broken file.
        if file := getattr(image, "fp", None):
            file.seek(0)
            return bytes(file.read())
        raise InputError(f"Can't read it: {error}. Open it again, or give its path.") from error


def _bytes_of(image: ImageInput, settings: Settings) -> bytes:
    if isinstance(image, bytes | bytearray | memoryview):
        return bytes(image)
    if not isinstance(image, str | os.PathLike | Image.Image):
        raise InputError(f"Give a path, bytes or a PIL image, not a {type(image).__name__}.")
    if isinstance(image, str) and image.startswith(("http://", "https://", "data:")):
        raise InputError("URLs aren't read. Save the image, and give its path.")
    try:
        if isinstance(image, Image.Image):
            return _encoded(image)
        limit = int(settings.max_body_mb * 2**20)
        with Path(image).expanduser().open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Can't read it: {reason}. Check the path and the file.") from error
    if len(data) > limit:
        raise TooLargeError(f"It is past the limit of {settings.max_body_mb:g} MB (max_body_mb).")
    return data
