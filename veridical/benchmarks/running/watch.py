"""The guard as the benchmark runs it: with perception timed, and at several levels of caution."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from functools import partial

from veridical._errors import InputError
from veridical.guard.engine import Engine, models_of
from veridical.guard.exchange import Attachment, Conversation
from veridical.guard.report import Report
from veridical.guard.settings import Settings
from veridical.perception.images.decode import UnreadableImageError, inspect
from veridical.perception.needs import Needs
from veridical.perception.perceiver import Perceiver
from veridical.perception.scene import Scene
from veridical.perception.shared import shared
from veridical.reasoning.rules.decide import only_answer
from veridical.reasoning.rules.tree import plain

CAUTIONS = (-3.0, -2.0, -1.0, 0.0, 1.0, 2.0)


class Watch:
    def __init__(self, settings: Settings) -> None:
        """The models are loaded at the first image."""
        self.settings = settings
        self._perception = shared(Perceiver, *models_of(settings))
        self._seconds: dict[bytes, float] = {}
        unlogged = settings.model_copy(update={"audit_log": None})
        self._engines = {c: Engine(unlogged, partial(self._perceive, c)) for c in CAUTIONS}
        self.engine = self._engines[0]

    def load(self) -> Perceiver:
        return self._perception.load()

    async def scenes(self, images: Sequence[bytes]) -> tuple[list[Scene], float]:
        """And the time that perception took over them, whenever that was."""
        scenes = []
        for data in images:
            try:
                inspect(data, self.settings.max_image_mpx)
            except UnreadableImageError as error:
                raise InputError(f"An image can't be used. {error}") from error
            self.load()
            scenes.append(await asyncio.wrap_future(self.engine.scenes.start(data)))
        return scenes, sum(self._seconds[hashlib.sha256(data).digest()] for data in images)

    def check(self, images: Sequence[bytes], prompt: str, answer: str, caution: float) -> Report:
        conversation = Conversation(prompt, tuple(map(Attachment, images)))
        return self._engines[caution].check(conversation, answer)

    def derive(self, image: bytes, prompt: str) -> str | None:
        """What the rules make of a question, with no VLM."""
        scene = self.load()(image, Needs(symbols=True))
        rules = (rule for rule in self.engine.rules if rule.applies_to(plain(prompt)))
        return next(filter(None, (only_answer(rule, scene) for rule in rules)), None)

    def _perceive(self, caution: float, data: bytes, needs: Needs) -> Scene:
        start = time.monotonic()
        scene = self.load()(data, needs, caution)
        self._seconds.setdefault(hashlib.sha256(data).digest(), time.monotonic() - start)
        return scene
