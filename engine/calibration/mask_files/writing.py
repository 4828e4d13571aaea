"""From masks to files."""

import io

import numpy as np
from numpy.typing import ArrayLike

from engine._core import checks
from engine.calibration.mask_files.parts import FIRST, LAST
from engine.calibration.patterns import binary_stack


def write_masks(masks: ArrayLike, form: str) -> bytes:
    """A file that `read_masks` reads back: a stack as "npz" or "mat", or one mask as "csv" or "png"."""
    form = checks.choice("form", form, ("npz", "mat", "csv", "png"))
    stack = binary_stack("masks", masks)
    if form in ("csv", "png") and len(stack) > 1:
        raise ValueError(f"a {form} file holds one mask, not {len(stack)}; use 'npz' or 'mat'")
    file = io.BytesIO()
    if form == "npz":
        np.savez_compressed(file, masks=stack, stack_axis=FIRST)
    elif form == "mat":
        from scipy.io import savemat

        savemat(file, {"masks": np.moveaxis(stack, 0, LAST), "stack_axis": LAST}, do_compression=True)
    elif form == "png":
        from PIL import Image

        Image.fromarray(stack[0] == 1).save(file, "PNG")
    else:
        # In so narrow a table, a leading 0 or 0, 1 could be taken for labels.
        words = np.array(["false", "true"] if min(stack[0].shape) <= 2 else ["0", "1"])
        np.savetxt(file, words[stack[0]], fmt="%s", delimiter=",")
    return file.getvalue()
