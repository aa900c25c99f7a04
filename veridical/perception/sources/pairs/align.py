"""Lays one image over the other."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from veridical.perception.sources.pairs.data import View

Size = tuple[int, int]

_SEARCH_PX = 720
_MAX_PIXELS = 2_200_000
_LEAST_POINTS = 3
_MANY_POINTS = 20
_AGREE_PX = 0.8
_MOST_WARP = 0.15
_LONG_STEP = 0.015
_THING_REACH = 0.35
_LEAST_MATCHES = 14
_BENT_SHARE = 0.25
_FLAT_SHARE = 0.85
_STILL_PX = 0.35
_STILL_SHARE = 0.25


@dataclass(frozen=True)
class Overlay:
    """Both images on one grid, no finer than the coarser of them."""

    images: tuple[np.ndarray, np.ndarray]
    shared: np.ndarray
    """Where both have pixels."""
    to_source: tuple[np.ndarray, np.ndarray]
    """Affine maps from the grid to each image as it was given."""
    view: View
    is_anchored: bool
    """False if no landmarks agree, and the frames were simply laid on each other."""
    bend: float = 0
    """How far parts of the second were bent to fit, as a share of the longer side."""


@dataclass(frozen=True)
class _Fit:
    mapping: np.ndarray
    share: float
    """Of the landmarks that agree with it."""
    reach: float
    """The share of the frame that those span."""


def overlay(first: np.ndarray, second: np.ndarray) -> Overlay:
    found = _mapping(first, second)
    mapping = _scaling(_size(first), _size(second)) if found is None else found
    view = _view(mapping, _size(first), _size(second))
    if np.linalg.det(mapping) >= 0.999:
        images, shared, maps = _on_grid(first, second, mapping)
    else:
        images, shared, maps = _on_grid(second, first, np.linalg.inv(mapping))
        images, maps = images[::-1], maps[::-1]
    return Overlay(images, shared, maps, view, found is not None)


def _size(image: np.ndarray) -> Size:
    return image.shape[1], image.shape[0]


def _scaling(old: Size, new: Size) -> np.ndarray:
    """Resizing keeps the frame's corners, which lie half a pixel outside the pixels' centres."""
    x, y = new[0] / old[0], new[1] / old[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _resized(image: np.ndarray, x: float, y: float) -> tuple[np.ndarray, np.ndarray]:
    size = max(1, round(image.shape[1] * x)), max(1, round(image.shape[0] * y))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA), _scaling(_size(image), size)


def _warped(image: np.ndarray, from_grid: np.ndarray, size: Size, border: int) -> np.ndarray:
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, from_grid[:2], size, flags=flags, borderMode=border)


def _on_grid(
    coarse: np.ndarray, fine: np.ndarray, mapping: np.ndarray
) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray, tuple[np.ndarray, np.ndarray]]:
    scale = min(1, (_MAX_PIXELS / coarse[..., 0].size) ** 0.5)
    coarse, to_grid = _resized(coarse, scale, scale)
    to_coarse = np.linalg.inv(to_grid)
    to_fine = mapping @ to_coarse
    x, y = np.minimum(1, 1 / np.linalg.norm(to_fine[:2, :2], axis=1))
    if min(x, y) > 0.95 and not np.allclose(to_fine, _scaling(_size(coarse), _size(fine))):
        x = y = 1
    fine, reduction = _resized(fine, x, y)  # A warp alone would alias.
    step, size = reduction @ to_fine, _size(coarse)
    shared = np.ones(coarse.shape[:2], np.uint8)
    if fine.shape != coarse.shape or not np.allclose(step, np.eye(3), atol=1e-6):
        whole = np.full(fine.shape[:2], 255, np.uint8)
        shared = (_warped(whole, step, size, cv2.BORDER_CONSTANT) > 250).astype(np.uint8)
        # A shifted or turned copy has a rim of padding, which resampling smears inwards.
        rim = np.ones((7, 7), np.uint8)
        shared = np.asarray(cv2.erode(shared, rim, borderValue=(0,)), np.uint8)
        fine = _warped(fine, step, size, cv2.BORDER_REPLICATE)
    return (coarse, fine), shared > 0, (to_coarse, to_fine)


def _mapping(first: np.ndarray, second: np.ndarray) -> np.ndarray | None:
    """From the first's pixels to the second's."""
    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (first, second)]
    scales = [min(1, _SEARCH_PX / max(grey.shape)) for grey in greys]
    (a, to_a), (b, to_b) = (_resized(g, s, s) for g, s in zip(greys, scales, strict=True))
    if min(*a.shape, *b.shape) < 24:
        return None
    frames = _scaling(_size(a), _size(b))
    fit = _tracked(a, b, frames, may_be_still=True)
    if (fit is None or fit.share < 0.6) and (guess := _matched(a, b)):
        refined = _tracked(a, b, guess.mapping, may_be_still=False)
        if fit is None or (refined and refined.share > fit.share + 0.2):
            fit = refined or guess
    if fit is None:
        return None
    # Where one thing is all there is to go by, a long step is the thing's and not the camera's.
    is_far = max(map(abs, _view(fit.mapping, _size(a), _size(b)).step)) > _LONG_STEP
    is_a_thing = fit.reach < _THING_REACH and is_far and first.shape == second.shape
    return np.asarray(np.linalg.inv(to_b) @ (frames if is_a_thing else fit.mapping) @ to_a)


def _local_contrast(grey: np.ndarray) -> np.ndarray:
    """Tracking takes brightness to be constant, which this makes nearly true."""
    values = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1)
    values = cv2.subtract(values, cv2.blur(values, (25, 25)))
    return np.asarray((128 + 50 * values / (cv2.blur(abs(values), (25, 25)) + 4)).clip(0, 255), "B")


def _tracked(a: np.ndarray, b: np.ndarray, guess: np.ndarray, *, may_be_still: bool) -> _Fit | None:
    """The guess made exact, by following a's corners into b."""
    corners = cv2.goodFeaturesToTrack(a, 200, 0.02, max(6, max(a.shape) // 45))
    if corners is None or len(corners) < _LEAST_POINTS:
        return None
    images = _local_contrast(a), _local_contrast(_warped(b, guess, _size(a), cv2.BORDER_REPLICATE))
    ends, found, _ = cv2.calcOpticalFlowPyrLK(*images, corners, corners.copy(), winSize=(17, 17))
    start, end = corners[found.ravel() > 0, 0], ends[found.ravel() > 0, 0]
    if len(start) < _LEAST_POINTS:
        return None
    affine, agree = _affine(start, end)
    share = float(agree.sum() / len(corners))
    still = np.linalg.norm(end - start, axis=1) < _STILL_PX
    if may_be_still and still.sum() >= max(_LEAST_POINTS, _STILL_SHARE * len(corners)):
        # If some things stay and the rest move as one, it was the things that moved.
        drift = abs(start @ affine[:, :2].T + affine[:, 2] - start).max()
        if not _STILL_PX < drift < 2 or agree[still].mean() <= 0.5:
            return _Fit(guess, max(0.6, share), 1)
    if share < (0.3 if len(corners) > _MANY_POINTS else 0.5) or agree.sum() < _LEAST_POINTS:
        return None
    return _Fit(guess @ np.vstack([affine, [0, 0, 1]]), share, _reach(start[agree], a))


def _affine(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stiffest map that nearly as many points agree with as with any, and those points.

    A freer one would bend to fit a thing that moved, where there are few others.
    """
    steps = end - start
    near = np.linalg.norm(steps[:, None] - steps[None], axis=2) < _AGREE_PX
    agree = near[near.sum(axis=1).argmax()]
    best = np.column_stack([np.eye(2), np.median(steps[agree], axis=0)])
    for estimate in (cv2.estimateAffinePartial2D, cv2.estimateAffine2D):
        affine, inliers = estimate(start, end, ransacReprojThreshold=_AGREE_PX)
        if affine is not None and abs(affine[:, :2] - np.eye(2)).max() < _MOST_WARP:
            is_slight = abs(affine[:, :2] - np.eye(2)).max() < 0.02
            if inliers.sum() >= agree.sum() and (is_slight or inliers.sum() > _MANY_POINTS):
                best, agree = affine, inliers.ravel() > 0
    return best, agree


def _reach(points: np.ndarray, image: np.ndarray) -> float:
    return float((np.ptp(points, axis=0) / _size(image)).max())


def _matched(a: np.ndarray, b: np.ndarray) -> _Fit | None:
    orb = cv2.ORB.create(1000, edgeThreshold=16, fastThreshold=10)
    (at_a, of_a), (at_b, of_b) = (orb.detectAndCompute(g, np.full_like(g, 255)) for g in (a, b))
    if min(len(at_a), len(at_b)) < _LEAST_MATCHES:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(of_a, of_b)
    if len(matches) < _LEAST_MATCHES:
        return None
    start = np.array([at_a[match.queryIdx].pt for match in matches], np.float32)
    end = np.array([at_b[match.trainIdx].pt for match in matches], np.float32)
    affine, agree = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=3)
    if affine is None or agree.sum() < max(_LEAST_MATCHES, 0.12 * len(matches)):
        return None
    if not 0.2 < np.hypot(*affine[0, :2]) < 5:
        return None
    return _Fit(np.vstack([affine, [0, 0, 1]]), 0, _reach(start[agree.ravel() > 0], a))


def _view(mapping: np.ndarray, first: Size, second: Size) -> View:
    def seen(by: np.ndarray, source: Size, target: Size) -> float:
        grid = np.mgrid[0.5:40, 0.5:40].reshape(2, -1).T / 40 * source - 0.5
        landed = grid @ by[:2, :2].T + by[:2, 2] + 0.5
        return float(((landed >= 0) & (landed <= target)).all(axis=1).mean())

    middle = mapping @ [(first[0] - 1) / 2, (first[1] - 1) / 2, 1]
    x, y = (middle[:2] - (np.array(second) - 1) / 2) / max(second)
    return View(
        step=(x, y),
        zoom=(np.linalg.det(mapping) * np.prod(first) / np.prod(second)) ** 0.5,
        turn=np.degrees(np.arctan2(mapping[1, 0] - mapping[0, 1], mapping[0, 0] + mapping[1, 1])),
        overlap=min(seen(mapping, first, second), seen(np.linalg.inv(mapping), second, first)),
    )


def bent(laid: Overlay) -> Overlay | None:
    """The second bent to fit the first, as a new angle or a scanner's feed needs.

    None unless much of the picture has to give, or it would undo the move of one thing.
    """
    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in laid.images]
    scale = min(1, _SEARCH_PX / max(laid.shared.shape))
    a, b = (_resized(grey, scale, scale)[0] for grey in greys)
    if min(a.shape) < 96:
        return None
    finder = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_MEDIUM)
    flow: np.ndarray = finder.calc(
        _local_contrast(a), _local_contrast(b), np.zeros((*a.shape, 2), np.float32)
    )
    edges = cv2.morphologyEx(a, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 25
    if not edges.any() or (np.linalg.norm(flow[edges], axis=1) > 0.5).mean() < _BENT_SHARE:
        return None
    flow = _smoothed(flow, edges)
    height, width = laid.shared.shape
    places = cv2.resize(flow, (width, height)) / scale + np.mgrid[:height, :width][::-1].transpose(
        1, 2, 0
    )
    x, y = cv2.split(places.astype(np.float32))
    second = cv2.remap(laid.images[1], x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.remap(laid.shared.astype(np.uint8), x, y, cv2.INTER_NEAREST)
    shared = laid.shared & (cv2.erode(inside, np.ones((9, 9), np.uint8), borderValue=(0,)) > 0)
    bend_px = float(np.percentile(np.linalg.norm(flow[edges], axis=1), 95))
    if shared.mean() < laid.shared.mean() / 2:
        return None
    return replace(
        laid, images=(laid.images[0], second), shared=shared, bend=bend_px / max(a.shape)
    )


def _smoothed(flow: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """One perspective map if that fits, since it also holds at the rim and where all is plain."""
    grid = np.mgrid[: edges.shape[0], : edges.shape[1]][::-1].transpose(1, 2, 0).astype(np.float32)
    some = np.s_[:: int(edges.sum()) // 2000 + 1]
    if edges.sum() > _MANY_POINTS:
        start = grid[edges][some]
        slant, agree = cv2.findHomography(start, start + flow[edges][some], cv2.RANSAC, 0.5)
        if slant is not None and agree.mean() > _FLAT_SHARE:
            return np.asarray(cv2.perspectiveTransform(grid, slant) - grid)
    weights = edges.astype(np.float32)[..., None].repeat(2, axis=2) + 0.01
    return np.asarray(cv2.blur(flow * weights, (41, 41)) / cv2.blur(weights, (41, 41)))
