"""How much one set of files may hold. Readers ask before they unpack."""

from collections.abc import Callable
from dataclasses import dataclass

UPLOAD_LIMIT = 512 * 2**20
UNPACKED_LIMIT = 512 * 2**20
MASK_LIMIT = 100_000
PART_LIMIT = 200_000

PIECE = 2**18


class OverLimit(ValueError):
    """Ends the whole reading, where another fault would only leave one part of a file out."""


@dataclass
class Allowance:
    """What the files have used so far. Parts are counted because countless tiny ones are slow too."""

    unpacked: int = 0
    masks: int = 0
    parts: int = 0

    def spend(self, unpacked: int = 0, masks: int = 0, parts: int = 0) -> None:
        if unpacked < 0:
            raise OverflowError("a negative size")
        self.unpacked += unpacked
        self.masks += masks
        self.parts += parts
        if self.unpacked > UNPACKED_LIMIT:
            raise OverLimit(f"the files unpack to more than the limit of {UNPACKED_LIMIT >> 20} MiB")
        if self.masks > MASK_LIMIT:
            raise OverLimit(f"the files hold more than the limit of {MASK_LIMIT:,} masks")
        if self.parts > PART_LIMIT:
            raise OverLimit(f"the files hold more than the limit of {PART_LIMIT:,} variables, cells and members")

    def borrow(self, unpacked: int) -> None:
        """Ask for room that is needed only while one file is read."""
        self.spend(unpacked)
        self.unpacked -= unpacked


def unpack(read: Callable[[int], bytes], size: int) -> bytearray:
    """Exactly `size` bytes of a stream. Asked for all at once, zlib would hold them twice over."""
    content = bytearray()
    while len(content) <= size and (piece := read(min(PIECE, size + 1 - len(content)))):
        content += piece
    if len(content) != size:
        raise EOFError("not the declared size")
    return content
