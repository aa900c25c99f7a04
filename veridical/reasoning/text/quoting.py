"""Text from an image or an answer, made safe to stand inside a sentence of ours."""

import json

_MAX_QUOTED = 80


def quoted(text: str) -> str:
    short = text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "..."
    return json.dumps(short, ensure_ascii=False)
