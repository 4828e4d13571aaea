"""`lattice-tutor sir`."""

import json
import sys
from dataclasses import asdict
from itertools import chain, product
from typing import Any

from tqdm import tqdm

import engine
from engine._core.cores import usable_cores
from lessons.typed_stencils import format_stencil, parse_stencil, parse_weights

Values = list[list[float]] | None  # An option may be repeated, and each of its words may be a list.

# A table leaves out the settings that do not apply.
COLUMNS = {
    "topology": "s",
    "alpha": "g",
    "snr_db": "g",
    "users": "d",
    "coupling": "g",
    "field": "g",
    "bits": ".5f",
    "standard_error": ".5f",
    "gaussian_bits": ".5f",
    "unconverged": "d",
    "untrusted": "d",
    "water_filling_bits": ".5f",
}


def run(
    topology: str | None,
    alpha: Values,
    stencil: str | None,
    snr_db: Values,
    size: int,
    realisations: int,
    seed: int,
    edge_corrected: bool,
    as_json: bool,
    **input_options: Any,
) -> None:
    grid = product(_mixings(topology, alpha, stencil), chain(*snr_db or [[0.0]]), _inputs(**input_options))
    channels = [engine.Channel(**mixing, snr_db=snr, **inputs) for mixing, snr, inputs in grid]
    rounds = engine.refine_rates(
        channels, size, realisations, seed, edge_corrected=edge_corrected, workers=usable_cores()
    )
    if stencil is not None:
        print(f"The stencil, with its centre in the middle: {format_stencil(channels[0].stencil)}", file=sys.stderr)
    with tqdm(total=realisations * len(channels), unit=" lattices", leave=False) as bar:
        for estimates in rounds:
            bar.update(sum(estimate.realisations for estimate in estimates) - bar.n)

    points = [
        _settings(channel)
        | {"size": size, "seed": seed, "edge_corrected": edge_corrected}
        | asdict(estimate)
        | {"gaussian_bits": engine.gaussian_rate(channel, None if edge_corrected else size)}
        | {"water_filling_bits": engine.water_filling_rate(channel)}
        for channel, estimate in zip(channels, estimates, strict=True)
    ]
    print(json.dumps(points, indent=2, default=lambda value: [value.real, value.imag]) if as_json else _table(points))
    for number, estimate in enumerate(estimates, start=1):
        if estimate.untrusted:
            print(
                f"Do not trust result {number}: GBP is in doubt on {estimate.untrusted:,} of its "
                f"{estimate.realisations:,} lattices, and the standard error does not cover that.",
                file=sys.stderr,
            )


def _mixings(topology: str | None, alpha: Values, stencil: str | None) -> list[dict[str, Any]]:
    _refuse_a_mix({"--stencil": stencil}, {"--topology": topology, "--alpha": alpha})
    if stencil is not None:
        return [{"stencil": parse_stencil(stencil)}]
    return [{"topology": "hex" if topology is None else topology, "alpha": each} for each in chain(*alpha or [[0.5]])]


def _inputs(
    users: int | None,
    alphabet: list[str] | None,
    probabilities: list[str] | None,
    coupling: Values,
    field: float | None,
) -> list[dict[str, Any]]:
    _refuse_a_mix({"--users": users}, {"--alphabet": alphabet}, {"--coupling": coupling, "--field": field})
    if alphabet:
        chances = parse_weights(" ".join(probabilities)) if probabilities else None
        return [{"inputs": engine.Alphabet(parse_weights(" ".join(alphabet)), chances)}]
    if probabilities:
        raise ValueError("--probabilities needs the points that they belong to, in --alphabet")
    if coupling or field is not None:
        return [{"inputs": engine.IsingPrior(each, field or 0.0)} for each in chain(*coupling or [[0.0]])]
    return [{"users": 1 if users is None else users}]


def _refuse_a_mix(*ways: dict[str, Any]) -> None:
    """Each way to say one thing is a group of options, which are None unless given."""
    given = [flags[0] for way in ways if (flags := [flag for flag, value in way.items() if value is not None])]
    if len(given) > 1:
        raise ValueError(f"give either {given[0]} or {given[1]}, not both")


def _settings(channel: engine.Channel) -> dict[str, Any]:
    settings: dict[str, Any] = {"topology": channel.topology, "alpha": channel.alpha} if channel.topology else {}
    settings |= {"stencil": channel.stencil.tolist(), "snr_db": channel.snr_db}
    if isinstance(channel.inputs, engine.IsingPrior):
        return settings | asdict(channel.inputs)
    if channel.inputs == engine.Alphabet.users(channel.users):
        settings["users"] = channel.users
    return settings | {"alphabet": channel.inputs.points, "probabilities": channel.inputs.probabilities}


def _table(points: list[dict[str, Any]]) -> str:
    names = [name for name in COLUMNS if name in points[0]]
    rows = [names, *([format(point[name], COLUMNS[name]) for name in names] for point in points)]
    return "\n".join(
        "  ".join(cell.rjust(max(len(name), 8)) for name, cell in zip(names, row, strict=True)) for row in rows
    )
