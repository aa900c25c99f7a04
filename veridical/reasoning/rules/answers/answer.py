"""An answer's values, as rules read them: its JSON, its number, its yes or no. None is unknown."""

from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice

from veridical.reasoning.languages.nouns import colour_of, kind_of
from veridical.reasoning.reader import labels
from veridical.reasoning.rules.answers.parts import Part
from veridical.reasoning.rules.answers.reply import Reply
from veridical.reasoning.rules.answers.saying import Sayings
from veridical.reasoning.rules.answers.values import leaves, points_in, truth_of
from veridical.reasoning.rules.answers.wording import sort
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span, blanked
from veridical.reasoning.text.fields import key_words
from veridical.reasoning.text.limits import MAX_CHARACTERS

_SAMPLE_CHARACTERS = 400


class AnswerValues:
    def __init__(self, answer: Answer, tool_call: int | None = None) -> None:
        """For a tool call, `answer` holds its arguments."""
        self.tool_call = tool_call
        self.is_too_long = len(answer.text) > MAX_CHARACTERS
        self._answer = replace(answer, text="") if self.is_too_long else answer
        self.lacks_json = not (self._answer.json or self.is_too_long)
        self.says = cache(self._says)

    @cached_property
    def document(self) -> object:
        """None unless it holds one JSON object or list, alone, in a code fence or amid prose."""
        first, *others = [each.data for each in self._answer.json] or [None]
        return first if all(other == first for other in others) else None

    @property
    def is_legible(self) -> bool:
        """It is plain which fields it has, if any."""
        return self.lacks_json or self.document is not None

    @cached_property
    def whole(self) -> Part:
        """Its JSON, or else its text."""
        return Part((), self._answer.final.strip() if self.lacks_json else self.document)

    def span_of(self, part: Part) -> Span | None:
        """Of a leaf. Of a key that comes twice, the last counts."""
        leaves = (leaf for each in self._answer.json[-1:] for leaf in each.fields())
        return {leaf.path: leaf.span for leaf in leaves}.get(part.pointer)

    @cached_property
    def points(self) -> frozenset[str]:
        return points_in(self.document)

    @property
    def number(self) -> Fraction | None:
        return self._reply.number

    @property
    def truth(self) -> bool | None:
        return self._reply.truth

    @property
    def text(self) -> str | None:
        return self._reply.text

    @cached_property
    def in_english(self) -> str:
        """Its bare word, if that is a noun or a colour of another language that we know."""
        if self.text is None or (language := self._reply.answer.language) == "en":
            return ""
        kind = kind_of(self.text, language)
        return kind.name if kind else colour_of(self.text, language) or ""

    @cached_property
    def _reply(self) -> Reply:
        """Of its JSON's only value, of the option that it picks, or else of its prose."""
        answer = self._answer
        if answer.json:
            values = [value for _, value in islice(leaves(self.document), 2)]
            has_other = any(map(str.isdigit, self._around_json(answer.final)))
            is_alone = len(values) == 1 and values[0] is not None and not has_other
            answer = replace(answer, text=str(values[0]) if is_alone else "")
        if answer.conclusion and answer.conclusion.choice:
            option = answer.conclusion.choice[0]
            answer = replace(answer, text=option, question=answer.question.without_options())
        return Reply(answer)

    def _around_json(self, text: str) -> str:
        text = blanked(text, (each.span for each in self._answer.json))
        return text.replace("```json", "\n").replace("```", "\n") if self._answer.json else text

    @cached_property
    def _sayings(self) -> Sayings:
        answer, reply = self._answer, self._reply
        text = self._around_json(blanked(answer.final, answer.taken_back)).strip()
        text = text.strip('"“”') if text.count('"') <= 2 else text
        if self.document is not None:
            text = "\n\n".join([f"{text}.", *(_statement(*leaf) for leaf in leaves(self.document))])
        gone = "\n".join(answer.final[slice(*span)] for span in answer.taken_back)
        language = self._language()
        return Sayings(answer.question, text, gone, language, reply.has_yes_or_no, reply.truth)

    def _language(self) -> str:
        """That of the sentences in its JSON, if it has any."""
        values = (value for _, value in leaves(self.document))
        phrases = [each for each in values if isinstance(each, str) and len(each.split()) > 2]
        if not phrases:
            return self._answer.language
        sample = " ".join(phrases)[:_SAMPLE_CHARACTERS]
        return self._answer.question.reader.read(sample, labels.ANSWER).language

    def takes_up(self, phrase: str) -> bool:
        """It says the phrase, or denies it in so many words."""
        return bool(self.says(phrase)) or self._sayings.denies(phrase)

    def _says(self, phrase: str) -> bool | None:
        return self._sayings.says(phrase) if self.is_legible else None


def _statement(key: str, value: object) -> str:
    name = key_words(key)
    if (truth := truth_of(value)) is not None:
        return name if truth else f"not {name}"
    if name.lower() in sort("headings"):
        return f"perhaps {value}"
    return "" if value is None else f"{name}: {value}"
