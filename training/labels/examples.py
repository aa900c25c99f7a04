"""Makes keys and labels from the written phrases, as schemas word them and as OCR reads them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from training.labels.concepts import (
    CONCEPTS,
    CONTENT,
    FRAMES,
    Concept,
    Phrase,
    fit,
    is_held_out,
    kin,
    parts,
    takes,
)
from veridical.reasoning.reader.fields import plain

UNSAID = -1.0
_SLIPS = "o0 0o l1 1l il li i1 s5 ec ce ao oa un nu hb tf ft gq b8 vy nr dc tl ei"
_MISREAD = [*map(tuple, _SLIPS.split()), ("m", "rn"), ("rn", "m"), ("w", "vv"), ("ß", "b")]
_WEIGHTS = {"bills": 4, "general": 2.5, "owners": 2, "derived": 2, "money": 1.3, "trades": 0.7}
_BUSIEST = ("total", "subtotal", "tax", "due", "seller", "buyer", "invoice", "date", "amount")
_OF_A_ROW = ("quantity", "unit", "unit_price", "price", "line_amount", "sku", "position", "item")
_OF_ANY_ROW = ("description", "name", "amount", "tax_rate", "discount", "date")
_RATED = ("tax", "discount", "service_charge", "tax_base", "cash_discount", "tip", "surcharge")
_MONEY = {"amount", "total", "subtotal", "net", "gross", "due", "price", "change", "rounding"}


class Text(NamedTuple):
    text: str
    meanings: tuple[tuple[str, float], ...] = ()
    """Each with how surely it is meant. Content has none."""
    language: int = 0
    head: float = UNSAID
    """That a key is copied, or that a printed text is a label."""


class Writer:
    def __init__(self, groups: Sequence[list[str]], said: Sequence[str], is_whole: bool) -> None:
        """Unless `is_whole`, it leaves out what is held out."""
        self._random, self._said = Random(0), said
        self._groups = sorted(groups, key=len, reverse=True)
        self._translated = sum(len(each) > 1 for each in groups)
        self._words = [each[0] for each in groups]
        self._phrases: dict[str, list[Phrase]] = {}
        self._senses = defaultdict[str, list[tuple[str, bool]]](list)
        for name, concept in CONCEPTS.items():
            if kept := [p for p in concept.phrases if is_whole or not is_held_out(concept, p)]:
                self._phrases[name] = kept
            for phrase in kept:
                self._senses[phrase.text].append((name, phrase.is_a_key))
        self._names = list(self._phrases)
        self._weights = [
            _WEIGHTS.get(CONCEPTS[name].file, 1) * (3 if name in _BUSIEST else 1)
            for name in self._names
        ]
        self._owners = [name for name in self._names if CONCEPTS[name].kind]
        self._owners += ["seller", "buyer"] * 12 + ["invoice", "order", "ship_to", "delivery"] * 4
        self._fields = {o: [f for f in self._names if takes(f, o)] for o in {*self._owners, "?"}}

    def batch(self, seed: int, size: int, families: int) -> tuple[list[Text], list[Text]]:
        """Keys and labels. Owners and fields recur in it, so that each meets its siblings."""
        random = self._random = Random(seed)
        meanings = random.choices(self._names, self._weights, k=size // 2)
        owners = random.sample(self._owners, size // 32)
        owners += [self._other() for _ in range(size // 300)]
        for owner in random.choices(owners, k=size // 5):
            fields = self._fields["project" if owner[0] == "?" else owner]
            common = [f for f in fields if f in ("name", "number", "date", "address", "phone")]
            meanings.append(f"{owner}.{random.choice(random.choice([fields, common]))}")
        meanings += [self._other() for _ in range(size // 6)]
        meanings += [each for _ in range(size // 28) for each in self._compounds()]
        for at in random.choices(range(len(self._names)), self._weights, k=families):
            meanings += self._names[max(0, at - 1) : at + 2] * 3  # Siblings are written together.
        keys, labels = [*map(self._key, meanings)], [*map(self._label, meanings)]
        for at in range(size // 24):
            text = " ".join(random.sample(self._words, random.choice([1, 1, 2, 2, 3])))
            keys.append(Text(text, ((f"?new{at}", 1),), head=0.85))
            labels.append(Text(self._misread(text), ((f"?new{at}", 1),)))
        for frame in random.choices(["heading", "unnamed", "unnamed"], k=size // 32):
            phrase = self._pick(FRAMES[frame].phrases, random.choice([0, 0, 1, -1]))
            labels.append(Text(self._noisy(phrase.text), head=1))
        keys += [self._made_up(each) for each in random.sample(keys, size // 20)]
        labels += [Text(self._noisy(self._content()), head=0) for _ in range(size // 3)]
        return tuple([t._replace(text=plain(t.text)) for t in side] for side in (keys, labels))

    def _other(self) -> str:
        """A word that isn't written here. Those with no translation are too many to be learnt."""
        among = self._random.choice([self._translated, len(self._groups)])
        return f"?{self._random.randrange(among)}"

    def _compounds(self) -> list[str]:
        """Such as "harvest date", "sowing date", "harvest yield" and "date"."""
        choice = self._random.choice
        one, other = self._other(), choice([self._other(), choice(self._owners)])
        head = choice([self._other(), choice(self._fields["?"]), choice(self._fields["project"])])
        pairs = (one, head), (other, head), (one, self._other()), (other, self._other())
        return [head, *(f"{owner}.{field}" for owner, field in pairs if takes(field, owner))]

    def _pick(self, phrases: Sequence[Phrase], language: int) -> Phrase:
        return self._random.choice([p for p in phrases if p.language == language] or phrases)

    def _framed(self, frame: str, text: Text, *more: str) -> Text:
        frames = FRAMES[frame].phrases
        language = text.language if text.language <= frames[-1].language else 0
        return text._replace(text=self._pick(frames, language).text.format(*more, text.text))

    def _worded(self, meaning: str, is_key: bool, language: int | None = None) -> Text:
        random = self._random
        if language is None:
            language = random.choices((0, 1, -1), (6, 1, 3) if is_key else (3, 2, 5))[0]
        if "." in meaning and (meaning not in self._phrases or random.random() < 0.25):
            owner, field = parts(meaning)
            own = self._worded(field, True, language)
            whose = self._worded(owner, is_key, own.language if random.random() < 0.9 else None)
            text = self._framed("owned", own, whose.text).text
            owners = [(n, sure) for n, sure in whose.meanings if n in (owner, parts(n)[0])]
            meanings = [(f"{name}.{field}", sure) for name, sure in owners if takes(field, name)]
            return Text(text, (*meanings, *self._meanings(text, is_key)), own.language)
        if meaning[0] == "?":
            word = Text(random.choice(self._groups[int(meaning[1:])]), ((meaning, 1),), language)
            return self._framed("counted", word) if random.random() < 0.07 else word
        usable = [p for p in self._phrases[meaning] if (p.is_a_key if is_key else p.is_a_label)]
        phrase = self._pick(usable or self._phrases[meaning], language)
        return Text(self._filled(phrase), self._meanings(phrase.text, is_key), phrase.language)

    def _meanings(self, text: str, is_key: bool) -> tuple[tuple[str, float], ...]:
        senses = self._senses.get(text, ())
        return tuple((name, 1 if own else 0.85) for name, own in senses if own or not is_key)

    def _key(self, meaning: str) -> Text:
        key, roll = self._worded(meaning, True), self._random.random()
        concept = CONCEPTS.get(parts(meaning)[1])
        fields = (CONCEPTS.get(parts(name)[1]) for name, _ in key.meanings)
        made_up = ["!" in each.marks for each in fields if each]
        key = key._replace(head=0.85 if "?" in parts(meaning)[1] else 1 - np.mean(made_up or [0]))
        if self._random.random() < 0.7:
            key = key._replace(text=re.sub(r"[-./#'()]+", " ", key.text).strip() or key.text)
        if self._random.random() < 0.1:
            key = key._replace(text=_unaccented(key.text))
        frames = ["parent", "told"] + ["told_date"] * ("date" in meaning)
        frames += ["row"] * (meaning in _OF_A_ROW + _OF_ANY_ROW)
        frames += ["bill", "told_sum"] * _is_money(concept)
        frames += ["paper"] * (meaning.startswith(("seller", "buyer")) or _is_of_any_paper(concept))
        return self._framed(self._random.choice(frames), key) if roll < 0.08 * len(frames) else key

    def _made_up(self, key: Text) -> Text:
        """What a model says of a field: "total confidence"."""
        return Text(self._framed("sure", key).text, head=0)

    def _label(self, meaning: str) -> Text:
        """Alone, or with a rate, a unit, a heading, its translation or a neighbour's words."""
        random = self._random
        label, roll = self._worded(meaning, False), random.random()
        concept = CONCEPTS.get(meaning)
        label = label._replace(head=UNSAID if "?" in parts(meaning)[1] else 1)
        if meaning in _RATED and random.random() < 0.35:
            label = self._framed("rated", label)
            rate = (("tax_rate", 0.6),) if meaning == "tax" else ()
            label = label._replace(meanings=label.meanings + rate)
        if meaning in ("invoice.number", "order.number", "delivery.number") and roll > 0.85:
            date = ((meaning.replace("number", "date"), 0.95),)  # What is left of "No. 7 of 3 May".
            label = self._framed("dated", label)._replace(meanings=date)
        elif roll < 0.15 and _is_money(concept):
            label = self._framed("unit", label)
        elif roll < 0.1 and concept and concept.kind == "party":
            label = self._framed("block", label)
        elif 0.15 < roll < 0.2:
            heading = self._pick(FRAMES["heading"].phrases, label.language).text
            label = label._replace(text=f"{heading} {label.text}")
        elif 0.2 < roll < 0.25 and concept:
            other = self._worded(meaning, False, 0 if label.language else -1).text
            label = label._replace(text=f"{label.text}{random.choice(['/', ' / ', ' '])}{other}")
        elif 0.25 < roll < 0.33 and len(label.text) > 3:
            stray = " ".join(self._content(label.language).split()[-random.randint(1, 3) :])
            text = f"{stray} {label.text}" if roll < 0.315 else f"{label.text} {stray}"
            label = Text(text, tuple((name, 0.8 * sure) for name, sure in label.meanings))
        elif 0.33 < roll < 0.37:
            label = self._framed("marked", label)
        elif 0.37 < roll < 0.385 and concept:
            before = self._worded(random.choice(_OF_A_ROW), False, label.language)
            both = [(n, 0.4) for n, _ in before.meanings] + [(n, 0.75) for n, _ in label.meanings]
            label = Text(f"{before.text} {label.text}", tuple(both), head=1)
        return label._replace(text=self._noisy(label.text))

    def _content(self, language: int | None = None) -> str:
        random = self._random
        if language is None and random.random() < 0.2:
            return " ".join(random.choice(self._said).split()[-random.randint(4, 10) :])[-60:]
        language = random.choices((0, 1, -1), (4, 2, 3))[0] if language is None else language
        kinds = ("person", "firm", "town", "road", "product", "work", "saying", "scrap")
        return self._any(random.choices(kinds, (3, 3, 1, 2, 5, 1, 2, 1))[0], language)

    def _any(self, kind: str, language: int) -> str:
        if kind == "word":
            return self._random.choice(self._words)
        return self._filled(self._pick(CONTENT[kind].phrases, language))

    def _filled(self, phrase: Phrase) -> str:
        return re.sub(r"{(\w+)}", lambda m: self._any(m[1], phrase.language), phrase.text)

    def _noisy(self, text: str) -> str:
        return self._misread(text) if self._random.random() < 0.35 else text

    def _misread(self, text: str) -> str:
        """With one slip, lost space or abbreviation. A short word would become another."""
        random, roll = self._random, self._random.random()
        if roll < 0.2 and " " in text:
            return text.replace(" ", "", random.choice([1, 9]))
        if roll < 0.3 and _unaccented(text) != text:
            return _unaccented(text)
        if roll < 0.4 and re.search(r"[-./]", text):
            return re.sub(r"[-./] ?", random.choice(["", " ", ". ", ","]), text)
        if len(text) < 5:
            return text
        at = random.randrange(len(text))
        if roll < 0.5 and (long := re.findall(r"[^\W\d]{8,}", text)):
            word = random.choice(long)
            kept = random.randint(len(word) // 2, len(word) - 2)
            return text.replace(word, f"{word[:kept]}.", 1)
        if roll < 0.82 and (slips := [each for each in _MISREAD if each[0] in text[at:]]):
            return text[:at] + text[at:].replace(*random.choice(slips), 1)
        return text[:at] + random.choice(["", "", f" {text[at]}", text[at] * 2]) + text[at + 1 :]


def _is_money(concept: Concept | None) -> bool:
    names = {concept.name, *(mark.split(":")[0] for mark in concept.marks)} if concept else set()
    return bool(names & _MONEY)


def _is_of_any_paper(concept: Concept | None) -> bool:
    return bool(concept and concept.file in ("bills", "derived"))


def _unaccented(text: str) -> str:
    apart = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", apart))


def share_a_word(keys: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    found, columns = np.zeros((len(keys), len(labels)), bool), defaultdict(list)
    for column, label in enumerate(labels):
        for word in re.findall(r"\w+", label):
            columns[word].append(column)
    for row, key in enumerate(keys):
        found[row, [column for word in re.findall(r"\w+", key) for column in columns[word]]] = True
    return found


def fits(keys: Sequence[Text], labels: Sequence[Text]) -> np.ndarray:
    """For each key and label, by the meanings of theirs that fit best."""
    by_field = defaultdict[str, list[tuple[int, str, float]]](list)
    for column, label in enumerate(labels):
        for name, sure in label.meanings:
            by_field[parts(name)[1]].append((column, name, sure))
    found = np.zeros((len(keys), len(labels)), np.float32)
    for row, key in enumerate(keys):
        for name, _ in key.meanings:
            near = (each for field in kin(parts(name)[1]) for each in by_field.get(field, ()))
            for column, other, sure in near:
                found[row, column] = max(found[row, column], fit(name, other) * sure)
    return found
