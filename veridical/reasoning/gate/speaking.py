"""Whether an answer that came with an image speaks of it. In doubt, it does."""

import re

from veridical.reasoning.gate.heads import Encode
from veridical.reasoning.gate.need import ABOUT_THE_IMAGE, image_need
from veridical.reasoning.gate.stance import read_stance
from veridical.reasoning.languages.words import FUNCTION_WORDS, has, pattern, words, words_in
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.stems import content

_OF_ITSELF = re.compile(
    r"(?i)\W*(?:(?:i['’]m sorry|sorry|i apologi[sz]e|unfortunately)\W+(?:but )?)?"
    r"(?:please\b|(?:i|we)\b.{0,12}?(?:n['’]t|not|unable|decline)\b"
    r"(?! (?:see|spot|find|notice|think)\b)(?!.*\bbut\b))"
)
_THE_FIGURE = re.compile(rf"(?i)\b(?:the|this) (?:\w+ )?{pattern('figures')}")
_MOST_TERSE_WORDS = 2


def speaks_of_image(answer: Answer, printed: str, encode: Encode) -> bool:
    """Not so a refusal, a question back, manners, a poem, or a fact that needs no picture."""
    question, is_data = answer.question, bool(answer.json or answer.fields or "```" in answer.final)
    is_asked = any(sentence.is_question for sentence in question.sentences)
    said = [each.text for each in answer.sentences if not _OF_ITSELF.match(each.text)]
    if not (
        is_asked and len(answer.final.split()) <= _MOST_TERSE_WORDS
    ):  # "Good" may be what was asked for.
        said = [text for text in said if not _is_manners(text)]
    if not is_data and (answer.tool_calls or not said):
        return False
    refers = read_stance(". ".join(said), encode).refers
    if refers or has(question.text, "creating"):
        return refers
    is_pointed = (
        question.names_image or question.wants_description or _THE_FIGURE.search(question.stem)
    )
    is_terse = len(words_in(question.stem)) <= _MOST_TERSE_WORDS
    if is_data or is_pointed or is_terse or (question.concerns_text and not question.invents):
        return True
    if content(question.text) & content(printed):
        return True
    return image_need(question.text, encode).probability >= ABOUT_THE_IMAGE


def _is_manners(sentence: str) -> bool:
    rest = set(words_in(sentence)) - FUNCTION_WORDS - {"re", "ll", "m", "s"}
    return bool(rest) and rest <= words("chatter", "acknowledging") - {"answer"}
