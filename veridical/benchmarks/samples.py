"""The sample photos that scikit-image ships, each in the public domain or under CC0."""

from typing import Literal

from PIL import Image

from veridical._models import require_models_extra

Photo = Literal["astronaut", "brick", "camera", "cat", "coffee", "grass", "gravel", "rocket"]


def photo(name: Photo) -> Image.Image:
    require_models_extra("A sample photo")
    import skimage.data

    return Image.fromarray(getattr(skimage.data, name)()).convert("RGB")
