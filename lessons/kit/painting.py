"""A mask that the student paints, and its code in a link.

The code is `ROWSxCOLUMNS.BITS`: the mask row by row, eight cells a byte with the first in the highest
bit, in URL-safe base64 without padding. It is at most 64 cells a side and is stretched over the lattice.
"""

import base64

import numpy as np
from numpy.typing import NDArray

from lessons.kit.controls import Coded

LONGEST_SIDE = 64


class Painting(Coded):
    kind = "painting"
    pattern = r"\A([1-9][0-9]?x[1-9][0-9]?\.[A-Za-z0-9_-]{2,683})?\Z"
    allowed = "the code of a painting, copied whole. The link may have been cut off"

    def _validate(self, code: str) -> None:
        super()._validate(code)
        if code:
            _decode(code)


def painted_mask(code: str, shape: tuple[int, int]) -> NDArray[np.uint8]:
    if not code:
        return np.zeros(shape, np.uint8)
    canvas = _decode(code)
    nearest = [(2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip(canvas.shape, shape, strict=True)]
    return canvas[np.ix_(*nearest)]


def painting_code(canvas: NDArray[np.uint8]) -> str:
    bits = base64.urlsafe_b64encode(np.packbits(canvas).tobytes()).decode().rstrip("=")
    return f"{canvas.shape[0]}x{canvas.shape[1]}.{bits}"


def _decode(code: str) -> NDArray[np.uint8]:
    size, bits = code.split(".")
    rows, columns = map(int, size.split("x"))
    packed = np.frombuffer(base64.urlsafe_b64decode(bits + "=="), np.uint8)
    if max(rows, columns) > LONGEST_SIDE or packed.size != (rows * columns + 7) // 8:
        raise ValueError("the painting does not match its size")
    return np.unpackbits(packed, count=rows * columns).reshape(rows, columns)
