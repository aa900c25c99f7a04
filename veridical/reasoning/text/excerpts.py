"""The reader takes a few sentences at a time. These are the ones of a long request that ask."""

from veridical.reasoning.text.sentences import sentence_spans

_MOST_CHARACTERS = 400
_LEAST_LETTERS = 0.6
_GAP = "\n…\n"


def asking_part(text: str) -> str:
    """Its questions, and the sentences at its two ends, with a mark for what is left out."""
    if len(text := text.strip()) <= _MOST_CHARACTERS:
        return text
    said = [text[start:end] for start, end in sentence_spans(text)]
    prose = [at for at, each in enumerate(said) if not _is_data(each)]
    asking = [at for at in prose if said[at][-1] in "?？"]
    kept, room = dict[int, str](), _MOST_CHARACTERS
    for at in dict.fromkeys([*asking[-1:], *prose[-1:], *prose[:2], *asking[:1], *prose[-3:]]):
        if len(part := shortened(said[at], _MOST_CHARACTERS // 2)) <= room:
            kept[at], room = part, room - len(part)
    joints = ((" " if at - 1 in kept or not at else _GAP) + kept[at] for at in sorted(kept))
    excerpt = "".join(joints) + _GAP * (len(said) - 1 not in kept)
    return excerpt.strip() if kept else shortened(text, _MOST_CHARACTERS // 2)


def _is_data(line: str) -> bool:
    """A row of a table, or a line of JSON or of a log."""
    letters, parts = sum(map(str.isalpha, line)), sum(map(line.count, ",;|\t"))
    is_row = parts >= 2 and (line.count(" ") < parts or "|" in line or "\t" in line)
    return is_row or letters < _LEAST_LETTERS * len(line)


def shortened(text: str, most: int) -> str:
    """Its two ends."""
    return text if len(text) <= most else f"{text[: most // 2 - 2]} … {text[2 - most // 2 :]}"
