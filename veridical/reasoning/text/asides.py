"""The parts of an answer that aren't said to its reader: private thinking, and code."""

import re

# Where the chat template opens the block, a reply has only the closing tag.
THINKING = (
    r"(?s:<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)"
    r"|\A(?:(?!</?think(?:ing)?>).)*+</think(?:ing)?>)"
)
CODE = r"(?s:```.*?(?:```|\Z))"
CODE_BUT_JSON = rf"(?!```json){CODE}"
_THINKING = re.compile(THINKING)


def blank(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for each match, so that the rest keeps its place."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def without_thinking(answer: str) -> str:
    return blank(_THINKING, answer) if "think" in answer else answer
