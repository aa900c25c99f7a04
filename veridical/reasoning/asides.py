"""The parts of an answer that aren't said to its reader: private thinking, and code."""

import re

THINKING = r"(?s:<think>.*?(?:</think>|\Z))"
CODE = r"(?s:```.*?(?:```|\Z))"
CODE_BUT_JSON = rf"(?!```json){CODE}"


def blank(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for each match, so that the rest keeps its place."""
    return pattern.sub(lambda match: " " * len(match[0]), text)
