"""A PDF's pages as pictures: clean, or as a scanner gives them."""

from functools import lru_cache
from io import BytesIO
from random import Random
from threading import Lock

import cv2
import numpy as np
import pypdfium2
from PIL import Image

from veridical._errors import InputError

_PDFIUM = Lock()
_MAX_SIDE_PX = 4000


def rendered(pdf: bytes, page: int, dpi: float = 150) -> Image.Image:
    """`page` counts from 0."""
    with _PDFIUM, _opened(pdf) as document:
        sheet = document[page]
        scale = min(dpi / 72, _MAX_SIDE_PX / max(sheet.get_size()))
        image: Image.Image = sheet.render(scale=scale).to_pil().convert("RGB")
    return image


@lru_cache(maxsize=16)  # The trials of one document come in a row.
def scanned(pdf: bytes, page: int, seed: int | str, *, is_noisy: bool = False) -> bytes:
    """A JPEG at 120 to 200 dpi, with skew, blur and noise. A noisy one is like an old fax."""
    # One scanner does all the pages, and each lies on it in its own way.
    scanner, random = Random(seed), Random(f"{seed} {page}")
    dpi = scanner.uniform(120, 150 if is_noisy else 200)
    blur = scanner.uniform(0.5, 0.9) if is_noisy else scanner.uniform(0.3, 0.7)
    grain = scanner.uniform(8, 16) if is_noisy else scanner.uniform(2, 7)
    ink, white = scanner.uniform(0, 55), scanner.uniform(225, 255)
    quality = scanner.randint(35, 60) if is_noisy else scanner.randint(55, 88)

    pixels = np.asarray(rendered(pdf, page, dpi).convert("L"))
    height, width = pixels.shape
    degrees = random.uniform(-1, 1) * (2.0 if is_noisy else 1.2)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    pixels = cv2.warpAffine(pixels, turn, (width, height), borderValue=(255,))
    noise = np.random.default_rng(random.getrandbits(32))
    dust = 400 if is_noisy else 15
    for x, y in zip(noise.integers(0, width, dust), noise.integers(0, height, dust), strict=True):
        cv2.circle(pixels, (int(x), int(y)), random.choice([0, 0, 1]), (60,), -1)
    grey = cv2.GaussianBlur(pixels, (0, 0), blur).astype(np.float32) * (white - ink) / 255 + ink
    grey += grain * noise.standard_normal(grey.shape, np.float32)
    file = BytesIO()
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return file.getvalue()


def _opened(pdf: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(pdf)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"The PDF can't be opened: {error}") from error
