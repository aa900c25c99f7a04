"""The embedded VLM: a Transformers image-text-to-text model."""

import copy
import functools
import hashlib
import logging
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache
from PIL import Image

from veridical._errors import InputError
from veridical._models import cannot_load, fetch, require_models_extra, revision_of
from veridical.perception.models.runtime import Device
from veridical.perception.sources.objects.base import torch_device

Message = tuple[str, Sequence[str | Image.Image]]
"""A role and its parts."""

_CACHED_IMAGES = 32


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float = 0
    top_p: float = 1
    seed: int | None = None
    stop: Sequence[str] = ()


@dataclass(frozen=True)
class Completion:
    text: str
    prompt_tokens: int
    completion_tokens: int
    was_cut: bool


class Vlm:
    """For one thread at a time."""

    def __init__(self, name: str, device: Device) -> None:
        require_models_extra("The embedded VLM")
        fetch(name, "config.json")  # A wrong name fails here, before the slow imports.
        logging.getLogger("veridical").info("Loading %s", name)
        place = torch_device(device)
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        try:
            # Split into tiles, one image would take a CPU 17 times as long.
            self._processor = _pretrained(
                transformers.AutoProcessor, name, do_image_splitting=False
            )
            # Most CPUs only emulate bfloat16, and slowly.
            dtype = torch.bfloat16 if place.type == "cuda" else torch.float32
            self._model = _pretrained(transformers.AutoModelForImageTextToText, name, dtype=dtype)
        except Exception as error:
            raise cannot_load(name, error) from error
        self._model.to(place)
        _remember_images(self._model.base_model)
        self.name = name
        markup = sorted(self._processor.tokenizer.get_added_vocab(), key=len, reverse=True)
        self._markup = re.compile("|".join(re.escape(t) for t in markup if t.strip()) or "(?!)")

    def prepare(self, messages: Sequence[Message]) -> Any:
        """The model's inputs. Raises `InputError` if they leave no room for an answer."""
        chat = [{"role": role, "content": [*map(self._part, parts)]} for role, parts in messages]
        inputs = self._processor.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        )
        if self._room(inputs) < 1:
            raise InputError(f"The conversation is too long for {self.name}. Shorten it.")
        return inputs.to(self._model.device, dtype=self._model.dtype)

    def generate(
        self, inputs: Any, sampling: Sampling, on_text: Callable[[str], None], stop: threading.Event
    ) -> Completion:
        """Gives `on_text` each new piece of the text, and ends early once `stop` is set."""
        import torch

        start = inputs["input_ids"].shape[1]
        held_back = max((len(text) - 1 for text in sampling.stop), default=0)
        sent = 0

        def text_of(ids: Any) -> tuple[str, bool]:
            text = self._processor.decode(ids[0, start:], skip_special_tokens=True).lstrip()
            ends = [at for ending in sampling.stop if (at := text.find(ending)) >= 0]
            return text[: min(ends, default=len(text))], bool(ends)

        def after_token(ids: Any, scores: Any, **_: Any) -> Any:
            nonlocal sent
            text, has_ended = text_of(ids)
            # Half a character, or half a stop string, waits for its other half.
            safe = len(text.rstrip("\ufffd")) - held_back
            if safe > sent:
                on_text(text[sent:safe])
                sent = safe
            return torch.tensor([has_ended or stop.is_set()], device=ids.device)

        if sampling.seed is not None:
            torch.manual_seed(sampling.seed)
        limit = min(sampling.max_tokens, self._room(inputs))
        how: dict[str, Any] = {"do_sample": sampling.temperature > 1e-3}
        if how["do_sample"]:
            how |= {"temperature": sampling.temperature, "top_p": sampling.top_p}
        ids = self._model.generate(
            **inputs, max_new_tokens=limit, stopping_criteria=[after_token], **how
        )
        text, has_ended = text_of(ids)
        if text[sent:]:
            on_text(text[sent:])
        last_ids = torch.tensor(self._model.generation_config.eos_token_id or []).flatten().tolist()
        was_cut = not has_ended and int(ids[0, -1]) not in last_ids
        return Completion(text, start, ids.shape[1] - start, was_cut)

    def _room(self, inputs: Any) -> int:
        context = self._model.config.get_text_config().max_position_embeddings
        return int(context - inputs["input_ids"].shape[1])

    def _part(self, part: str | Image.Image) -> dict[str, Any]:
        if not isinstance(part, str):
            return {"type": "image", "image": part}
        # A user's "<image>" is text, and must not become the template's token.
        text = self._markup.sub(lambda token: f"{token[0][0]} {token[0][1:]}", part)
        return {"type": "text", "text": text.encode(errors="replace").decode()}


def _pretrained(loader: Any, name: str, **options: Any) -> Any:
    """From the cache when it is whole, so that a start needs no network."""
    options["revision"] = revision_of(name)
    try:
        return loader.from_pretrained(name, local_files_only=True, **options)
    except Exception:
        return loader.from_pretrained(name, **options)


def _remember_images(model: Any) -> None:
    """Encoding an image is most of a short answer's time, and a chat sends it every turn."""
    encode = getattr(model, "get_image_features", None)
    if encode is None:
        return
    cache: LRUCache[bytes, Any] = LRUCache(_CACHED_IMAGES)

    @functools.wraps(encode)  # Transformers reads its signature.
    def cached(*args: Any, **options: Any) -> Any:
        digest = hashlib.sha256()
        for value in (*args, *options.values()):
            is_tensor = hasattr(value, "numpy")
            digest.update(repr(value.shape if is_tensor else value).encode())
            digest.update(value.float().cpu().numpy().tobytes() if is_tensor else b"")
        if (key := digest.digest()) not in cache:
            cache[key] = encode(*args, **options)
        return copy.copy(cache[key])

    model.get_image_features = cached
