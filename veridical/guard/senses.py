"""The guard's own models, as the checks see them."""

from dataclasses import dataclass

from veridical.perception.queue import Queue
from veridical.reasoning.gate.heads import Encode


@dataclass(frozen=True)
class Senses:
    scenes: Queue
    encode: Encode
