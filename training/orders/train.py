"""Fits `heads.npz` in about three minutes, and prints how it does on a fifth that is held out."""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch

from training.reader import marks
from training.reader.logistic import fit
from veridical.guard.reading import reader_in
from veridical.reasoning.languages.words import words_in
from veridical.reasoning.relevance.orders import heads
from veridical.reasoning.relevance.orders.reading import TOKEN
from veridical.reasoning.text.sentences import sentences

HERE = Path(__file__).parent
MARK = re.compile(r"\[(.+?)\]|\{(.+?)\}")
ASIDE = {"reports", "dismisses", "admits", "declines"}
DECAY = 0.002
SWAPS, OPENED, UNKNOWN_WORDS = 4, 0.35, 0.1


@dataclass(frozen=True)
class Example:
    marked: str
    label: str
    is_held: bool = False
    is_written: bool = False
    """It is neither borrowed nor made from another, so it counts in the figures."""

    @property
    def text(self) -> str:
        return MARK.sub(r"\1\2", self.marked)


def own(name: str) -> Iterator[Example]:
    for line in (HERE / name).read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            label, _, wordings = line.partition(" ")
            for each in wordings.split(" | "):
                yield Example(each, label, zlib.crc32(each.encode()) % 5 == 0, True)


@cache
def lines() -> list[marks.Line]:
    """The reader's text."""
    paths = sorted((HERE.parent / "reader" / "text").glob("*/*.txt"))
    return [line for path in paths for line in marks.read(path) if len(line.text) < heads.LONGEST]


