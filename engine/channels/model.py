"""The channel y = S d + noise on a rectangular lattice, with nothing outside it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._core import checks
from engine.channels.inputs import LARGEST_AMPLITUDE, MOST_USERS, Alphabet, Inputs, checked_inputs, lone_site, users_of
from engine.channels.signals import Signals, correlate, draw_signals
from engine.ising.partition import prior_entropy
from engine.ising.prior import IsingPrior

Floats = NDArray[np.float64]
Values = TypeVar("Values", float, Floats)
Taps = tuple[tuple[complex, ...], ...]

# The (row, column) offsets of the sites that leak into a sample.
NEIGHBOURS = {"isi": ((-1, 0), (0, -1), (0, 1), (1, 0)), "hex": ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))}
SNR_LIMIT_DB = 30
LONGEST_SIDE = 1024


@dataclass(frozen=True)
class Transmission:
    """The symbols d and the samples y of one use of the lattice, both of shape (N1, N2)."""

    sent: Signals
    received: Signals


@dataclass(frozen=True, init=False, repr=False)
class Channel:
    """y[r, c] = Σ stencil[1 + a, 1 + b] · d[r + a, c + b] + Gaussian noise of variance σ² = 1/SNR.

    Give a `stencil` of up to 3×3 weights, or let each sample hear its own symbol plus `alpha` times its neighbours':
    four under "isi" and six under "hex" (Wyner's cells). Give the `inputs`, an `Alphabet` or an `IsingPrior`, or let a
    symbol be the sum of `users` independent ±1 bits. If a weight or a point is complex, so is the noise.

    >>> Channel("isi", alpha=0.25).stencil.tolist()
    [[0.0, 0.25, 0.0], [0.25, 1.0, 0.25], [0.0, 0.25, 0.0]]
    >>> Channel(stencil=[[1, -1]], inputs=IsingPrior(0.25, 0)).stencil.tolist()
    [[0.0, 0.0, 0.0], [0.0, 1.0, -1.0], [0.0, 0.0, 0.0]]
    """

    topology: str | None  # None, like alpha, if a stencil was given
    alpha: float | None
    snr_db: float
    users: int  # 1 for inputs that are no sum of bits
    # Only what was given is a field, so that `dataclasses.replace(channel, alpha=...)` makes a new stencil.
    _stencil: Taps | None
    _inputs: Inputs | None

    def __init__(
        self,
        topology: str | None = "hex",
        alpha: float | None = 0.5,
        snr_db: float = 0.0,
        users: int = 1,
        *,
        stencil: ArrayLike | None = None,
        inputs: Inputs | None = None,
        _stencil: Taps | None = None,
        _inputs: Inputs | None = None,
    ) -> None:
        taps = _stencil if stencil is None else _centred(stencil)
        if taps is None:
            topology, alpha = checks.choice("topology", topology, NEIGHBOURS), checks.number("alpha", alpha, -1, 1)
        elif topology in ("hex", None) and alpha in (0.5, None):
            topology = alpha = None
        else:
            raise ValueError("give either a stencil, or a topology and alpha, not both")

        users = checks.whole_number("users", users, 1, MOST_USERS)
        inputs = _inputs if inputs is None else checked_inputs(inputs)
        if inputs is not None and users not in (1, users_of(inputs)):
            raise ValueError("give either inputs or a number of users, not both")
        if inputs is not None and users_of(inputs):
            users, inputs = users_of(inputs), None
        snr_db = checks.number("snr_db", snr_db, -SNR_LIMIT_DB, SNR_LIMIT_DB)
        vars(self).update(topology=topology, alpha=alpha, snr_db=snr_db, users=users, _stencil=taps, _inputs=inputs)

    def __init_subclass__(cls) -> None:
        if overridden := sorted({"stencil", "inputs", "levels", "prior"} & set(vars(cls))):
            raise TypeError(f"do not override {overridden[0]}: write Channel(stencil=..., inputs=...)")

    def __repr__(self) -> str:
        mixing = f"stencil={self._stencil}" if self._stencil else f"topology={self.topology!r}, alpha={self.alpha}"
        sending = f"inputs={self._inputs}" if self._inputs else f"users={self.users}"
        return f"Channel({mixing}, snr_db={self.snr_db}, {sending})"

    @property
    def stencil(self) -> Signals:
        """The 3×3 weights with which a sample hears the sites around it."""
        if self.topology is None:
            return np.array(self._stencil)
        stencil = np.zeros((3, 3))
        stencil[1, 1] = 1.0
        for down, right in NEIGHBOURS[self.topology]:
            stencil[1 + down, 1 + right] = self.alpha
        return stencil

    @property
    def inputs(self) -> Inputs:
        return self._inputs or Alphabet.users(self.users)

    @cached_property
    def alphabet(self) -> Alphabet:
        """One site's points and probabilities. For an Ising input they follow from its field, without the coupling."""
        return lone_site(self.inputs)

    @property
    def coupling(self) -> float:
        """J between neighbouring symbols, which is 0 if they are independent."""
        return self._inputs.coupling if isinstance(self._inputs, IsingPrior) else 0.0

    @property
    def levels(self) -> Signals:
        """The values that a symbol can take, in rising order."""
        return np.array(self.alphabet.points)

    @property
    def prior(self) -> Floats:
        """The probability of each level, as in `alphabet`."""
        return np.array(self.alphabet.probabilities)

    @cached_property
    def is_complex(self) -> bool:
        return np.iscomplexobj(self.stencil) or np.iscomplexobj(self.levels)

    @property
    def noise_variance(self) -> float:
        """σ². Complex noise is circular, with half of this in each part."""
        return 10 ** (-self.snr_db / 10)

    @property
    def sharpness(self) -> float:
        """ln p(sample | symbols) = `log_peak_density` − sharpness · |noise|²."""
        return (1 if self.is_complex else 0.5) / self.noise_variance

    @property
    def log_peak_density(self) -> float:
        return (1 if self.is_complex else 0.5) * math.log(self.sharpness / math.pi)

    @property
    def input_entropy(self) -> float:
        """Bits per symbol on the plane: the ceiling of every rate there."""
        return self.lattice_entropy(None)

    def lattice_entropy(self, shape: tuple[int, int] | None) -> float:
        """Bits per symbol on a lattice. An Ising input has more here than on the plane, since its edges are freer."""
        if isinstance(self._inputs, IsingPrior) and self.coupling:
            return prior_entropy(self._inputs, shape and checks.lattice_shape("shape", shape, LONGEST_SIDE))
        return self.alphabet.entropy

    def response(self, u: ArrayLike, v: ArrayLike) -> NDArray[np.complex128]:
        """H = Σ stencil[1 + a, 1 + b] · exp(2πi(au + bv)), at u cycles a site down the lattice and v across it."""
        turns = 2j * np.pi * np.arange(-1, 2)
        down, across = (np.exp(np.multiply.outer(np.asarray(cycles), turns)) for cycles in (u, v))
        return ((down @ self.stencil) * across).sum(axis=-1)

    def transmit(self, shape: tuple[int, int], seed: int = 1) -> Transmission:
        """Send random symbols. A seed gives the same symbols and unit noise for any real stencil and any SNR."""
        shape = checks.lattice_shape("shape", shape, LONGEST_SIDE)
        sent, noise = self.draw(shape, checks.whole_number("seed", seed), range(1))
        return Transmission(sent[0], self.receive(sent, noise)[0])

    def draw(self, shape: tuple[int, int], seed: int, realisations: range) -> tuple[Signals, Signals]:
        """Symbols, and noise of unit power, each of shape (realisations, N1, N2)."""
        return draw_signals(self.inputs, self.is_complex, shape, seed, realisations)

    def receive(self, sent: Signals, unit_noise: Signals) -> Signals:
        """y = S d + σ · unit_noise, for a stack of lattices of shape (count, N1, N2)."""
        return correlate(sent, self.stencil) + math.sqrt(self.noise_variance) * unit_noise

    def free_energy(self, log_density: Values, sites: int) -> Values:
        """F = −ln Z / sites in nats, where Z sums exp(−sharpness · ‖y − Sd‖²) over all the users' bits.

        Other inputs are weighted by their probabilities, scaled so that equally likely points each count once.
        """
        patterns = max(2**self.users, len(self.alphabet.points))
        return -log_density / checks.whole_number("sites", sites, 1) - math.log(patterns) + self.log_peak_density

    def rate_bits(self, log_density: Values, sites: int) -> Values:
        """One realisation's rate in bits per site: −ln p(y) / sites − ½ ln(2πeσ²), or − ln(πeσ²) if complex."""
        noise_entropy = self.sharpness * self.noise_variance - self.log_peak_density
        return (-log_density / checks.whole_number("sites", sites, 1) - noise_entropy) / math.log(2)

    def pairwise_couplings(self) -> Signals:
        """The 5×5 stencil of R = SᴴS, away from the edges."""
        stencil = self.stencil
        return correlate(np.pad(stencil, 1)[None], stencil.conj())[0]

    def decide(self, values: ArrayLike) -> Signals:
        """The level nearest to each value; a tie goes up."""
        falling = self.levels[::-1]
        return falling[np.abs(np.asarray(values)[..., None] - falling).argmin(axis=-1)]


def _centred(stencil: ArrayLike) -> Taps:
    """Pad to 3×3. A side of 1 or 2 starts at the centre."""
    given = np.atleast_2d(checks.amplitudes("stencil", stencil, LARGEST_AMPLITUDE))
    if given.ndim != 2 or not given.size or max(given.shape) > 3:
        raise ValueError(f"stencil must have 1 to 3 rows and 1 to 3 columns, not the shape {given.shape}")
    if not given.any():
        raise ValueError("stencil must have a weight that is not 0")
    padding = [{1: (1, 1), 2: (1, 0), 3: (0, 0)}[side] for side in given.shape]
    return tuple(map(tuple, np.pad(given, padding).tolist()))


def checked_channel(channel: Any) -> Channel:
    if not isinstance(channel, Channel):
        raise ValueError(f"channel must be a Channel, not {channel!r}")
    return channel


def checked_samples(received: ArrayLike, channel: Channel) -> Signals:
    """A private, writable copy of a received lattice, which is complex if the channel is."""
    samples = checks.lattice("received", received, np.complex128)
    checks.lattice_shape("received", samples.shape, LONGEST_SIDE)
    if np.abs(samples).max() > 1e6:
        raise ValueError("received must hold values from -1e6 to 1e6, in units of one user's amplitude")
    if checked_channel(channel).is_complex:
        return samples.copy()
    if samples.imag.any():
        raise ValueError("received is complex, but the channel's stencil and inputs are real")
    return samples.real.copy()
