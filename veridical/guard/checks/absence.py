"""Whether a turn with no image needed one, and whether its answer makes one up."""

from veridical.guard.checks.grounds import Sources
from veridical.guard.checks.lost_images import find_loss
from veridical.guard.checks.result import CannotCheck
from veridical.guard.exchange import Conversation
from veridical.guard.report import Finding
from veridical.reasoning.gate.heads import Encode
from veridical.reasoning.gate.need import LIKELY, POSSIBLE, Need, image_need
from veridical.reasoning.gate.stance import Stance, read_stance
from veridical.reasoning.text.answer import Answer

_SEES, _SURELY_SEES = 0.23, 0.9
_NEEDS = "The question needs an image, and the request holds none. Attach the image and ask again."


class Absence:
    """For a request whose newest turn has no image."""

    def __init__(self, conversation: Conversation, encode: Encode) -> None:
        self._conversation, self._encode = conversation, encode
        self._loss = loss = find_loss(conversation)
        question = loss.rest if loss and loss.place == "question" else conversation.question
        self._sources = Sources(conversation, question)
        if conversation.image_required and not conversation.attachments:
            self._need = Need(1, points=True)
        elif loss:
            self._need = loss.need(question, encode)
        else:
            self._need = Need() if conversation.attachments else image_need(question, encode)

    @property
    def is_possible(self) -> bool:
        return self._need.probability >= POSSIBLE or self._loss is not None

    def before_asking(self) -> Finding | None:
        conversation = self._conversation
        is_alone = not (conversation.context or conversation.results or conversation.attachments)
        is_plain = self._need.is_plain and is_alone and not self._sources.has_brief()
        is_plain = is_plain and not conversation.has_tools
        return self._finding() if conversation.image_required or is_plain else None

    def judge(self, whole: Answer) -> Finding | None:
        if not self.is_possible:
            return None
        stance = read_stance(answer := whole.final.strip(), self._encode)
        if not (stance.claims_to_see(_SEES) and self._is_unfounded(answer, stance)):
            return None
        if whole.used_hosted_tools:
            raise CannotCheck(
                "opaque_image", "A hosted tool ran, and may have shown the model an image."
            )
        return self._finding()

    def _is_unfounded(self, answer: str, stance: Stance) -> bool:
        need, sources = self._need, self._sources
        if self._conversation.image_required:
            return True
        if need.probability < (POSSIBLE if stance.refers and not need.points else LIKELY):
            # A tool's screenshot was lost, and the answer says what is in it.
            is_lost = self._loss is not None and self._loss.place != "question"
            is_seen = stance.refers or (need.points and stance.sees > _SURELY_SEES)
            return is_lost and is_seen and not sources.hold(answer)
        if sources.hold(answer):
            return False
        return need.points or stance.refers or not sources.may_be_meant(answer)

    def _finding(self) -> Finding:
        message = self._loss.message if self._loss else _NEEDS
        return Finding(kind="missing_image", strength="sure", message=message)
