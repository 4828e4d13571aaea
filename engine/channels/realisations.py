"""What one realisation says about the information rate."""

import math
from dataclasses import dataclass

import numpy as np

from engine.channels.control_variates import controls
from engine.channels.gbp import gbp_log_densities
from engine.channels.model import Channel, Floats
from engine.channels.signals import Signals

SMALLEST_CORRECTED_SIZE = 8
UNCONVERGED, UNTRUSTED, BITS, CONTROLS = 0, 1, 2, slice(3, None)  # The columns of a table of realisations.


@dataclass(frozen=True)
class Ensemble:
    """The lattices that a rate is measured on."""

    size: int
    seed: int
    edge_corrected: bool

    @property
    def rim(self) -> int:
        return max(4, self.size // 4) if self.edge_corrected else 0

    @property
    def sites(self) -> int:
        return (self.size - self.rim) ** 2

    def entropy(self, channel: Channel) -> float:
        """Bits a site at the input: the ceiling of the rate that is measured."""
        return channel.lattice_entropy(None if self.edge_corrected else (self.size, self.size))

    def measure(self, channel: Channel, entropy: float, numbers: range) -> Floats:
        """A row for each realisation: 1 or 0 for each of GBP's failings, the rate in bits, and its controls.

        A lattice of r rows and c columns carries close to a·rc + b·r + b′·c + constant bits, where a is the
        plane's rate. So with a rim of m sites, I(N, N) − I(N, m) − I(m, N) + I(m, m) = a·(N − m)². With independent
        symbols the four lattices are corners of one draw, and most of their luck cancels too. A corner of an Ising
        field is not that field on a smaller lattice, so there each has a draw of its own.
        """
        size, rim = self.size, self.rim
        sent, noise = channel.draw((size, size), self.seed, numbers)
        table = _totals(channel, sent, noise, entropy)
        for sign, rows, columns in [(-1, size, rim), (-1, rim, size), (1, rim, rim)] if rim else []:
            if channel.coupling:
                corner = _totals(channel, *channel.draw((rows, columns), self.seed, numbers), entropy)
            else:
                corner = _totals(channel, sent[:, :rows, :columns], noise[:, :rows, :columns], entropy)
            table[:, :BITS] = np.maximum(table[:, :BITS], corner[:, :BITS])
            table[:, BITS:] += sign * corner[:, BITS:]
        table[:, BITS:] /= self.sites
        return table


def _totals(channel: Channel, sent: Signals, noise: Signals, entropy: float) -> Floats:
    """GBP's failings on each lattice, and its information and controls, summed over its sites."""
    sites, received = sent[0].size, channel.receive(sent, noise)
    log_densities, converged, trusted = gbp_log_densities(channel, received)
    noise_luck, *others = controls(channel, sent, noise, received, entropy)
    # Taking out the noise's own luck leaves log2 p(y | d) / p(y), which is −log2 P(d) itself at a high SNR.
    bits = sites * channel.rate_bits(log_densities, sites)
    bits -= noise_luck * channel.sharpness * channel.noise_variance / math.log(2)
    return np.column_stack([~converged, ~trusted, bits, noise_luck, *others])
