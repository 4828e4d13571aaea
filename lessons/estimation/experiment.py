"""One set-up of channel and receiver, and the errors of the four estimators on it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import engine
from lessons.kit.draws import mean_and_error


@dataclass(frozen=True)
class Experiment:
    shape: tuple[int, int]
    region: str
    fraction: float
    paths: int
    fading: str
    prior: engine.IsingPrior
    rounds: int
    mismatch_db: float
    learn_noise: bool

    def observe(self, snr_db: float, seed: int) -> tuple[NDArray[np.uint8], engine.Observation]:
        mask = engine.make_region(self.region, self.shape, self.fraction, seed)
        return mask, engine.draw_observation(mask, snr_db, self.paths, seed, self.fading)

    def estimate(self, seen: engine.Observation) -> engine.ChannelEstimate:
        return engine.estimate_channel(
            seen.received,
            self._guess(seen),
            self.prior,
            self.paths,
            self.rounds,
            self.fading,
            learn_noise=self.learn_noise,
        )

    def energies(self, snr_db: float, seed: int) -> list[float]:
        """The channel's energy, then the errors' of least squares, sparsity, Ising and the true mask."""
        mask, seen = self.observe(snr_db, seed)
        received, guess, learn = seen.received, self._guess(seen), self.learn_noise
        sparse = engine.estimate_with_sparsity(received, guess, self.paths, self.rounds, self.fading, learn_noise=learn)
        known = engine.estimate_with_mask(received, guess, mask, self.paths, self.fading, learn_noise=learn)
        estimates = [
            np.zeros_like(received),
            received,
            sparse.channel,
            self.estimate(seen).channel,
            known.channel,
        ]
        return [float(np.sum(np.abs(estimate - seen.channel) ** 2)) for estimate in estimates]

    def _guess(self, seen: engine.Observation) -> float:
        return seen.noise_variance / engine.from_db(self.mismatch_db)


def nmse_with_errors(energies: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Total error over total energy in dB, and its standard error, from `energies` of each draw."""
    channel, errors = energies[..., :1], energies[..., 1:]
    with np.errstate(divide="ignore", invalid="ignore"):  # An empty region has no NMSE.
        nmse = 10 * np.log10(errors.mean(axis=0) / channel.mean(axis=0))
        _, relative_error = mean_and_error(errors / errors.mean(axis=0) - channel / channel.mean(axis=0))
    return np.where(np.isfinite(nmse), nmse, np.nan), 10 / np.log(10) * relative_error
