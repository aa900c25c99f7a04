"""Which of a conversation's images the question is about."""

from veridical.guard.exchange import Conversation
from veridical.perception.pdf import is_pdf
from veridical.reasoning.gate.need import image_need
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Count, atoms


def in_focus(conversation: Conversation) -> list[int]:
    """Indexes of the attachments that may be meant. Only when there is one is it clear."""
    attachments, question = conversation.attachments, conversation.asked
    if len(attachments) < 2:
        return list(range(len(attachments)))
    if len(attachments) == 2 and question.of_a_pair.needs_both:
        return [0, 1]
    newest = min(attachment.turn for attachment in attachments)
    latest = [at for at, attachment in enumerate(attachments) if attachment.turn == newest]
    named = {len(latest) - 1 if place == -1 else place for place in question.of_a_pair.positions}
    if len(latest) < len(attachments):  # "The second image" may count from either turn.
        looks_back = named or question.tagged.has("earlier") or question.of_a_pair.compares
        return list(range(len(attachments))) if looks_back else latest
    # "The second page" may lie in any PDF, and a record takes its values from every page.
    has_pdf = any(is_pdf(attachment.data) for attachment in attachments)
    if named and (has_pdf or question.task == "extract"):
        return latest
    return [at for at in latest if named == {at}] or latest


def looks_again(question: Question) -> bool:
    """Whether a later turn's question is plainly about an earlier turn's image."""
    if not (need := image_need(question)).probability:
        return False
    asked = [question.goal.counted, *(atoms(question.goal.if_yes) if question.goal.if_yes else [])]
    return need.points or any(isinstance(atom, Count) and atom.kind.within for atom in asked)
