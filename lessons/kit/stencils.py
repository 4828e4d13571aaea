"""A channel's stencil as a setting: from a topology and α, or the student's own, with its frequency response."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import engine
from lessons.kit.charts import Surface, diagram
from lessons.kit.controls import Coded
from lessons.kit.formats import significant
from lessons.kit.refusals import Refusal, refusing
from lessons.kit.updates import Steps, numbers
from lessons.typed_stencils import Stencil, format_stencil, parse_stencil

LARGEST_WEIGHT, LEAST_PEAK = 2, 0.01
FREQUENCIES = np.linspace(-0.5, 0.5, 49)  # Cycles a site.


@dataclass(frozen=True)
class Taps:
    """The interference of a channel. `own` is None while the topology and α give it."""

    topology: str = "hex"
    alpha: float = 0.5
    own: Stencil | None = None

    def channel(self, snr_db: float = 0.0, **others: Any) -> engine.Channel:
        if self.own:
            return engine.Channel(stencil=self.own, snr_db=snr_db, **others)
        return engine.Channel(self.topology, self.alpha, snr_db, **others)

    @property
    def arguments(self) -> str:
        """For `engine.Channel`, in a listing."""
        if self.own:
            return f"stencil={[list(row) for row in self.own]}"
        return f'topology="{self.topology}", alpha={self.alpha}'


def taps(topology: str, alpha: float, stencil: str) -> Taps:
    """For a lesson's `derived`."""
    return Taps(own=parse_stencil(stencil)) if stencil else Taps(topology, alpha)


def unused(stencil: str) -> list[str]:
    return ["topology", "alpha"] if stencil else []


class Weights(Coded):
    """Nine boxes. While the value is empty, they show the weights that the topology and α give."""

    kind = "stencil"

    def __init__(self, default: str = "", **options: Any) -> None:
        doc = "The weight with which a sample hears each symbol around it. You can paste a whole matrix into any box."
        super().__init__(default, **{"label": "Stencil", "doc": doc} | options)

    def clean(self, text: str) -> str:
        if not text:
            return ""
        with refusing():
            weights = parse_stencil(text)
        if np.iscomplexobj(weights):
            raise Refusal("the pages take real weights; complex ones work in Python and in lattice-tutor sir")
        if not LEAST_PEAK <= np.abs(weights).max() <= LARGEST_WEIGHT:
            raise Refusal(f"its largest weight must be from {LEAST_PEAK} to {LARGEST_WEIGHT} in size")
        return format_stencil(weights)

    def _validate(self, text: str) -> None:
        super()._validate(text)
        self.clean(text)

    @staticmethod
    def stand_in(topology: str, alpha: float) -> str:
        return format_stencil(engine.Channel(topology, alpha).stencil.tolist())


gain = Surface("gain", "")
response = diagram(
    "response",
    "Gain $|H|$, 0 to {{peak_gain}}",
    "The channel's gain for each spatial frequency, with the smoothest patterns in the middle. "
    "It lies between {{least_gain}} and {{peak_gain}}.",
    (gain,),
    0.5,
)


def responding(taps: Taps) -> Steps:
    # A chart's y runs upwards, and a lattice's rows run down.
    gains = np.abs(taps.channel().response(-FREQUENCIES[:, None], FREQUENCIES[None, :]))
    yield [
        gain.heights(FREQUENCIES, FREQUENCIES, gains / gains.max()),
        *numbers(peak_gain=significant(gains.max(), 3), least_gain=f"{gains.min():.1f}"),
    ]
