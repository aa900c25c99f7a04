"""The process's one reader for each folder of models."""

from functools import cache
from pathlib import Path

from veridical.perception.models.encoder import Encoder
from veridical.reasoning.reader.tagger import Reader

encoder_in = cache(Encoder)


@cache
def reader_in(bundle: Path | None) -> Reader:
    return Reader(encoder_in(bundle))
