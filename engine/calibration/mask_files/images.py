"""Images of two colours, with one mask on each page or frame."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.calibration.mask_files.colours import Colour, first_is_visible, has_first_colour
from engine.calibration.mask_files.limits import UNPACKED_LIMIT, OverLimit
from engine.calibration.mask_files.parts import Content, Found, Masks, Source, Unusable

PAGE_LIMIT = 10_000  # Pillow's time to find a page grows with the number of pages before it.

_WORKING_BYTES = 16  # For each pixel of the page in hand. A page that has been read keeps one.
_TIFF_PAGE_KIND, _THUMBNAIL = 254, 1


def read_image(data: Content, source: Source) -> Found:
    from PIL import Image

    if data.startswith(b"\xff"):
        raise Unusable("JPEG blurs a mask's two colours into many; save the mask itself as PNG")
    colours: list[Colour] = []
    pages = []
    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "TIFF", "GIF", "BMP"]) as image:
            for number in _page_numbers(image, source):
                image.seek(number)
                pages.append(has_first_colour(_pixels(image), colours))
    except Image.DecompressionBombError:
        raise OverLimit(f"the image unpacks to more than the limit of {UNPACKED_LIMIT >> 20} MiB") from None
    visible = first_is_visible(colours, source)
    for page in pages:
        yield Masks(source.place, np.equal(page, visible, out=page).view(np.uint8)[None], is_picture=True)


def _page_numbers(image: Any, source: Source) -> list[int]:
    """The pages that hold masks, each charged for before it is decoded."""
    from PIL import ImageSequence

    numbers, largest = [], 0
    for number, page in enumerate(ImageSequence.Iterator(image)):
        if number == PAGE_LIMIT:
            raise OverLimit(f"an image may have at most {PAGE_LIMIT:,} pages")
        if not getattr(page, "tag_v2", {}).get(_TIFF_PAGE_KIND, 0) & _THUMBNAIL:
            pixels = page.width * page.height
            source.allowance.spend(pixels, masks=1)
            largest = max(largest, pixels)
            source.allowance.borrow(_WORKING_BYTES * largest)
            numbers.append(number)
    return numbers


def _pixels(page: Any) -> NDArray[Any]:
    """Shape (rows, columns, channels), with every wholly transparent pixel alike."""
    if page.has_transparency_data and not page.mode.startswith("I"):
        pixels = np.array(page.convert("RGBA"))
        pixels *= pixels[..., 3:] > 0
        return pixels
    if page.mode.startswith(("I", "F")):
        return np.asarray(page)[..., None]
    return np.atleast_3d(np.asarray(page.convert("L" if page.mode in ("1", "L") else "RGB")))
