"""`lattice-tutor calibrate`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import engine


def run(files: Sequence[Path], as_json: bool) -> None:
    size = sum(path.stat().st_size for path in files)
    if size > engine.UPLOAD_LIMIT:
        raise ValueError(f"the files hold {size / 2**20:,.0f} MiB, and the limit is {engine.UPLOAD_LIMIT // 2**20} MiB")
    masks = engine.read_mask_files((str(path), path.read_bytes()) for path in files)
    fit, shapes = masks.fit(), masks.shapes
    if as_json:
        listed = [{"rows": rows, "columns": columns, "masks": count} for (rows, columns), count in shapes.items()]
        extras = {"standard_errors": fit.standard_errors._asdict(), "masks": fit.masks, "shapes": listed}
        print(json.dumps(asdict(fit.prior) | extras | {"notes": masks.notes}, indent=2))
        return
    print("masks      ", ", ".join(f"{count} of {rows}x{columns}" for (rows, columns), count in shapes.items()))
    print(f"coupling J  {fit.prior.coupling: .5f}  (standard error {fit.standard_errors.coupling:.5f})")
    print(f"field h     {fit.prior.field: .5f}  (standard error {fit.standard_errors.field:.5f})")
    for note in masks.notes:
        print("note       ", note)
