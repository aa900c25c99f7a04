"""What all requests share: the settings, the checks and the process's models."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from importlib import import_module
from pathlib import Path

from veridical import _forks
from veridical.guard.audit import Audit, Event
from veridical.guard.checks.base import Request
from veridical.guard.checks.claims import Claims
from veridical.guard.checks.delivery import Delivery
from veridical.guard.checks.distractors import Distractors
from veridical.guard.checks.follow_ups import FollowUps
from veridical.guard.checks.own import OwnCheck, load_check
from veridical.guard.checks.presence import Presence
from veridical.guard.checks.rules import Rules
from veridical.guard.checks.shortfalls import with_shortfalls
from veridical.guard.checks.tool_calls import ToolCalls
from veridical.guard.checks.usability import Usability
from veridical.guard.driver import Driver
from veridical.guard.exchange import Conversation
from veridical.guard.loop import Checks, Review
from veridical.guard.reading import encoder_in, reader_in
from veridical.guard.report import Report
from veridical.guard.routes.arrival import Routes
from veridical.guard.settings import Settings
from veridical.perception.images.decode import UnreadableImageError, inspect
from veridical.perception.models.bundle import detector_in
from veridical.perception.models.runtime import Device, onnxruntime
from veridical.perception.pdf import is_pdf
from veridical.perception.perceiver import Perceiver
from veridical.perception.queue import Perceive, Queue
from veridical.perception.shared import Perception, shared
from veridical.reasoning.rules.files import load_rules
from veridical.reasoning.text.answer import Answer

_BUILT_IN: Checks = [Delivery, Presence, Usability, Claims, Distractors, FollowUps, ToolCalls]

Models = tuple[str, Device, Path | None, Path | None]


def models_of(settings: Settings) -> Models:
    """A `Perceiver`'s arguments. Engines that agree on them share one."""
    return settings.detector, settings.device, settings.calibration, settings.models


class Engine:
    def __init__(self, settings: Settings, perceive: Perceive | None = None) -> None:
        """`perceive` stands in for the real models."""
        if settings.models:
            detector_in(settings.models)
        self.settings = settings
        self.rules = load_rules(settings.rules) if settings.rules else ()
        own = (partial(OwnCheck, path, load_check(path)) for path in settings.checks)
        checks: Checks = [*_BUILT_IN, self._rules_check, *own]
        self._checks = [with_shortfalls(make) for make in checks]
        self._is_stand_in = perceive is not None
        self._perception: Perception[Perceive] = (
            Perception(lambda: perceive, settings.device)
            if perceive
            else shared(Perceiver, *models_of(settings))
        )
        self.reader = reader_in(settings.models)
        self.routes = Routes()
        self.listeners: list[Callable[[Event], None]] = []
        """Each is told of every verdict."""
        if settings.audit_log:
            self.listeners.append(Audit(settings.audit_log))

    @property
    def scenes(self) -> Queue:
        return self._perception.queue()

    @property
    def is_ready(self) -> bool:
        return self._is_stand_in or self._perception.is_loaded()

    def load(self, for_pictures: bool = True) -> Perceive:
        """Loads the models, once. Raises `ModelError` if they can't be had. PDFs need fewer."""
        encoder = encoder_in(self.settings.models)
        if not (self._is_stand_in or self._perception.is_loaded(for_pictures)):
            with _forks.WORK, ThreadPoolExecutor(1) as beside:
                # These import their own modules in circles, which two threads can't do at once.
                import_module("huggingface_hub.file_download")
                onnxruntime()
                reading = beside.submit(encoder.load)
                self._perception.load(for_pictures)
            reading.result()
        if not self._is_stand_in:
            encoder.load()
        return self._perception.load(for_pictures)

    def begin(self, conversation: Conversation) -> Driver:
        """Begins on a request. Raises `TooLargeError` for an image past the limit."""
        for attachment in conversation.attachments:
            if attachment.data is not None:
                if is_picture := not is_pdf(attachment.data):
                    with suppress(UnreadableImageError):  # The report says so.
                        inspect(attachment.data, self.settings.max_image_mpx)
                self.load(is_picture)  # Here, so that a first download isn't a late check.
        review = Review(replace(conversation, reader=self.reader), self.settings, self._checks)
        return Driver(review, self.scenes, self.settings.timeout_s, self._tell)

    def check(self, conversation: Conversation, answer: str) -> Report:
        """Judges a given answer, with no call to any model but our own."""
        with _forks.WORK:
            driver = self.begin(conversation)
        return driver.judge([Answer(answer)])

    def _rules_check(self, request: Request) -> Rules:
        return Rules(self.rules, date.today(), request)

    def _tell(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)
