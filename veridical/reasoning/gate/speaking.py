"""Whether an answer that came with an image speaks of it. In doubt, it does."""

from veridical.perception.scene import Scene
from veridical.reasoning.gate.heads import Encode
from veridical.reasoning.gate.need import ABOUT_THE_IMAGE, image_need
from veridical.reasoning.gate.stance import read_stance
from veridical.reasoning.languages.words import has
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.stems import content

_SURELY_SEES = 0.9


def speaks_of_image(answer: Answer, scene: Scene, encode: Encode) -> bool:
    """Not so a refusal, a question back, a greeting, a poem, or a fact that needs no picture."""
    question, is_data = answer.question, bool(answer.json or answer.fields or "```" in answer.final)
    if not is_data and (answer.declines or answer.tool_calls or not answer.sentences):
        return False
    stance = read_stance(answer.final.strip(), encode)
    if stance.refers or has(question.text, "creating"):
        return stance.refers
    is_pointed = question.names_image or question.wants_description or question.concerns_text
    if is_data or is_pointed or has(question.text, "figures"):
        return True
    if len(subject := content(question.text)) < 2 and stance.sees >= _SURELY_SEES:
        return True
    printed = content(" ".join(line.text for line in scene.lines))
    return (
        bool(subject & printed) or image_need(question.text, encode).probability >= ABOUT_THE_IMAGE
    )
