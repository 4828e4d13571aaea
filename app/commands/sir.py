"""`lattice-tutor sir`."""

import json
from dataclasses import asdict
from itertools import chain, product

from tqdm import tqdm

import engine

COLUMNS = {
    "topology": "s",
    "alpha": "g",
    "snr_db": "g",
    "users": "d",
    "bits": ".5f",
    "standard_error": ".5f",
    "gaussian_bits": ".5f",
    "unconverged": "d",
}


def run(
    topology: str,
    alpha: list[list[float]] | None,
    snr_db: list[list[float]] | None,
    users: int,
    size: int,
    realisations: int,
    seed: int,
    edge_corrected: bool,
    as_json: bool,
) -> None:
    grid = product(chain(*alpha or [[0.5]]), chain(*snr_db or [[0.0]]))
    channels = [engine.Channel(topology, each_alpha, each_snr, users) for each_alpha, each_snr in grid]
    rounds = engine.refine_rates(channels, size, realisations, seed, edge_corrected=edge_corrected)
    with tqdm(total=realisations * len(channels), unit=" lattices", leave=False) as bar:
        for estimates in rounds:
            bar.update(sum(estimate.realisations for estimate in estimates) - bar.n)

    run_settings = {"size": size, "seed": seed, "edge_corrected": edge_corrected}
    points = [
        asdict(channel)
        | run_settings
        | asdict(estimate)
        | {"gaussian_bits": engine.gaussian_rate(channel, None if edge_corrected else size)}
        for channel, estimate in zip(channels, estimates, strict=True)
    ]
    if as_json:
        print(json.dumps(points, indent=2))
        return
    print(*(name.rjust(8) for name in COLUMNS), sep="  ")
    for point in points:
        print(*(format(point[name], form).rjust(max(len(name), 8)) for name, form in COLUMNS.items()), sep="  ")
