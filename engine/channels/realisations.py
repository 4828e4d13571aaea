"""What one realisation says about the information rate."""

import math
from dataclasses import dataclass

import numpy as np

from engine.channels.evidence import Columns
from engine.channels.gaussian import whitened_energies
from engine.channels.gbp import gbp_log_densities
from engine.channels.model import Channel, Floats
from engine.channels.signals import draw

SMALLEST_CORRECTED_SIZE = 8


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

    def measure(self, channel: Channel, numbers: range) -> Floats:
        """A row for each realisation: 1 if GBP did not converge, the rate in bits, and its controls.

        A lattice of r rows and c columns carries close to a·rc + b·(r + c) + constant bits, where a is the
        plane's rate. So with a rim of m sites, I(N, N) − I(N, m) − I(m, N) + I(m, m) = a·(N − m)². The four
        lattices are corners of one draw, and most of their luck cancels too.
        """
        size, rim = self.size, self.rim
        sent, noise = draw(channel.users, (size, size), self.seed, numbers)
        corners = [(1, size, size), (-1, size, rim), (-1, rim, size), (1, rim, rim)] if rim else [(1, size, size)]
        table = np.zeros((len(numbers), 4 + (channel.users > 1)))
        for sign, rows, columns in corners:
            converged, totals = _totals(channel, sent[:, :rows, :columns], noise[:, :rows, :columns])
            table[~converged, 0] = 1
            table[:, 1:] += sign * totals / self.sites
        return table


def _totals(channel: Channel, sent: Floats, noise: Floats) -> tuple[np.ndarray, Floats]:
    """Whether GBP converged, and each lattice's information and controls, summed over its sites."""
    count, rows, columns = sent.shape
    sites, received = rows * columns, channel.receive(sent, noise)
    log_densities, converged = gbp_log_densities(channel, received)

    def excess(per_site: Floats, mean: float) -> Floats:
        return per_site.reshape(count, sites).sum(axis=1) - mean * sites

    controls = [excess(noise**2, 1), excess(whitened_energies(channel, received, Columns.all(columns)), 1)]
    # Taking out the noise's own luck leaves log2 p(y | d) / p(y), which is the ceiling itself at a high SNR.
    bits = sites * channel.rate_bits(log_densities, sites) - controls[0] / (2 * math.log(2))
    if channel.users > 1:
        surprise = -np.log2(channel.prior)[((sent + channel.users) / 2).astype(int)]
        controls.append(excess(surprise, channel.input_entropy))
    return converged, np.column_stack([bits, *controls])
