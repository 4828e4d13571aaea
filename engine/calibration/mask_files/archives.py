"""Zip archives: of mask files, and as the container of .npz and .xlsx."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from engine.calibration.mask_files.limits import unpack
from engine.calibration.mask_files.parts import Content, Found, Masks, Source, Unusable, natural_order, quoted

_ENCRYPTED = 1
_SYSTEM_FILE = re.compile(r"(^|/)(__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)")


@contextmanager
def opened(data: Content, source: Source) -> Iterator[ZipFile]:
    source.allowance.spend(parts=data.count(b"PK\x01\x02"))  # Even listing countless members would take long.
    with ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        source.allowance.spend(sum(member.file_size for member in members))
        if any(member.flag_bits & _ENCRYPTED for member in members):
            raise Unusable("the archive has a password; zip the files without one")
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise Unusable("the archive is not packed with Deflate, the usual method; zip the files with that")
        yield archive


def content_of(archive: ZipFile, member: ZipInfo) -> bytearray:
    with archive.open(member) as file:
        return unpack(file.read, member.file_size)


def read_members(archive: ZipFile, source: Source, read_file: Callable[[Content, Source], Found]) -> Found:
    found: list[Masks] = []
    left_out = []
    for member in sorted(archive.infolist(), key=lambda member: natural_order(member.filename)):
        if member.is_dir() or _SYSTEM_FILE.search(member.filename):
            continue
        content = content_of(archive, member)
        try:
            found += list(read_file(content, source.part(member.filename)))
        except Unusable as cause:
            left_out.append(f"{quoted(member.filename)} ({cause})"[:300])
    source.leave_out(left_out, bool(found))
    yield from found
