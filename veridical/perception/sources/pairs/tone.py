"""What differs all over two aligned images: light, colour, sharpness and noise."""

from dataclasses import dataclass

import cv2
import numpy as np

from veridical.perception.sources.pairs.data import Quality, Side

_SAMPLES = 6000
_BLURS_PX = (0.5, 0.8, 1.2, 1.7, 2.4, 3.3, 4.5, 6)
_GREY_CHROMA = 3
_PATCH = np.ones((7, 7), np.uint8)
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class Matched:
    images: tuple[np.ndarray, np.ndarray]
    """As float RGB, with the same exposure, white balance and sharpness."""
    qualities: dict[Quality, Side]
    blur_px: float
    """How far the sharper one was blurred."""
    relit: float
    """How far the light had to be moved, in grey levels."""
    tint: float
    """The same for the colours."""


def matched(first: np.ndarray, second: np.ndarray, shared: np.ndarray) -> Matched:
    images: list[np.ndarray] = [first.astype(np.float32), second.astype(np.float32)]
    places = np.flatnonzero(shared)
    places = places[np.random.default_rng(0).integers(0, len(places), _SAMPLES)]
    samples = [cv2.blur(image, (7, 7)).reshape(-1, 3)[places] for image in images]
    lights = [float((sample @ _LUMA).mean()) for sample in samples]
    chromas = [np.percentile(np.ptp(sample, axis=1), 99.5) for sample in samples]
    faded = 0.0
    if min(chromas) < _GREY_CHROMA and max(np.median(np.ptp(s, axis=1)) for s in samples) > 4:
        faded = max(chromas)  # One is a grey copy, so only the light can be compared.
        images = [np.repeat((image @ _LUMA)[..., None], 3, axis=2) for image in images]
        samples = [np.repeat((sample @ _LUMA)[:, None], 3, axis=1) for sample in samples]

    clipped = [((sample < 2) | (sample > 253)).mean() for sample in samples]
    source = int(clipped[0] > clipped[1])
    # Averaged over an edge, a clipped pixel would pass for one that isn't.
    points = [image.reshape(-1, 3)[places] for image in images]
    if clipped[1 - source] > 0.05 and abs(samples[1] - samples[0]).mean() > 1.5:
        is_mixed = abs(points[source] - samples[source]).max(axis=1) > 6
        is_mixed &= (
            cv2.dilate((first, second)[1 - source], _PATCH).reshape(-1, 3)[places].max(1) > 253
        )
        samples = [np.where(is_mixed[:, None], *each) for each in zip(points, samples, strict=True)]
    saturation, curves, fitted = _colours(samples[source], samples[1 - source])
    moved = fitted - samples[source]
    if saturation != 1:
        images[source] = _saturated(images[source], saturation)
    table = curves.astype(np.float32).reshape(256, 1, 3)
    levels = cv2.convertScaleAbs(images[source])
    images[source] = cv2.LUT(levels, table)
    # What is clipped can't be brought back, so there the other image is clipped likewise.
    for is_clipped, limit in ((levels > 250, np.minimum), (levels < 3, np.maximum)):
        limit(images[1 - source], images[source], out=images[1 - source], where=is_clipped)

    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in images]
    qualities = _detail(greys, shared)
    blur_px, sharper = _blur(greys, shared)
    if blur_px:
        images[sharper] = cv2.GaussianBlur(images[sharper], (0, 0), blur_px)
    if qualities.get("sharper") in ("first", "second"):  # No one blur undoes a lens or a filter.
        images = [cv2.GaussianBlur(image, (0, 0), 1.2 + blur_px / 2) for image in images]
    gain = lights[1] - lights[0]
    if abs(gain) > 4 and abs((moved @ _LUMA).mean()) > 3:
        qualities["brighter"] = "second" if gain > 0 else "first"
    elif abs(gain) < 0.2 and abs(moved).mean() < 0.4:
        qualities["brighter"] = "neither"
    tint = max(faded, float(np.ptp(moved, axis=1).mean()))
    return Matched((images[0], images[1]), qualities, blur_px, float(abs(moved).mean()), tint)


def _saturated(pixels: np.ndarray, by: float) -> np.ndarray:
    return np.asarray((pixels * by + (pixels @ _LUMA)[..., None] * (1 - by)).clip(0, 255))


