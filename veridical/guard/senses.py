"""The guard's own models, as the checks see them."""

from dataclasses import dataclass

from veridical.perception.scenes import Scenes
from veridical.reasoning.heads import Encode


@dataclass(frozen=True)
class Senses:
    scenes: Scenes
    encode: Encode
