"""Where a value may come from, other than the page."""

import json
import re
from decimal import Decimal
from functools import cached_property

from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import WORD, has
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.fields import json_in
from veridical.reasoning.text.limits import MAX_CHARACTERS
from veridical.reasoning.text.numbers import CENTS, values_in
from veridical.reasoning.text.question import Question

_LEAD, _MOST_ASKED, _MOST_NUMBERS = 60, 2000, 12
_LEAST_LETTERS = 3


class Request:
    """All the text that the model was given."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._prompt = f"{question.instructions}\n{question.text}"[-MAX_CHARACTERS:]

    @cached_property
    def _text(self) -> str:
        schemas = json.dumps(
            [self._question.schema, self._question.tools], default=dict, ensure_ascii=False
        )
        return "\n".join([*self._question.earlier, schemas, self._prompt])[-MAX_CHARACTERS:]

    @cached_property
    def _words(self) -> str:
        return _spaced(self._text)

    @cached_property
    def _values(self) -> set[object]:
        return {*values_in(self._text), *((day,) for d in dates_in(self._text) for day in d.days)}

    def gives(self, value: FieldValue) -> bool:
        if value.date:
            return any((day,) in self._values for day in value.date.days)
        if value.numbers:
            return not self._values.isdisjoint(value.numbers)
        return bool(value.letters) and _spaced(value.text) in self._words

    def turns(self, printed: Decimal, said: Decimal) -> bool:
        """A simple share, or a number that the prompt holds, makes the one amount of the other."""
        given = [each for each in values_in(self._prompt[-_MOST_ASKED:]) if each > 0][
            :_MOST_NUMBERS
        ]
        shares = [1 / Decimal(parts) for parts in (2, 3, 4)]
        for n in given:
            shares += [n, 1 / n, n / CENTS, 1 + n / CENTS, 1 - n / CENTS]
        results = [
            *(printed * share for share in shares),
            *(printed + s * n for n in given for s in (1, -1)),
        ]
        return any(abs(each - said) <= 1 / Decimal(CENTS) for each in results)

    @cached_property
    def _examples(self) -> set[tuple[str, str]]:
        documents = json_in(self._prompt)
        return {(field.key, field.text) for each in documents for field in each.fields()}

    def shows_as_an_example(self, value: FieldValue) -> bool:
        """In a sample of the JSON that is wanted, in the schema, or after "for example"."""
        if len(value.letters) < _LEAST_LETTERS or value.is_chosen:
            return False
        told = (value.schema.get(name, "") for name in ("examples", "example", "description"))
        if (value.field.key, value.field.text) in self._examples or value.text in str([*told]):
            return True
        places = (each.start() for each in re.finditer(re.escape(value.text), self._prompt))
        return any(has(self._prompt[max(0, at - _LEAD) : at], "examples") for at in places)


def _spaced(text: str) -> str:
    return f" {' '.join(map(folded, WORD.findall(text)))} "
