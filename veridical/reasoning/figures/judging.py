"""Runs the readers over one answer, and gathers their judgements."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from veridical.perception.scene import Scene
from veridical.reasoning.figures.decide import UNKNOWN, Decider, Verdict
from veridical.reasoning.figures.fields import check_field
from veridical.reasoning.figures.prose import stated_amounts, values_in
from veridical.reasoning.figures.questions import check_reply
from veridical.reasoning.figures.ranking import check_rank, direction
from veridical.reasoning.figures.replies import Reply, read_asked, reply_of
from veridical.reasoning.figures.sentences import Statement, blanked, statements
from veridical.reasoning.figures.sums import sums_in
from veridical.reasoning.figures.values import check_value, extreme_in
from veridical.reasoning.languages.words import found_in, has
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.page import Page
from veridical.reasoning.layout.receipts import Receipt
from veridical.reasoning.printed import is_stem_and_leaf, numbers_in
from veridical.reasoning.solver.theory import Judgement
from veridical.reasoning.text.fields import Field, json_fields, table_fields
from veridical.reasoning.text.statements.forms import Claim, Span, Stated

_MAX_CLAIMS = 120
_MAX_STATEMENTS = 200
_MAX_ANSWER_LENGTH = 40_000
_RESULT = re.compile(r"(?:[-+*/×÷−]|\\times|\\frac)[^=\n]{1,80}=[\s\\$€£(*{]{0,9}(\d[\d.,]*)")
_LEAST_LINES = 2
_LEAST_LINES_IN_A_PHOTO = 4


def judge_figure(
    asked: str, answer: str, scene: Scene, is_briefed: bool = False
) -> list[Judgement]:
    """In the order of the answer. At most one is main. Empty where there is no figure.

    `is_briefed` says that a system prompt, a schema or earlier turns go with the question.
    """
    if len(scene.lines) < (_LEAST_LINES_IN_A_PHOTO if scene.is_photo else _LEAST_LINES):
        return []
    figure = Figure(scene)
    question = read_asked(asked)
    is_briefed = is_briefed or asked.strip().rstrip("?. ") != question.text
    receipt = Receipt(figure.page, figure.decider, is_briefed)
    if scene.shows_things and not (receipt.is_one or len(figure.keys) > 2):
        return []

    answer = answer[:_MAX_ANSWER_LENGTH]
    if is_stem_and_leaf(f"{figure.page.text} {asked} {answer}"):
        return []
    fields, json_span = json_fields(answer)
    prose = blanked(answer, [json_span])
    said = [s for s in islice(statements(prose), _MAX_STATEMENTS) if s.text.count("|") < 2]
    reply = Reply(fields[0].text, fields[0].span) if len(fields) == 1 else None
    reply = reply or (None if fields else reply_of(question, said))

    found: list[Judgement] = []
    if reply and (main := check_reply(figure, receipt, question, reply)):
        found.append(_judgement(main.verdict, main.meaning, main.span, main=True))
    if not has(asked, "supposing"):
        is_about = has(asked, "figures") or has(answer[:400], "figures") or bool(scene.plot)
        sides = _side_claims(figure, receipt, [*fields, *table_fields(prose)], said, is_about)
        taken = found[0].claim.span if found else (0, 0)
        results = numbers_in(" ".join(_RESULT.findall(prose)))
        for verdict, span in islice(sides, _MAX_CLAIMS):
            if span[1] <= taken[0] or span[0] >= taken[1]:
                text = answer[slice(*span)]
                is_worked_out = verdict.status == "contradicted" and results & numbers_in(text)
                found.append(_judgement(UNKNOWN if is_worked_out else verdict, text, span))
    return sorted(found, key=lambda judgement: judgement.claim.span)


def is_a_bill(scene: Scene) -> bool:
    return Receipt(Page(scene), Decider(), is_briefed=False).is_one


def _judgement(verdict: Verdict, meaning: str, span: Span, main: bool = False) -> Judgement:
    return Judgement(Claim(Stated(meaning), span, main), verdict.status, verdict.core)


def _side_claims(
    figure: Figure,
    receipt: Receipt,
    fields: Sequence[Field],
    said: Sequence[Statement],
    is_about_figure: bool,
) -> Iterator[tuple[Verdict, Span]]:
    for field in fields:
        if field.text:
            yield check_field(figure, receipt, field), field.span
    for statement in said:
        # A survey's own "would" and "should" hedge nothing.
        if found_in(statement.text, "value_hedges") - figure.page.words:
            continue
        if receipt.is_one and not (figure.plot or figure.columns):
            for name, amount in sums_in(statement.text):
                yield receipt.check(name, amount), statement.place(amount.span)
            continue
        for value in values_in(figure, statement.text, is_about_figure):
            if value.keys or value.is_data:
                yield check_value(figure, value), statement.place(value.amount.span)
        yield from _rankings(figure, statement)


def _rankings(figure: Figure, statement: Statement) -> Iterator[tuple[Verdict, Span]]:
    text = statement.text
    if not has(text, "highest", "lowest", "higher", "lower") or has(text, "ranks"):
        return
    mentions = figure.names.find(text)
    keys = [mention.key for mention in mentions]
    wording = blanked(text, [amount.span for amount in stated_amounts(text, mentions)])
    sign = direction(figure, wording, mentions, is_asked=False)
    if not sign or not keys or not set(keys) <= set(figure.keys):
        return
    if len(keys) == 1 and extreme_in(wording) and figure.is_single:
        verdict = check_rank(figure, keys[0], figure.rivals(keys[0]), sign)
    elif len(keys) == 2 and " than " in text[mentions[0].span[1] : mentions[1].span[0]]:
        verdict = check_rank(figure, keys[0], keys[1:], sign)
    else:
        return
    yield verdict, statement.place(mentions[0].span)
