"""What all requests share: the settings, the models and the cache of scenes."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from veridical.guard.audit import Audit, Event
from veridical.guard.exchange import Answer, Conversation
from veridical.guard.loop import Review, advance
from veridical.guard.report import Report
from veridical.guard.routes.arrival import Routes
from veridical.guard.senses import Senses
from veridical.guard.settings import Settings
from veridical.perception.images.decode import UnreadableImageError, inspect
from veridical.perception.models.bundle import detector_in
from veridical.perception.models.encoder import Encoder
from veridical.perception.models.runtime import Device
from veridical.perception.perceiver import Perceiver
from veridical.perception.queue import Perceive, Queue
from veridical.perception.sources.objects.calibration import load_calibration
from veridical.reasoning.rules.book import load_rules

_encoder_in = cache(Encoder)

Models = tuple[str, Device, Path | None, Path | None]


def models_of(settings: Settings) -> Models:
    """A `Perceiver`'s arguments. Engines that agree on them can share one."""
    return settings.detector, settings.device, settings.calibration, settings.models


class Engine:
    def __init__(self, settings: Settings, perceive: Perceive | None = None) -> None:
        """`perceive` stands in for the real models."""
        if settings.calibration:  # A faulty file is reported now, and not at the first image.
            load_calibration(settings.calibration, settings.detector)
        if settings.models:
            detector_in(settings.models)
        self.settings = settings
        self.rules = load_rules(settings.rules) if settings.rules else ()
        self._perceive = perceive
        self._loading = threading.Lock()
        self.scenes = Queue(lambda data, wish: self.load()(data, wish), settings.device)
        self._encoder = _encoder_in(settings.models)
        self.routes = Routes()
        self.listeners: list[Callable[[Event], None]] = []
        """Each is told of every verdict."""
        if settings.audit_log:
            self.listeners.append(Audit(settings.audit_log))

    @property
    def is_ready(self) -> bool:
        return self._perceive is not None

    def load(self) -> Perceive:
        """Loads the models, once. Raises `ModelError` if they can't be had."""
        with self._loading:
            if self._perceive is None:
                self._encoder.load()
                self._perceive = Perceiver(*models_of(self.settings))
            return self._perceive

    def review(self, conversation: Conversation) -> Review:
        """Begins on a request. Raises `TooLargeError` for an image past the limit."""
        for attachment in conversation.attachments:
            if attachment.data is not None:
                with suppress(UnreadableImageError):  # The report says so.
                    inspect(attachment.data, self.settings.max_image_mpx)
                self.load()  # Here, so that a first download isn't counted as a late check.
        senses = Senses(self.scenes, self._encoder)
        return Review(conversation, senses, self.settings, self._tell, self.rules)

    def check(self, conversation: Conversation, answer: str) -> Report:
        """Judges a given answer, with no call to any model but our own."""
        report = advance(self.review(conversation).steps([Answer(answer)]))
        assert isinstance(report, Report), "only a conversation that allows it is asked again"
        return report

    def _tell(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)
