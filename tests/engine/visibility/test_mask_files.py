import io
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

from engine.visibility import mask_files
from engine.visibility.mask_files import UNPACKED_LIMIT, UPLOAD_LIMIT, read_masks, write_masks

STACK = np.random.default_rng(1).integers(0, 2, (3, 5, 7), np.uint8)
MASK = STACK[0]


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def png(pixels, mode=None):
    image = Image.fromarray(pixels)
    return saved((image.convert(mode) if mode else image).save, "PNG")


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def read(data):
    (stack,) = read_masks([("room", data)])
    assert stack.dtype == np.uint8
    return stack


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (6, 1), (2, 2), (6, 2), (5, 7)])
@pytest.mark.parametrize(("form", "count"), [("npz", 1), ("npz", 3), ("mat", 1), ("mat", 3), ("csv", 1), ("png", 1)])
def test_written_masks_read_back(form, count, shape):
    for seed in range(6):
        stack = np.random.default_rng(seed).integers(0, 2, (count, *shape))
        assert np.array_equal(read(write_masks(stack, form)), stack)


@pytest.mark.parametrize("values", [STACK, STACK == 1, 2.0 * STACK - 1, np.asfortranarray(STACK, ">i2")])
def test_numpy_stacks_first_and_matlab_last(values):
    for data in (
        saved(np.save, values),
        saved(np.savez, masks=values, J=0.4, note="hall"),
        saved(savemat, {"masks": np.moveaxis(values, 0, -1), "J": 0.4, "note": "hall"}),
        saved(savemat, {"m": np.moveaxis(values, 0, -1)}, do_compression=True),
    ):
        assert np.array_equal(read(data), STACK)


@pytest.mark.parametrize(
    "data",
    [png(MASK * 255, mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")]
    + [png(MASK), png(MASK.astype(np.uint16) * 65535)],
    ids=range(8),
)
def test_white_is_visible_in_every_png_mode(data):
    assert np.array_equal(read(data), [MASK])


def test_files_and_variables_of_different_sizes():
    files = [("a.npz", saved(np.savez, STACK, MASK.T)), ("b.csv", write_masks(MASK[:4], "csv"))]
    assert [stack.shape for stack in read_masks(iter(files))] == [(3, 5, 7), (1, 7, 5), (1, 4, 7)]


REFUSED = {
    "empty": b"",
    "not a .npy": b"\xff\xd8\xff\xe0\0\x10JFIF\0",
    "pickled": saved(np.save, np.array([MASK, MASK.T, None], object)),
    "holds 2": saved(np.save, 2 * MASK),
    "complex": saved(np.save, 1j * MASK),
    "more data follows": saved(np.save, MASK) * 2,
    r"shape \(7,\)": saved(np.save, MASK[0]),
    "array 'angles'.* holds 0.5": saved(np.savez, masks=STACK, angles=np.full((2, 2), 0.5)),
    "no mask": saved(np.savez, J=0.4),
    "save a workbook as CSV": zipped("xl/workbook.xml", "<workbook/>"),
    "-v7": b"MATLAB 7.3 MAT-file".ljust(600),
    r"'masks' \(struct\)": saved(savemat, {"masks": {"first": MASK}}),
    r"\(sparse\)": saved(savemat, {"masks": csc_array(1.0 * MASK)}),
    "black and white": png(MASK * 200),
    "row 1, column 1": png(np.full((2, 2, 3), [255, 0, 0], np.uint8)),
    "transparent": png(np.zeros((2, 2, 4), np.uint8)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(cause):
    with pytest.raises(ValueError, match=f"^<b>second: .*{cause}"):
        read_masks([("first", write_masks(MASK, "csv")), ("<b>second", REFUSED[cause])])


BINARY = {form: write_masks(MASK, form) for form in ("npz", "mat", "png")}
BINARY |= {"npy": saved(np.save, MASK), "plain mat": saved(savemat, {"masks": MASK})}


@pytest.mark.parametrize("form", BINARY)
def test_a_cut_file_is_refused_or_still_whole(form):
    for length in range(len(BINARY[form])):
        try:
            stack = read(BINARY[form][:length])
        except ValueError as error:
            assert str(error).startswith("room: ")
        else:
            assert np.array_equal(stack, [MASK])


@pytest.mark.parametrize("form", BINARY)
def test_a_damaged_file_raises_nothing_but_value_errors(form):
    refusals = 0
    for place in range(len(BINARY[form])):
        damaged = bytearray(BINARY[form])
        damaged[place] ^= 0xE8
        try:
            read(damaged)
        except ValueError:
            refusals += 1
    assert refusals > 30


def oversized(form):
    """A small file that claims, or holds, far more than it seems to."""
    if form == "png":
        data = bytearray(png(MASK))
        data[16:24] = struct.pack(">II", 60_000, 60_000)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        return data
    if form == "npy":
        header = {"descr": "|u1", "fortran_order": False, "shape": (10**5, 1000, 1000)}
        return saved(np.lib.format.write_array_header_1_0, header)
    if form.startswith("npz"):
        data = bytearray(zipped("masks.npy", bytes(2**24)))
        struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100 if "lying" in form else 2**31)
        return data
    packed = zlib.compress(struct.pack("<II", 14, 100 if "lying" in form else 2**31) + bytes(2**24))
    return BINARY["mat"][:128] + struct.pack("<II", 15, len(packed)) + packed


@pytest.mark.parametrize(
    ("form", "cause"),
    [(form, "limit") for form in ("png", "npz", "mat")]
    + [(form, "broken") for form in ("npy", "npz, lying", "mat, lying")],
)
def test_bombs_are_refused_before_they_unpack(form, cause):
    data = oversized(form)
    tracemalloc.start()
    with pytest.raises(ValueError, match=cause):
        read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**21


@pytest.mark.parametrize(("limit", "value"), [("UPLOAD_LIMIT", 400), ("UNPACKED_LIMIT", 400), ("MASK_LIMIT", 5)])
def test_limits_are_totals_over_all_files(monkeypatch, limit, value):
    monkeypatch.setattr(mask_files, limit, value)
    data = saved(np.save, STACK)
    assert np.array_equal(read(data), STACK)
    with pytest.raises(ValueError, match=r"^second: .*limit"):
        read_masks([("first", data), ("second", data)])


def test_limits_leave_room_for_a_thousand_large_masks():
    assert min(UPLOAD_LIMIT, UNPACKED_LIMIT) > 3 * 1000 * 128 * 128 * 8


def test_single_mask_forms_refuse_a_stack():
    with pytest.raises(ValueError, match="one mask"):
        write_masks(STACK, "png")
