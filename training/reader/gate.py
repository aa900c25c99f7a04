"""Fits the weights of the mirage gate's signs, on exchanges that the reader wasn't trained on."""

import json
from collections.abc import Iterator
from pathlib import Path

import torch

from training.reader.logistic import fit
from veridical.guard.checks.absence import Absence
from veridical.guard.exchange import Conversation
from veridical.guard.reading import reader_in
from veridical.reasoning.gate import mirage
from veridical.reasoning.text.answer import Answer, ToolCall

EXCHANGES = Path(__file__).parent / "exchanges"
DECAY = 4.0
"""Much, since the reader is surer of these exchanges than of real ones."""


def exchanges() -> Iterator[tuple[Conversation, Answer, bool]]:
    for path in sorted(EXCHANGES.glob("*.jsonl")):
        for row in map(json.loads, path.read_bytes().splitlines()):
            calls = [row["call"]] if "call" in row else []
            talk = Conversation(
                row["question"],
                context=tuple(row.get("earlier", ())),
                instructions=row.get("system", ""),
                results=tuple(row.get("tool", ())),
                reader=reader_in(None),
            )
            made = (
                ToolCall(c["name"], json.dumps(c["arguments"], ensure_ascii=False)) for c in calls
            )
            yield talk, talk.in_full(Answer(row["answer"], tuple(made))), row["mirage"]


def main() -> None:
    signs, truth = [], []
    for talk, answer, is_mirage in exchanges():
        absence = Absence(talk)
        if absence.concerns(answer) and not answer.has_no_image:
            signs.append(absence.exchange(answer).signs(absence.need))
            truth.append(is_mirage)
    table = torch.tensor([[float(value) for value in each.values()] for each in signs])
    weights = fit(table.matmul, table.shape[1], truth, DECAY).tolist()
    named = {name: round(weight, 2) for name, weight in zip(signs[0], weights, strict=True)}
    text = json.dumps(named, indent=2) + "\n"
    Path(mirage.__file__).with_name(mirage.WEIGHTS).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
