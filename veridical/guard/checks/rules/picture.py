"""What rules on things need of the one picture in focus: its scene, and the model's yes or no."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PIL import ImageOps

from veridical.guard.checks.base import Request, Steps, Work
from veridical.guard.exchange import Probe
from veridical.perception.boxes import grown
from veridical.perception.images.decode import decode, encode
from veridical.perception.needs import MAX_SECOND_LOOKS, Needs
from veridical.perception.pdf import is_pdf, render
from veridical.perception.scene import Scene
from veridical.reasoning.looks import Look
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.said import Inquiry
from veridical.reasoning.rules.tree import SOURCES, Rule
from veridical.reasoning.text.question import Question

_CROP_PX = 448
_LEAST_MARGIN_PX = 16


class Sight:
    def __init__(self, rules: Sequence[Rule], request: Request) -> None:
        self._request, focus = request, request.in_focus
        self._needs = Needs(
            objects=any(each.kinds for each in rules),
            symbols=any(each.uses("shapes", "numbers") for each in rules),
        )
        self.image = focus[0] if len(focus) == 1 and request.data(focus[0]) is not None else None
        self.replies: dict[Inquiry, bool | None] = {}
        self._is_greedy = True

    def look(self, rule: Rule) -> Steps[Scene | str]:
        """The scene, or why there is none."""
        if len(self._request.in_focus) > 1:
            return "it isn't clear which image it is about"
        if (image := self.image) is None:
            return "the image is a link or a file id"
        if rule.uses(*SOURCES) and is_pdf(self._request.data(image)):
            return "objects, shapes and numbers aren't sought in a PDF"
        scene: Scene = yield Look(image, self._needs)
        labels = sorted({label for kind in rule.kinds for label in kind.labels})
        doubts = [each for each in labels if each in scene.doubtful]
        closer = replace(
            self._needs,
            doubts=frozenset(doubts[:MAX_SECOND_LOOKS]),
            colours=frozenset(labels if rule.uses("coloured") else ()),
            clarity=bool(labels and scene.ceilings),
            nouns=frozenset(labels if scene.takes_nouns else ()),
        )
        scene = yield Look(image, closer)
        if scene.defect:
            return "the image " + (
                "can't be decoded" if scene.defect == "opaque" else "shows nothing"
            )
        return "it isn't clear which page it is about" if scene.page_count > 1 else scene

    def ask(self, inquiry: Inquiry, calls_left: int) -> Steps[None]:
        data = self._request.data(self._request.in_focus[0]) or b""
        picture = (yield Work(partial(render, data))) if is_pdf(data) else decode(data)
        pixels = picture.pixels
        if inquiry.box:
            box = picture.to_reduced(inquiry.box)
            margin = max(_LEAST_MARGIN_PX, max(box[2] - box[0], box[3] - box[1]) // 8)
            pixels = pixels.crop(grown(box, margin, pixels.size))
        if inquiry.box or min(pixels.size) < 2 * _LEAST_MARGIN_PX:
            pixels = ImageOps.pad(pixels, (_CROP_PX, _CROP_PX), color="white")
        prompt, image = f"{inquiry.question} Answer yes or no.", encode(pixels, lossless=False)
        said = yield Probe(prompt, (image,), is_greedy=self._is_greedy)
        if self._is_greedy and not (said and said.text.strip()):
            self._is_greedy = False  # Some models refuse a temperature, or think past the limit.
            if calls_left:
                return
        asked = Question(prompt, reader=self._request.conversation.reader)
        self.replies[inquiry] = AnswerValues(replace(said, question=asked)).truth if said else None
