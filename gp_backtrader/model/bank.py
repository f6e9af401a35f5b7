"""`learn=True`: a bank of forecasts, of which each bar takes the most likely."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from ..arrays import Floats, Ints
from ..settings.kernel_text import kernel_reads
from ..settings.strategy import ForecastSettings
from .factors import Factors, by_cholesky, least_noise, require_enough_noise
from .kernels import Kernels, gram_matrices
from .windows import blocks, product

LENGTH_SCALES = np.geomspace(0.5, 256, 19)  # Two steps to a doubling.
NOISES = np.geomspace(1e-3, 1e5, 25)  # Three steps to a decade.


class _Rung(NamedTuple):
    """One length scale. Noise only shifts K's eigenvalues, so one rotation serves every level."""

    rotation: Floats  # (past, past): into K's eigenvectors
    spectra: Floats  # (past, noises): A's eigenvalues
    cross: Floats  # (horizon, past): Ks', rotated
    deviations: Floats  # (2, horizon, noises)
    score_weights: Floats  # (noises, past)
    unusable: int  # How many of the lowest noise levels are too small for a right answer.

    def scores(self, windows: Floats) -> Floats:
        """s2 det(A)^(1/past), of shape (noise levels, windows)."""
        scores = product(self.score_weights, np.square(product(self.rotation, windows)))
        scores[: self.unusable] = np.inf
        return scores


class Bank(NamedTuple):
    """Every length scale of the ladder with every noise level. Each pair is a candidate."""

    rungs: list[_Rung]
    deviations: Floats  # (2, horizon, candidates): of each change and level, at unit amplitude
    length_scales: Floats  # (candidates,)
    noises: Floats  # (candidates,)

    def choose(self, windows: Floats) -> Ints:
        """The most likely candidate for each column of `windows`.

        At the best amplitude the log-likelihood is -past/2 log(s2 det(A)^(1/past)) plus a
        constant, so the least such product wins and no logarithm is needed.
        """
        chosen = np.empty(windows.shape[1], dtype=np.int16)
        for columns in blocks(len(chosen), len(self.noises)):
            block = windows[:, columns].copy()
            scores = np.concatenate([rung.scores(block) for rung in self.rungs])
            chosen[columns] = (scores == scores.min(axis=0)).argmax(axis=0)  # `argmin` is slower.
        return chosen

    def write_mean(self, windows: Floats, chosen: Ints, out: Floats) -> None:
        """The changes forecast from each column of `windows`: shape (horizon, windows)."""
        for columns, rung, rotated, spectra in self._rotated(windows, chosen):
            out[:, columns] = product(rung.cross, rotated / spectra)

    def write_amplitude(self, windows: Floats, chosen: Ints, out: Floats) -> None:
        """The most likely amplitude s2 of each column of `windows`."""
        for columns, _, rotated, spectra in self._rotated(windows, chosen):
            out[columns] = np.einsum("ij,ij->j", rotated, rotated / spectra) / len(windows)

    def _rotated(
        self, windows: Floats, chosen: Ints
    ) -> Iterator[tuple[Ints, _Rung, Floats, Floats]]:
        """Blocks of windows that share a rung: their columns, it, their rotations and spectra."""
        rung_of, noise_of = np.divmod(chosen, len(NOISES))
        for index in np.flatnonzero(np.bincount(rung_of)):
            rung, sharing = self.rungs[index], np.flatnonzero(rung_of == index)
            for block in blocks(len(sharing), max(rung.cross.shape)):
                columns = sharing[block]
                rotated = product(rung.rotation, windows[:, columns])
                yield columns, rung, rotated, rung.spectra.take(noise_of[columns], axis=1)


def make_bank(settings: ForecastSettings) -> Bank:
    """Factorise every rung. A kernel that has no length scale has one rung."""
    ladder = LENGTH_SCALES if kernel_reads(settings.kernel, "length_scale") else np.array([np.nan])
    size = settings.past + settings.horizon
    grams = (gram_matrices(Kernels.of(settings, scale), size)[0] for scale in ladder)
    rungs = [_make_rung(gram, settings.past) for gram in grams]
    deviations = np.concatenate([rung.deviations for rung in rungs], axis=2)
    return Bank(rungs, deviations, ladder.repeat(len(NOISES)), np.tile(NOISES, len(ladder)))


def _make_rung(gram: Floats, past: int) -> _Rung:
    trace = gram[:past, :past].trace()
    require_enough_noise(trace, past, NOISES[-1])
    unusable = int(np.sum(least_noise(trace) > NOISES))
    # This refuses a kernel that is no covariance.
    by_cholesky(gram[None], NOISES[[unusable]], Factors.blank(1, len(gram)))
    eigenvalues, eigenvectors = eigh(gram[:past, :past], driver="evd")
    spectra = np.maximum(eigenvalues, 0)[:, None] + NOISES
    cross = product(gram[past:, :past], eigenvectors)
    volumes = np.exp(np.log(spectra).mean(axis=0))  # det(A)^(1/past)
    deviations = _deviations(gram[past:, past:], cross, spectra)
    score_weights = (volumes / spectra / past).T.copy()
    return _Rung(eigenvectors.T.copy(), spectra, cross, deviations, score_weights, unusable)


def _deviations(prior: Floats, cross: Floats, spectra: Floats) -> Floats:
    """The root of the diagonal of Kss - Ks' A^-1 Ks + noise I, and the same for the levels."""
    steps = np.arange(1, len(prior) + 1)[:, None]
    level_prior = prior.cumsum(axis=0).cumsum(axis=1).diagonal()
    changes = prior.diagonal()[:, None] - product(cross**2, 1 / spectra)
    levels = level_prior[:, None] - product(cross.cumsum(axis=0) ** 2, 1 / spectra)
    return np.sqrt([np.maximum(changes, 0) + NOISES, np.maximum(levels, 0) + steps * NOISES])
