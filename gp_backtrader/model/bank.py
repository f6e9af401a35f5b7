"""`learn=True`: a bank of filters, of which each bar takes the most likely."""

import numpy as np
from scipy.linalg import eigh

from ..arrays import Floats, Ints
from ..settings.kernel_text import kernel_reads
from ..settings.strategy import ForecastSettings
from .filter import Filter, Prediction, blocks, least_noise, product
from .kernels import gram_matrix

LENGTH_SCALES = np.geomspace(0.5, 256, 19)  # Two steps to a doubling.
NOISES = np.geomspace(1e-3, 1e5, 25)  # Three steps to a decade.


class Bank:
    """Every length scale of the ladder with every noise level."""

    def __init__(self, settings: ForecastSettings) -> None:
        self._settings = settings
        scaled = kernel_reads(settings.kernel, "length_scale")
        self._length_scales = LENGTH_SCALES if scaled else np.array([np.nan])
        grams = (gram_matrix(settings, scale) for scale in self._length_scales)
        self._rungs = [_Rung(gram, settings.past) for gram in grams]
        self._volumes = np.concatenate([rung.volumes for rung in self._rungs])
        self._filters: dict[int, tuple[Floats, Floats]] = {}

    def predict(self, windows: Floats, with_deviations: bool) -> Prediction:
        """As `Filter.predict`, but the deviations come free with the choice."""
        past, count = windows.shape
        horizon = self._settings.horizon
        amplitude, length_scale, noise = np.full((3, past + count), np.nan)
        mean = np.full((horizon, past + count), np.nan)
        deviations = np.full((2, horizon, past + count), np.nan)

        chosen = np.empty(count, dtype=np.int64)
        for columns in blocks(count, len(self._volumes)):
            chosen[columns], amplitude[past:][columns] = self._choose(windows[:, columns].copy())
        length_scale[past:] = self._length_scales[chosen // len(NOISES)]
        noise[past:] = NOISES[chosen % len(NOISES)]

        by_candidate = chosen.argsort(kind="stable")
        for group in np.split(by_candidate, np.flatnonzero(np.diff(chosen[by_candidate])) + 1):
            weights, deviations[:, :, past + group] = self._filter(int(chosen[group[0]]))
            for part in blocks(len(group), past):
                mean[:, past + group[part]] = product(weights, windows[:, group[part]])
        return Prediction(mean, amplitude, deviations, length_scale, noise)

    def _choose(self, windows: Floats) -> tuple[Ints, Floats]:
        """The most likely candidate for each window, and its amplitude.

        At the best amplitude the log-likelihood is -past/2 log(s2 det(A)^(1/past)) plus a
        constant, so the least such product wins and no logarithm is needed.
        """
        scores = np.concatenate([rung.scores(windows) for rung in self._rungs])
        least = scores.min(axis=0)
        best = (scores == least).argmax(axis=0)  # Several times faster than `argmin`.
        return best, least / self._volumes[best]

    def _filter(self, candidate: int) -> tuple[Floats, Floats]:
        """Its weights and deviations. The rest of a filter is too large to keep hundreds of."""
        if candidate not in self._filters:
            rung, step = divmod(candidate, len(NOISES))
            length_scale = self._length_scales[rung]
            gram = gram_matrix(self._settings, length_scale)
            made = Filter(gram, self._settings.past, length_scale, NOISES[step])
            self._filters[candidate] = made.weights, made.deviations
        return self._filters[candidate]


class _Rung:
    """One length scale. Noise only shifts K's eigenvalues, so one rotation serves every level."""

    def __init__(self, gram: Floats, past: int) -> None:
        Filter(
            gram, past, np.nan, NOISES[-1]
        )  # Refuses a kernel that no noise of the ladder tames.
        self._unusable = np.flatnonzero(least_noise(gram, past) > NOISES)
        eigenvalues, eigenvectors = eigh(gram[:past, :past], driver="evd")
        spectra = np.maximum(eigenvalues, 0) + NOISES[:, None]
        self.volumes = np.exp(np.log(spectra).mean(axis=1))  # det(A)^(1/past)
        self._rotation = np.ascontiguousarray(eigenvectors.T)
        self._weights = self.volumes[:, None] / spectra / past

    def scores(self, windows: Floats) -> Floats:
        """s2 det(A)^(1/past), of shape (noise levels, windows)."""
        scores = product(self._weights, np.square(product(self._rotation, windows)))
        scores[self._unusable] = np.inf
        return scores
