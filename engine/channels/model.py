"""The channel y = S d + noise on a rectangular lattice, with nothing outside it."""

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.channels.signals import draw, interfere

Floats = NDArray[np.float64]
Values = TypeVar("Values", float, Floats)

# The (row, column) offsets of the sites that leak into a sample. Both sets survive a transpose.
NEIGHBOURS = {"isi": ((-1, 0), (0, -1), (0, 1), (1, 0)), "hex": ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))}
MOST_USERS = 3
SNR_LIMIT_DB = 30
LONGEST_SIDE = 1024


@dataclass(frozen=True)
class Transmission:
    """The symbols d and the samples y of one use of the lattice, both of shape (N1, N2)."""

    sent: Floats
    received: Floats


@dataclass(frozen=True)
class Channel:
    """Each sample is its own symbol, plus `alpha` times its neighbours', plus Gaussian noise.

    A site has four neighbours under "isi" and six under "hex" (Wyner's cells). Its symbol is the sum of
    `users` independent ±1 bits, and the SNR is 1/σ², per user.

    >>> Channel("isi", alpha=0.25).stencil.tolist()
    [[0.0, 0.25, 0.0], [0.25, 1.0, 0.25], [0.0, 0.25, 0.0]]
    """

    topology: str = "hex"
    alpha: float = 0.5
    snr_db: float = 0.0
    users: int = 1

    def __post_init__(self) -> None:
        clean: dict[str, Any] = {
            "topology": checks.choice("topology", self.topology, NEIGHBOURS),
            "alpha": checks.number("alpha", self.alpha, -1, 1),
            "snr_db": checks.number("snr_db", self.snr_db, -SNR_LIMIT_DB, SNR_LIMIT_DB),
            "users": checks.whole_number("users", self.users, 1, MOST_USERS),
        }
        for name, value in clean.items():
            object.__setattr__(self, name, value)

    @property
    def neighbours(self) -> NDArray[np.int64]:
        """One (row, column) offset for each interfering site."""
        return np.array(NEIGHBOURS[self.topology], np.int64)

    @property
    def stencil(self) -> Floats:
        """The 3×3 weights with which a sample hears the sites around it."""
        stencil = np.zeros((3, 3))
        stencil[1, 1] = 1.0
        stencil[tuple(self.neighbours.T + 1)] = self.alpha
        return stencil

    @property
    def noise_variance(self) -> float:
        return 10 ** (-self.snr_db / 10)

    @property
    def levels(self) -> Floats:
        """The values that a symbol can take, in rising order."""
        return np.arange(-self.users, self.users + 1, 2, dtype=np.float64)

    @property
    def prior(self) -> Floats:
        """The binomial probability of each level."""
        return np.array([math.comb(self.users, ones) for ones in range(self.users + 1)]) / 2**self.users

    @property
    def input_entropy(self) -> float:
        """Bits per symbol: the ceiling of every rate."""
        return float(-np.sum(self.prior * np.log2(self.prior)))

    def transmit(self, shape: tuple[int, int], seed: int = 1) -> Transmission:
        """Send random symbols. A seed gives the same symbols and unit noise for any alpha and SNR."""
        shape = checks.lattice_shape("shape", shape, LONGEST_SIDE)
        sent, noise = draw(self.users, shape, checks.whole_number("seed", seed), range(1))
        return Transmission(sent[0], self.receive(sent, noise)[0])

    def receive(self, sent: Floats, unit_noise: Floats) -> Floats:
        """y = S d + σ · unit_noise, for a stack of lattices of shape (count, N1, N2)."""
        return interfere(sent, self.neighbours, self.alpha) + math.sqrt(self.noise_variance) * unit_noise

    def free_energy(self, log_density: Values, sites: int) -> Values:
        """F = −ln Z / sites in nats, where Z sums exp(−‖y − Sd‖²/2σ²) over all the users' bits."""
        scale = self.users * math.log(2) + 0.5 * math.log(2 * math.pi * self.noise_variance)
        return -log_density / checks.whole_number("sites", sites, 1) - scale

    def rate_bits(self, log_density: Values, sites: int) -> Values:
        """One realisation's rate, −ln p(y) / sites − ½ ln(2πeσ²), in bits per site."""
        return self.free_energy(log_density, sites) / math.log(2) + (self.users - 0.5 / math.log(2))

    def pairwise_couplings(self) -> Floats:
        """The 5×5 stencil of R = SᵀS, away from the edges."""
        couplings = np.zeros((5, 5))
        for (row, column), weight in np.ndenumerate(self.stencil):
            couplings[row : row + 3, column : column + 3] += weight * self.stencil
        return couplings

    def decide(self, values: ArrayLike) -> Floats:
        """The level nearest to each value; a tie goes up."""
        ones = np.floor((np.asarray(values, np.float64) + self.users + 1) / 2)
        return 2 * np.clip(ones, 0, self.users) - self.users


def checked_channel(channel: Any) -> Channel:
    if not isinstance(channel, Channel):
        raise ValueError(f"channel must be a Channel, not {channel!r}")
    return channel


def checked_samples(received: ArrayLike) -> Floats:
    """A private, writable copy of a received lattice."""
    samples = checks.lattice("received", received)
    checks.lattice_shape("received", samples.shape, LONGEST_SIDE)
    if np.abs(samples).max() > 1e6:
        raise ValueError("received must hold values from -1e6 to 1e6, in units of one user's amplitude")
    return samples.copy()
