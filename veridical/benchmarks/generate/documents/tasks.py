"""A request for a document, as users write one, with its right answer and wrong ones."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from random import Random
from typing import Any
from unicodedata import normalize

from veridical.benchmarks.generate.documents.formats import Format, schema_of, written
from veridical.benchmarks.generate.documents.locales import Locale, words
from veridical.benchmarks.generate.documents.own import from_truth
from veridical.benchmarks.generate.documents.slips import Hints, scrambled, slips, text_slips
from veridical.benchmarks.generate.documents.truth import Document, Value
from veridical.benchmarks.grading.fields import Leaf, below, leaves
from veridical.benchmarks.items import Row

LOCALES: tuple[str, ...] = tuple(words("common")["locales"])
_FEW_FIELDS = 7
_ALWAYS = ("number", "date", "seller", "total", "shop", "day", "name", "description", "amount")
_GROUPS = {
    "totals": ("subtotal", "discount", "shipping", "net", "tax", "total", "prepaid", "balance"),
    "payment": ("iban", "bic", "due", "cash", "change"),
    "parties": ("seller", "seller_address", "tax_id", "buyer", "buyer_address"),
}
_DERIVED: dict[str, tuple[Leaf, ...]] = {
    "category": ("office supplies", "operating costs", "other"),
    "confidence": (0.87, 0.93, 0.98),
    "booking_code": ("4930", "6815"),
    "needs_review": (False,),
    "summary": ("A routine document with nothing unusual in it.",),
}


@dataclass(frozen=True)
class Answer:
    text: str
    data: Any
    """What `text` says. A table is a list of rows, and a transcript a list of paragraphs."""
    slip: str = ""
    wrong: tuple[str, ...] = ()
    """JSON pointers into `data`. For a skipped row, that of the list."""


@dataclass(frozen=True)
class Task:
    question: str
    format: Format
    right: Answer
    wrong: tuple[Answer, ...]
    derived: tuple[str, ...] = ()
    """Pointers to values that the page doesn't print, such as a category."""
    schema: dict[str, Any] | None = None
    """The one that the question holds, if it holds one."""
    names_keys: bool = True
    """False if a model may choose its own keys."""


def task(document: Document, random: Random) -> Task:
    speaker = Locale(document.locale if random.random() < 0.4 else "en_GB", random)
    if document.kind != "prose":
        return _Extraction(document, speaker).task()
    question = speaker.word("ask_text")
    paragraphs = [
        p if "Markdown" in question else p.removeprefix("# ") for p in document.paragraphs
    ]
    made = text_slips(paragraphs, Locale(document.locale, random).all("inventions"), random)
    wrong = tuple(Answer(written(data, "text"), data, kind) for kind, data in made.items())
    return Task(question, "text", Answer(written(paragraphs, "text"), paragraphs), wrong)


def tasks_of(row: Row, number: int, random: Random) -> list[Task]:
    """For a user's document. The first is its true JSON as it stands, and the rest reshape it."""
    truth = row.fields or {}
    question = row.question or Locale("en_GB", random).word("ask_fields").format(
        keys=_listed(truth)
    )
    wrong = (
        Answer(written(s.data, "JSON"), s.data, s.kind, s.pointers) for s in slips(truth, random)
    )
    first = Task(question, "JSON", Answer(written(truth, "JSON"), truth), tuple(wrong))
    writers = [Locale(random.choice(LOCALES), random) for _ in range(number - 1)]
    others = [from_truth(truth, row.lines, writer) for writer in writers]
    return [first, *(task(each, random) for each in others if each.fields or each.rows)]


