"""Whether an answer that came with an image speaks of it. In doubt, it does."""

from veridical.reasoning.gate.lost import find_trace
from veridical.reasoning.gate.need import ABOUT_THE_IMAGE
from veridical.reasoning.reader import screen
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.statements.reading import OPEN_TASKS
from veridical.reasoning.text.stems import content

_SEES = 0.3
_MOST_TERSE_WORDS = 2


def refers(answer: Answer) -> bool:
    """In so many words."""
    return any(each.tagged.kind == "sees" and each.marks("pic") for each in answer.sentences)


def speaks_of_image(answer: Answer, printed: str) -> bool:
    """Not so a refusal, a question back, manners, a poem, or a fact that needs no picture."""
    question, is_data = (
        answer.question,
        bool(answer.json or answer.written or "```" in answer.final),
    )
    if not is_data and answer.tool_calls:
        return False
    if refers(answer):
        return True
    # "Good" may be what was asked for.
    is_terse = len(answer.final.split()) <= _MOST_TERSE_WORDS and question.task not in OPEN_TASKS
    idle = ("admits", "declines", *(() if is_terse else ("manners",)))
    is_idle = all(each.tagged.chance(*idle) > 1 - _SEES for each in answer.sentences)
    if is_idle and not is_data:
        return False
    if question.invents:
        return is_data or any(each.tagged.kind == "sees" for each in answer.sentences)
    if is_data or question.is_empty or content(question.text, question.language) & content(printed):
        return True
    # A problem that seems to hold its own data may still rest on the figure that it names.
    if question.tagged.with_role("pic") or find_trace(question.stem):
        return True
    is_likely = screen.log_odds("needs", question.asking) >= 0
    return is_likely or 1 - question.tagged.chance("none") >= ABOUT_THE_IMAGE
