"""Which of a reply's tool calls stand for the answer that a rule is about.

An agent's other calls may have an argument of the same name, so one name isn't enough.
"""

from collections.abc import Collection, Sequence

from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.answers.values import key_in
from veridical.reasoning.rules.tree import Rule
from veridical.reasoning.text.answer import Answer


class Calls:
    def __init__(self, answer: Answer, rules: Sequence[Rule], copying: Collection[object]) -> None:
        """`copying` are the calls of which the page confirms or refutes a value."""
        self._has_one_tool = len(answer.question.tools) == 1
        named = {name for rule in rules for name in rule.fields}
        self._calls: list[tuple[AnswerValues, set[str], bool]] = []
        for at, call in enumerate(answer.tool_calls):
            values = AnswerValues(Answer(call.arguments, question=answer.question), at)
            if isinstance(values.document, dict):
                declared = answer.question.tools.get(call.name, {}).get("properties")
                keys = {*values.document, *(declared if isinstance(declared, dict) else ())}
                own = {name: key for name in named if (key := key_in(keys, name)) is not None}
                self._calls.append((values, {*own}, at in copying or len({*own.values()}) > 1))

    def held_to(self, rule: Rule) -> list[AnswerValues]:
        if rule.reads_prose:
            return []
        if not rule.reads_answer:
            return [values for values, _, _ in self._calls[:1] if rule.reads_print]
        is_meant = rule.fields and (rule.reads_print or self._has_one_tool)
        return [
            values
            for values, fields, is_record in self._calls
            if rule.fields <= fields and (is_record or is_meant)
        ]