def _colours(source: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The saturation and the curves that take one to the other, and where they do take it."""

    def fit(saturation: float) -> tuple[float, np.ndarray, np.ndarray]:
        start = _saturated(source, saturation)
        curves = _curves(start, target)
        return saturation, curves, curves[start.round().astype(int), np.arange(3)]

    plain = fit(1)
    vivid = np.ptp(source, axis=1) > 12
    if vivid.mean() < 0.15:  # The few colours may be the very thing that changed.
        return plain
    a, b = (np.ptp(each[vivid], axis=1) / (each[vivid] @ _LUMA + 8) for each in (source, target))
    if not 0.05 < abs((ratio := float(np.median(b / a))) - 1) < 0.8:
        return plain
    other = fit(ratio)
    errors = [abs(each[2] - target).clip(max=12).mean() for each in (plain, other)]
    return other if errors[1] < 0.7 * errors[0] else plain


def _curves(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A tone curve for each channel. They are stiff, or they would explain a new colour away."""

    def terms(values: np.ndarray) -> np.ndarray:
        x = values / 255
        return np.stack([np.ones_like(x), x, 2 * (np.sqrt(x) - x), 2 * x * (1 - x)], axis=-1)

    def fit(x: np.ndarray, y: np.ndarray, start: np.ndarray, reaches: list[int]) -> np.ndarray:
        basis, found = terms(x), start
        is_free = (y > 2) & (y < 253)
        for reach in reaches:
            guess = x + basis @ found
            # A clipped value tells something only where the curve falls short of it.
            counts = is_free | ((y >= 253) & (guess < y)) | ((y <= 2) & (guess > y))
            weighted = basis.T * (np.maximum(0, 1 - ((y - guess) / reach) ** 2) ** 2 * counts)
            pull = np.eye(4) * 2e-4 * len(x)
            found = np.linalg.solve(weighted @ basis + pull, weighted @ (y - x) + pull @ start)
        return found

    source, target = source.clip(0, 255), target.clip(0, 255)
    shared = fit(source[::2].ravel(), target[::2].ravel(), _line(source, target), [30, 20, 12, 8])
    levels = np.arange(256.0)
    own = (fit(source[:, at], target[:, at], shared, [35, 20, 12, 8]) for at in range(3))
    return np.stack([levels + terms(levels) @ each for each in own], axis=1).clip(0, 255)


def _line(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The brightness and contrast to start from. Each colour has one vote, however common."""
    _, distinct = np.unique((source // 12) @ [1, 32, 1024], return_index=True)
    votes = np.append(distinct[:: len(distinct) // 60 + 1], np.arange(40))
    x, y = source[votes].ravel(), target[votes].ravel()
    gains, offsets = np.mgrid[-0.6:0.81:0.025, -60:61:4].reshape(2, -1, 1)
    errors = abs((x + gains * x + offsets).clip(0, 255) - y).clip(max=12).mean(axis=1)
    best = (errors + 2 * abs(gains[:, 0]) + abs(offsets[:, 0]) / 100).argmin()
    return np.array([offsets[best, 0], 255 * gains[best, 0], 0, 0])


def _detail(greys: list[np.ndarray], shared: np.ndarray) -> dict[Quality, Side]:
    """Blur weakens the fine detail that both have. Noise adds some that only one has."""
    fine = [grey - cv2.GaussianBlur(grey, (0, 0), 1.5) for grey in greys]
    a, b = (each[shared] for each in fine)
    if (abs(a - b) < 0.5).mean() > 0.999:
        return {"sharper": "neither", "noisier": "neither"}
    common, own = float((a * b).mean()), (float((a * a).mean()), float((b * b).mean()))
    # Noise is in the smoothest parts too, and texture that a codec wiped out is not.
    grain = [np.percentile(cv2.blur(abs(each), (9, 9))[shared][::7], 10) for each in fine]
    sides: tuple[Side, Side] = "first", "second"
    for at, side in enumerate(sides):
        kept, gained = common / (own[at] + 1e-3), common / (own[1 - at] + 1e-3)
        if kept < 0.7 and gained > 1.12 and np.mean(abs((a, b)[at]) > abs((a, b)[1 - at])) > 0.6:
            return {"sharper": side}
        if 0.8 < gained < 1.12 and grain[at] > 1.2 * grain[1 - at] + 1.8:
            return {"noisier": side}
    return {}


def _blur(greys: list[np.ndarray], shared: np.ndarray) -> tuple[float, int]:
    """The blur that makes the two most alike, and which of them takes it."""
    mask = shared.astype(np.uint8)
    soft = [cv2.GaussianBlur(grey, (0, 0), 1) for grey in greys]
    edges = [cv2.norm(cv2.Laplacian(grey, -1), cv2.NORM_L1, mask) for grey in soft]
    sharper = int(edges[1] > edges[0])
    best, least = 0.0, cv2.norm(soft[0], soft[1], cv2.NORM_L1, mask)
    for blur_px in _BLURS_PX:
        blurred = cv2.GaussianBlur(soft[sharper], (0, 0), blur_px)
        if (gap := cv2.norm(blurred, soft[1 - sharper], cv2.NORM_L1, mask)) >= least:
            break
        best, least = blur_px, gap
    return best, sharper
