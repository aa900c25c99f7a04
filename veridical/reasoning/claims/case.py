"""What a kind of claim is given, and what it gives back."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from veridical.perception.needs import Needs
from veridical.perception.scene import Scene
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.claims.figure import OnFigure, on_figure
from veridical.reasoning.documents.document import Document
from veridical.reasoning.looks import Compare, Look
from veridical.reasoning.text.answer import Answer


@dataclass(frozen=True)
class Case:
    answer: Answer
    images: tuple[int, ...]
    """The indexes of those that the answer is about."""
    needs: Needs
    scene: Scene
    """The first look at the first image, by those needs. Empty where several aren't pages."""
    document: Document
    """The same images, as pages."""

    @cached_property
    def on_figure(self) -> OnFigure | None:
        """None unless the picture is a chart, a table, a screen or a receipt."""
        return on_figure(self.answer, self.scene, len(self.images) > 1)

    @property
    def is_a_form(self) -> bool:
        """It fills in fields from a PDF. Its strings then needn't be read as sentences."""
        return bool(self.scene.page and self.answer.is_json and not self.answer.lone_value)

    @property
    def is_a_bill(self) -> bool:
        return bool(self.on_figure and self.on_figure.has_a_total)


Claims = Generator[Claim | Look | Compare | None, Any, None]
"""A kind yields each of its claims, and a request whenever it needs more facts. None is a pause."""
Kind = Callable[[Case], Claims]
