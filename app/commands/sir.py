"""`lattice-tutor sir`."""

import json
from dataclasses import asdict
from itertools import chain, product

from tqdm import tqdm

import engine

HEADER = "{:<9}{:>7}{:>8}{:>7}{:>10}{:>16}{:>10}{:>13}"
ROW = "{topology:<9}{alpha:>7g}{snr_db:>8g}{users:>7}{bits:>10.5f}{standard_error:>16.5f}{gaussian_bits:>10.5f}{unconverged:>13}"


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
    print(
        HEADER.format(
            "topology", "alpha", "snr_db", "users", "bits", "standard_error", "gaussian", "unconverged"
        )
    )
    for point in points:
        print(ROW.format(**point))
