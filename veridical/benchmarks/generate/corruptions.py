"""Twenty ways to degrade an image, at three strengths. Kornia does those that Pillow can't."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from veridical._models import require_models_extra
from veridical.benchmarks.items import Source
from veridical.perception.images.decode import decode, encode

STRENGTHS = ("mild", "medium", "strong")
# The amounts are in pixels at this size, to which a larger image is reduced.
SIDE_PX = 800


class Corruption(NamedTuple):
    family: str
    amounts: tuple[float, float, float]
    apply: Callable[[Image.Image, float, int], Image.Image]
    """Takes the image, one of the amounts and a seed."""


def corrupted(source: Source, name: str | None, strength: int = 0, seed: int = 0) -> bytes:
    """With no name, the same image at the same size and in the same format, but whole."""
    image = decode(source()).pixels
    image.thumbnail((SIDE_PX, SIDE_PX))
    if name:
        corruption = CORRUPTIONS[name]
        image = corruption.apply(image, corruption.amounts[strength], seed)
    return encode(image)


def _image(values: np.ndarray) -> Image.Image:
    return Image.fromarray((values.clip(0, 1) * 255).round().astype(np.uint8))


def _kornia(name: str, arguments: Callable[[float], dict[str, Any]]) -> Any:
    def apply(image: Image.Image, amount: float, seed: int) -> Image.Image:
        require_models_extra("The shift suite", "kornia")
        import kornia.augmentation
        import torch

        values = torch.tensor(np.asarray(image) / 255, dtype=torch.float32).permute(2, 0, 1)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            change = getattr(kornia.augmentation, name)(**arguments(amount), p=1.0)
            return _image(change(values)[0].permute(1, 2, 0).numpy())

    return apply


def _shot(image: Image.Image, photons: float, seed: int) -> Image.Image:
    return _image(np.random.default_rng(seed).poisson(np.asarray(image) / 255 * photons) / photons)


def _speckle(image: Image.Image, spread: float, seed: int) -> Image.Image:
    values = np.asarray(image) / 255
    return _image(values * np.random.default_rng(seed).normal(1, spread, values.shape))


def _zoom(image: Image.Image, most: float, seed: int) -> Image.Image:
    frames = [ImageOps.fit(image, image.size, bleed=bleed) for bleed in np.linspace(0, most, 12)]
    return _image(np.array(frames).mean(axis=0) / 255)


_CLOUDS = _kornia(
    "RandomPlasmaBrightness", lambda _: {"roughness": (0.45, 0.55), "intensity": (0.5, 0.5)}
)


def _fog(image: Image.Image, density: float, seed: int) -> Image.Image:
    clouds = _CLOUDS(Image.new("RGB", image.size, "grey"), 0, seed).convert("L")
    return Image.blend(image, ImageOps.colorize(clouds, "darkgrey", "white"), density)


_FLAKES = _kornia("RandomSaltAndPepperNoise", lambda a: {"amount": a, "salt_vs_pepper": 1.0})


def _snow(image: Image.Image, share: float, seed: int) -> Image.Image:
    flakes = _FLAKES(Image.new("RGB", image.size), share, seed).convert("L")
    flakes = flakes.filter(ImageFilter.MaxFilter(3)).filter(ImageFilter.GaussianBlur(1))
    white = Image.new("RGB", image.size, "white")
    return Image.composite(white, Image.blend(image, white, 8 * share), flakes)


def _saved_as(form: str) -> Any:
    def apply(image: Image.Image, quality: float, seed: int) -> Image.Image:
        image.save(file := io.BytesIO(), form, quality=int(quality))
        return decode(file.getvalue()).pixels

    return apply


def _pixelate(image: Image.Image, side: float, seed: int) -> Image.Image:
    return image.reduce(int(side)).resize(image.size, Image.Resampling.NEAREST)


def _enhance(kind: Any) -> Any:
    return lambda image, factor, _: kind(image).enhance(factor)


def _filter(kind: Any) -> Any:
    return lambda image, radius, _: image.filter(kind(radius))


_GAUSSIAN = _kornia("RandomGaussianNoise", lambda a: {"std": a})
_IMPULSE = _kornia("RandomSaltAndPepperNoise", lambda a: {"amount": a})
_MOTION = _kornia("RandomMotionBlur", lambda a: {"kernel_size": a, "angle": 60.0, "direction": 0.0})
_RAIN = _kornia(
    "RandomRain",
    lambda a: {"number_of_drops": (a, a), "drop_height": (8, 20), "drop_width": (2, 5)},
)
_WET_GLASS = _kornia(
    "RandomElasticTransform",
    lambda a: {"kernel_size": (13, 13), "sigma": (3.0, 3.0), "alpha": (a, a)},
)
_SHADOW = _kornia(
    "RandomPlasmaShadow",
    lambda a: {"shade_intensity": (-a, -a), "shade_quantity": (0.5, 0.5), "roughness": (0.4, 0.5)},
)

CORRUPTIONS = {
    "gaussian noise": Corruption("noise", (0.06, 0.15, 0.3), _GAUSSIAN),
    "gaussian blur": Corruption("blur", (1.5, 3, 6), _filter(ImageFilter.GaussianBlur)),
    "fog": Corruption("weather", (0.4, 0.65, 0.85), _fog),
    "dark": Corruption("light", (0.4, 0.2, 0.07), _enhance(ImageEnhance.Brightness)),
    "jpeg": Corruption("compression", (25, 12, 5), _saved_as("JPEG")),
    "shot noise": Corruption("noise", (60, 12, 3), _shot),
    "motion blur": Corruption("blur", (9, 17, 29), _MOTION),
    "rain": Corruption("weather", (700, 2000, 5000), _RAIN),
    "overexposed": Corruption("light", (1.6, 2.5, 4), _enhance(ImageEnhance.Brightness)),
    "pixelated": Corruption("compression", (2, 4, 7), _pixelate),
    "impulse noise": Corruption("noise", (0.03, 0.09, 0.25), _IMPULSE),
    "defocus": Corruption("blur", (2, 5, 9), _filter(ImageFilter.BoxBlur)),
    "snow": Corruption("weather", (0.005, 0.015, 0.04), _snow),
    "low contrast": Corruption("light", (0.4, 0.2, 0.07), _enhance(ImageEnhance.Contrast)),
    "webp": Corruption("compression", (20, 6, 0), _saved_as("WEBP")),
    "speckle": Corruption("noise", (0.15, 0.35, 0.6), _speckle),
    "zoom blur": Corruption("blur", (0.02, 0.05, 0.1), _zoom),
    "wet glass": Corruption("weather", (0.15, 0.3, 0.6), _WET_GLASS),
    "shadows": Corruption("light", (0.2, 0.4, 0.7), _SHADOW),
    "few colours": Corruption(
        "compression", (4, 3, 2), lambda i, n, _: ImageOps.posterize(i, int(n))
    ),
}
