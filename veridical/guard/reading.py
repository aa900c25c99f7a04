"""The process's one reader for each folder of models."""

from functools import cache
from pathlib import Path

from veridical.perception.models.encoder import Encoder
from veridical.perception.models.labels import LabelEncoder
from veridical.perception.models.meanings import MeaningEncoder
from veridical.perception.models.notes import NoteMatcher
from veridical.reasoning.reader.fields import Labels
from veridical.reasoning.reader.tagger import Reader

encoder_in = cache(Encoder)


@cache
def reader_in(bundle: Path | None) -> Reader:
    encoder = encoder_in(bundle)
    labels = Labels(LabelEncoder(encoder), MeaningEncoder(encoder))
    return Reader(
        encoder, labels, lambda word: encoder.load().vocabulary.rarity(word), NoteMatcher(encoder)
    )
