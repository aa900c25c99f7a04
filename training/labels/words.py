"""Words of any domain, in groups that the whole base model takes for translations of each other."""

import json
import re
import zlib
from collections import Counter
from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor
from torch.nn import functional as F

from training.labels.concepts import CONCEPTS, CONTENT, FOLDER
from veridical._models import cache_dir
from veridical.perception.models.encoder import Encoder
from veridical.perception.models.meanings import MeaningEncoder

_ALIKE, _CROWDED, _CROWD, _MOST = 0.86, 0.75, 100, 24
_COMMONEST = {r"▁[a-zà-ÿ]{5,}": 16_000, r"▁[а-я]{5,}": 2000, r"[\u4e00-\u9fff]{2,4}": 3000}


def sentences() -> list[str]:
    """The reader's training text, without its marks."""
    paths = sorted(FOLDER.parent.glob("reader/text/*/*.txt"))
    lines = (line for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    texts = (line.split(" | ", 1)[1] for line in lines if line[:2] in ("A ", "S ", "N ", "Q "))
    return [re.sub(r"\[\w+\||\]|\\n|\*", "", text).lower() for text in texts]


def groups(pieces: Path) -> list[list[str]]:
    """None holds a written phrase, which has a meaning of its own."""
    words = _words(pieces)
    kept = cache_dir() / f"labels-{zlib.crc32(str(words).encode())}.json"
    if not kept.exists():
        found = _grouped(F.normalize(torch.from_numpy(MeaningEncoder(Encoder())(words))))
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps([[words[at] for at in group] for group in found]))
    written = {p.text for each in (*CONCEPTS.values(), *CONTENT.values()) for p in each.phrases}
    return [group for group in json.loads(kept.read_text()) if written.isdisjoint(group)]


def _words(path: Path) -> list[str]:
    model = SentencePieceProcessor(model_file=str(path))
    pieces = [*map(model.id_to_piece, range(len(model)))]
    said = Counter(w for text in sentences() for w in re.findall(r"\b[a-zà-ÿ]{4,20}\b", text))
    words = {word for word, _ in said.most_common(9000)}
    for pattern, most in _COMMONEST.items():
        words.update([piece.lstrip("▁") for piece in pieces if re.fullmatch(pattern, piece)][:most])
    return sorted(words)


def _grouped(rows: torch.Tensor) -> list[list[int]]:
    """A word that the model doesn't know lies in a crowd of such, and stays alone."""
    near = [(part @ rows.T).topk(_CROWD) for part in rows.split(2048)]
    cosines, places = (torch.cat(each) for each in zip(*near, strict=True))
    is_known = cosines[:, -1] < _CROWDED
    are_alike = (cosines > _ALIKE) & is_known[places] & is_known[:, None]
    left, found = set(range(len(rows))), []
    for at in are_alike.sum(1).argsort(descending=True, stable=True).tolist():
        if at in left:
            group = [
                e for e in dict.fromkeys([at, *places[at][are_alike[at]].tolist()]) if e in left
            ]
            left -= {*group}
            found.append(group[:_MOST])
    return found
