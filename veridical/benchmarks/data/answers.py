"""A question's right answers, from whichever of the columns have them."""

import re
from collections import Counter

from veridical.benchmarks.data.records import Record, literal, show

_LIST_OF_TEXT = re.compile(r"""\s*\[\s*['"]""")  # [1, 2] may be one answer: a point or a range.


def answers_of(record: Record, columns: tuple[str, ...]) -> list[str]:
    """Any of them is right. The one that is given most often comes first."""
    given = {name: texts for name in columns if (texts := _texts(record, name))}
    if not given:
        return []
    (name, texts), *others = given.items()
    for other, other_texts in others:
        if not {*map(str.casefold, texts)} & {*map(str.casefold, other_texts)}:
            raise record.error(
                f"{name} is {show(texts[0])} but {other} is {show(other_texts[0])}. Keep one of "
                "the columns. For recorded answers, call the model's reply 'answer' and the key "
                "'truth'."
            )
    every = [text for each in given.values() for text in each]
    spelling = {text.casefold(): text for text in reversed(every)}
    return [spelling[text] for text, _ in Counter(map(str.casefold, every)).most_common()]


def _texts(record: Record, name: str) -> list[str]:
    value = record.get(name)
    if isinstance(value, str) and _LIST_OF_TEXT.match(value):
        value = literal(value.strip()) or value
    texts = (record.as_text(each, name) for each in (value if isinstance(value, list) else [value]))
    return [text for text in texts if text]