def swapped(orders: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """With other orders' marked words, or any thing, so that the topic counts for nothing."""
    parts, named = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for line in lines():
        named[line.language] += [each.text for each in line.pieces if each.role == "there"]
    for each in orders:
        parts[each.label] += [mark[1] or mark[2] for mark in MARK.finditer(each.marked)]
    openings = [*own("openings.txt")]
    for each in [*orders] * SWAPS:
        is_a_verb = each.marked.startswith("[") and each.label != "ja"
        if MARK.search(each.marked) and not is_a_verb:
            others = rng.choice([parts, named])[each.label]
            text = MARK.sub(lambda m, of=others: m[0][0] + rng.choice(of) + m[0][-1], each.marked)
            if rng.random() < OPENED and ":" not in text:
                text = f"{rng.choice([o.text for o in openings if o.label == each.label])} {text}"
            yield replace(each, marked=text, is_written=False)


def borrowed() -> tuple[list[Example], list[Example]]:
    """From the reader's text: questions that aren't about writing, and sentences of answers."""
    asked, said = [], []
    for at, line in enumerate(lines()):
        roles, has = {piece.role for piece in line.pieces}, set(line.labels)
        if line.kind == "Q" and at % 25 == 0 and has.isdisjoint(("text", "writing", "several")):
            asked.append(Example(line.text, "-"))
        elif line.kind == "A" and "reports" in has and at % 3 == 0:
            said.append(Example(line.text, "r"))
        elif line.kind == "A" and at % 15 == 0 and "quote" not in roles and not has & ASIDE:
            said.append(Example(line.text, "-"))
    return asked, said


def labels_of_pages() -> Iterator[Example]:
    """Names of fields, and other short print, from the label matcher's text."""
    for path in sorted((HERE.parent / "labels").rglob("*.txt")):
        lines = (e for e in path.read_text(encoding="utf-8").splitlines() if e[:1] != "#")
        found = (each.strip() for line in lines for each in re.split(r"[,|=;]", line))
        yield from (Example(each, "-") for each in found if " " in each and "{" not in each)


def prose() -> Iterator[Example]:
    """Sentences on any subject, from the replies in the reader's text."""
    for line in lines():
        if line.kind == "P":
            reply = line.text.rpartition(" || ")[2]
            yield from (Example(each.text, "-") for each in sentences(reply))


def jumbled(pages: Sequence[Example], count: int, rng: random.Random) -> Iterator[Example]:
    """As OCR gives a poor page: scraps that run together, with wrong letters."""
    for _ in range(count):
        scraps = (each.text.split() for each in rng.sample(pages, rng.randint(1, 4)))
        text = " ".join(" ".join(each[: rng.randint(1, 7)]) for each in scraps)
        slips = rng.choice([0, 0, 0.05, 0.2])
        text = "".join(rng.choice("aceilnorst ") if rng.random() < slips else c for c in text)
        yield Example(text, "-")


def fitted(buckets: list[list[int]], dense: np.ndarray, truth: np.ndarray) -> np.ndarray:
    flat = torch.tensor([bucket for each in buckets for bucket in each])
    rows = torch.tensor([row for row, each in enumerate(buckets) for _ in each])
    shares = torch.tensor([max(1, len(each)) ** -0.5 for each in buckets])
    table = torch.tensor(np.hstack([np.ones((len(dense), 1)), dense])).float()

    def logits(weights: torch.Tensor) -> torch.Tensor:
        sums = torch.zeros(len(table)).index_add(0, rows, weights.index_select(0, flat))
        return sums * shares + table @ weights[heads.BUCKETS :]

    return fit(logits, heads.BUCKETS + table.shape[1], truth.tolist(), DECAY)


def head(
    name: str,
    rows: Sequence[tuple[Example, list[int], bool]],
    of_meaning: Callable[[np.ndarray], np.ndarray] | None = heads.curved,
) -> dict[str, np.ndarray]:
    examples, buckets, truths = map(list, zip(*rows, strict=True))
    truth, dense = np.array(truths), np.zeros((len(rows), 0))
    if of_meaning:
        dense = of_meaning(heads.meanings([each.text for each in examples], reader_in(None)))
    kept = np.flatnonzero([not each.is_held for each in examples])
    held = np.flatnonzero([each.is_held and each.is_written for each in examples])
    trial = fitted([buckets[at] for at in kept], dense[kept], truth[kept])
    logits = np.array([heads.logit(trial, buckets[at], dense[at]) for at in held])
    said, is_so = logits > 0, truth[held]
    print(
        f"{name}: {said[is_so].sum()} of {is_so.sum()},",
        f"and {said[~is_so].sum()} of {(~is_so).sum()} others",
    )
    weights = fitted(buckets, dense, truth)
    weights[: heads.BUCKETS] = (4 * weights[: heads.BUCKETS]).round() / 4  # So it packs small.
    return {name: weights.astype(np.float16)}


def words(orders: Sequence[Example], rng: random.Random) -> Iterator[tuple[Example, list, str]]:
    """Each with the bracket that it stands in. Some are blotted, as a new wording's would be."""
    for each in orders:
        tokens, roles = [], []
        for piece in re.split(r"(\[.+?\]|\{.+?\})", each.marked.lower()):
            tokens += (found := TOKEN.findall(piece))
            roles += [piece[0] if MARK.fullmatch(piece) else ""] * len(found)
        if not each.is_written:
            tokens = [str(rng.random())[2:] if rng.random() < UNKNOWN_WORDS else t for t in tokens]
        yield from ((each, heads.surroundings(tokens, at), role) for at, role in enumerate(roles))


def main() -> None:
    rng, (asked, said) = random.Random(0), borrowed()
    written, signs, pages = [*own("orders.txt")], [*own("print.txt")], [*labels_of_pages()]
    orders, answers = [*written, *swapped(written, rng)], [*own("answers.txt")]
    plain = [replace(e, label="-") for e in (*asked, *said, *answers) if e.label != "r"]
    signs = [replace(each, label="-") for each in signs]
    made = [replace(each, is_written=False) for each in signs * 2]  # They weigh against the swaps.

    def rows(examples: Sequence[Example], label: str = "") -> list[tuple[Example, list[int], bool]]:
        is_so = (each.label == label if label else each.label != "-" for each in examples)
        return [(e, heads.grams(e.text), so) for e, so in zip(examples, is_so, strict=True)]

    told = [*prose()][::3]
    scraps = [*jumbled([*pages, *told, *plain], 8000, rng)]
    known = {word for each in (*written, *signs) for word in words_in(each.text)}
    arrays = {heads.KNOWN: np.array(sorted(w for w in known if w[1:] or w in "aeoyàèé"))}
    arrays |= head("screen", rows([*orders, *plain[len(asked) :], *pages, *told, *scraps]), None)
    some = [*rng.sample(pages, 300), *rng.sample(told, 900), *scraps[:1200]]
    arrays |= head("order", rows([*orders, *signs, *made, *plain, *some]))
    arrays |= head("wants", rows([*own("requests.txt"), *asked], "f"))
    arrays |= head("reports", rows([*answers, *said], "r"))
    judging = [each for each in (*answers, *said[::3]) if each.label != "r"]
    arrays |= head("good", rows(judging, "g")) | head("bad", rows(judging, "b"))
    tagged = [*words(orders, rng)]
    arrays |= head("marked", [(e, own, bool(role)) for e, own, role in tagged], None)
    arrays |= head("hide", [(e, own, role == "{") for e, own, role in tagged if role], np.asarray)
    np.savez_compressed(Path(heads.__file__).with_name(heads.WEIGHTS), **arrays)


if __name__ == "__main__":
    main()