class _Extraction:
    def __init__(self, document: Document, speaker: Locale) -> None:
        self.document, self.speaker = document, speaker
        self.random = random = speaker.random
        tabular = {"table": 0.8, "invoice": 0.12, "receipt": 0.08}.get(document.kind, 0)
        tables: list[Format] = ["Markdown", "Markdown", "HTML", "CSV"]
        is_table = random.random() < tabular and document.rows
        self.format: Format = random.choice(tables) if is_table else "JSON"
        has_money = any(value.sort == "money" for value in document.fields.values())
        self.values = random.choices(["plain", "printed", "cents"], [6, 3, has_money])[0]
        if self.format != "JSON":
            self.values = "printed"
        self.is_english = speaker.language == "en" or random.random() < 0.3
        self.is_camel = random.random() < 0.2
        self.descriptions: dict[str, str] = {}
        self.neighbours: dict[str, list[Leaf]] = defaultdict(list)
        self.inventions: dict[str, Leaf] = {}
        self.unticked: dict[str, tuple[str, ...]] = {}
        self.derived: list[str] = []
        self.schema: dict[str, Any] | None = None
        self.examples: dict[str, Leaf] = {}

    def task(self) -> Task:
        random = self.random
        data = self._object() if self.format == "JSON" else self._rows("")
        question, names_keys = self._question(data)
        hints = Hints(self.neighbours, self.inventions, self.examples, self.unticked, self.derived)
        is_fenced = self.format != "Markdown" and random.random() < 0.35
        indent = random.choice([2, 2, None])

        def text(data: Any) -> str:
            return written(data, self.format, is_fenced=is_fenced, indent=indent)

        wrong = [
            Answer(text(s.data), s.data, s.kind, s.pointers) for s in slips(data, random, hints)
        ]
        right, derived = Answer(text(data), data), tuple(self.derived)
        return Task(question, self.format, right, tuple(wrong), derived, self.schema, names_keys)

    def _object(self) -> dict[str, Any]:
        document, random = self.document, self.random
        is_whole = document.kind == "form" or len(document.fields) <= _FEW_FIELDS
        share = 1.0 if is_whole else random.uniform(0.3, 0.9)
        names = [*document.fields, *document.absent]
        names = [name for name in names if name in _ALWAYS or random.random() < share]
        nesting = random.choices(["flat", "groups", "confidences"], [6, 3, 1])[0]
        data: dict[str, Any] = {}
        for name in names:
            group = next((g for g, members in _GROUPS.items() if name in members), "")
            is_grouped = nesting == "groups" and group and self.is_english
            parent, above = (data.setdefault(group, {}), f"/{group}") if is_grouped else (data, "")
            key = self._key(name, document.fields.get(name) or document.absent[name], parent)
            at = below(above, key)
            if nesting == "confidences":
                sure = random.randint(80, 99) / 100
                parent[key] = {"value": self._field(name, f"{at}/value"), "confidence": sure}
                self.derived.append(f"{at}/confidence")
            else:
                parent[key] = self._field(name, at)
        if document.rows and (not names or random.random() < 0.75):
            key = self._key("rows", None, data)
            data[key] = self._rows(below("", key))
        for key in random.sample(list(_DERIVED), random.choice([0, 0, 0, 1, 2])):
            if key not in data:
                data[key] = random.choice(_DERIVED[key])
                self.derived.append(f"/{key}")
        return data

    def _field(self, name: str, at: str) -> Leaf:
        if (value := self.document.fields.get(name)) is None:
            self.inventions[at] = self._leaf(self.document.absent[name])
            return None
        if not value.is_printed:
            self.derived.append(at)
        elif value.sort == "choice":
            self.unticked[at] = value.options
        elif value.sort in ("party", "code", "date", "money") and name not in ("iban", "bic"):
            others = [v for k, v in self.document.fields.items() if k not in ("iban", "bic")]
            others += self.document.nearby
            alike = [v for v in others if v.sort == value.sort and v.is_printed]
            self.neighbours[at] += [self._leaf(v) for v in alike if v.plain != value.plain]
        return self._leaf(value)

    def _rows(self, pointer: str) -> list[dict[str, Leaf]]:
        document, random = self.document, self.random
        is_whole = document.kind in ("table", "form") or self.format != "JSON"
        keys: dict[str, str] = {}
        for name in document.rows[0]:
            sample = next((row[name] for row in document.rows if row[name]), None)
            if self.format != "JSON" and document.labels:
                keys[name] = document.labels[name]
            elif is_whole or name in _ALWAYS or random.random() < 0.75:
                keys[name] = self._key(name, sample, dict.fromkeys(keys.values()))
        for n, row in enumerate(document.rows):
            for name, key in keys.items():
                at, cell = below(below(pointer, n), key), row[name]
                other = next((r[name] for r in document.rows if r[name]), None)
                if cell is None and other:
                    self.inventions[at] = scrambled(self._leaf(other), random)
                elif cell and not cell.is_printed:
                    self.derived.append(at)
        return [{key: self._leaf(row[name]) for name, key in keys.items()} for row in document.rows]

    def _leaf(self, value: Value | None) -> Leaf:
        if value is None:
            return None
        if self.values == "cents" and value.sort == "money" and isinstance(value.plain, float):
            return round(value.plain * 100)
        return value.printed if self.values == "printed" and value.sort != "tick" else value.plain

    def _key(self, name: str, value: Value | None, taken: dict[str, Any]) -> str:
        if name.startswith("="):
            key = "_".join(re.findall(r"\w+", name.lower()))
            key = _camel(key) if self.is_camel else key
            return name[1:] if not key or key in taken else key
        english = words("common")["keys"][name].split("|")
        owner, _, part = name.partition("_")
        if part == "address":
            label = f"{self.speaker.all('street')[0]} {self.speaker.all(owner)[0]}"
        else:
            label = self.speaker.all(name)[0]
        key = self.random.choice(english)
        if not self.is_english:
            bare = normalize("NFKD", label.replace("ß", "ss")).encode("ascii", "ignore").decode()
            key = "_".join(re.findall(r"[a-z0-9]+", bare.lower()))
        elif (
            self.document.kind == "form"
            and name in self.document.labels
            and self.random.random() < 0.3
        ):
            key = self.document.labels[name]
        if self.values == "cents" and value and value.sort == "money":
            key += "_cents"
        key = _camel(key) if self.is_camel else key
        key = english[0] if key in taken else key
        self.descriptions[key] = label
        return key

    def _question(self, data: Any) -> tuple[str, bool]:
        speaker, random = self.speaker, self.random
        if self.format != "JSON":
            wording = speaker.word("ask_table")
            return wording.format(format=self.format, keys=", ".join(data[0])), "{keys}" in wording
        way = random.choices(["fields", "open", "schema", "example"], [5, 1, 2, 2])[0]
        note = speaker.word(f"ask_{self.values}")
        # Of a user's document we don't know how the values are printed.
        is_noted = self.values == "cents" or (random.random() < 0.6 and self.document.pdf)
        note = note if is_noted else ""
        wording = speaker.word(f"ask_{way}").format(keys=_listed(data))
        shown = None
        if way == "schema":
            shown = self.schema = schema_of(data, self.descriptions)
        elif way == "example":
            shown = self._example(data)
            known = {at for at, _ in leaves(data)} - {*self.derived, *self.unticked}
            made_up = {at: leaf for at, leaf in leaves(shown) if not isinstance(leaf, bool)}
            self.examples = {at: leaf for at, leaf in made_up.items() if at in known and leaf}
        parts = [wording, json.dumps(shown, ensure_ascii=False) if shown else "", note]
        return "\n".join(filter(None, parts)), way != "open"

    def _example(self, data: Any, pointer: str = "") -> Any:
        if isinstance(data, list):
            return [self._example(data[0], below(pointer, 0))]
        if isinstance(data, dict):
            return {key: self._example(child, below(pointer, key)) for key, child in data.items()}
        if pointer in self.derived or isinstance(data, bool):
            return data
        return self.inventions.get(pointer) if data is None else scrambled(data, self.random)


def _camel(key: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), key)


def _listed(data: Any) -> str:
    """The keys, with those of each part in brackets."""
    if isinstance(data, list):
        return _listed(data[0]) if data else ""
    parts = {key: _listed(child) for key, child in data.items()} if isinstance(data, dict) else {}
    return ", ".join(f"{key} ({inner})" if inner else key for key, inner in parts.items())
