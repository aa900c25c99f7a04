"""The reader takes a few sentences at a time. These are the ones of a long request that ask."""

from itertools import islice

from veridical.reasoning.languages.words import has
from veridical.reasoning.text.sentences import sentence_spans

_MOST_CHARACTERS, _MOST_SEARCHED = 400, 4000
_LEAST_LETTERS = 0.6
_GAP = "\n…\n"


def asking_part(text: str) -> str:
    """Its questions, its two ends and its first word of a picture, with a mark for the rest."""
    if len(text := text.strip()) <= _MOST_CHARACTERS:
        return text
    said = [text[start:end] for start, end in sentence_spans(text)]
    prose = [at for at, each in enumerate(said) if not _is_data(each)]
    asking = [at for at in prose if said[at][-1] in "?？"]
    naming = islice((at for at in prose if has(said[at], "images")), 1)
    wanted = [*asking[-1:], *prose[-1:], *prose[:1], *naming, *prose[1:2], *asking[:1], *prose[-3:]]
    kept, room = dict[int, str](), _MOST_CHARACTERS
    for at in dict.fromkeys(wanted):
        if len(part := shortened(said[at], _MOST_CHARACTERS // 2)) <= room:
            kept[at], room = part, room - len(part)
    joints = ((" " if at - 1 in kept or not at else _GAP) + kept[at] for at in sorted(kept))
    excerpt = "".join(joints) + _GAP * (len(said) - 1 not in kept)
    return excerpt.strip() if kept else shortened(text, _MOST_CHARACTERS // 2)


def picture_sentences(text: str) -> list[str]:
    """The first and the last that have a word for a picture."""
    text = shortened(text, _MOST_SEARCHED)
    if not has(text, "images"):
        return []
    said = (text[start:end] for start, end in sentence_spans(text))
    found = [shortened(each, _MOST_CHARACTERS // 2) for each in said if has(each, "images")]
    return list(dict.fromkeys(found[:1] + found[-1:]))


def _is_data(line: str) -> bool:
    """A row of a table, or a line of JSON or of a log."""
    letters, parts = sum(map(str.isalpha, line)), sum(map(line.count, ",;|\t"))
    is_row = parts >= 2 and (line.count(" ") < parts or "|" in line or "\t" in line)
    return is_row or letters < _LEAST_LETTERS * len(line)


def shortened(text: str, most: int) -> str:
    """Its two ends."""
    return text if len(text) <= most else f"{text[: most // 2 - 2]} … {text[2 - most // 2 :]}"
