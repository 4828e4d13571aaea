"""What holds for every format: the reference fits, refusals, damage and limits."""

import json
import struct
import tracemalloc
import zlib

import h5py
import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array, save_npz

from engine import read_mask_files, read_masks, write_masks
from engine.calibration.mask_files import limits
from engine.calibration.mask_files.limits import UNPACKED_LIMIT, UPLOAD_LIMIT
from tests.support.mask_files import MASK, STACK, cell, hdf5, pages, png, read, saved, sheet, workbook, zipped
from tests.support.servers import ROOT

REFERENCE = ROOT / "tests/reference/mask-files"
EXPECTED = json.loads((REFERENCE / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_the_reference_files_give_their_fits(name):
    fit, expected = read_mask_files([(name, (REFERENCE / name).read_bytes())]).fit(), EXPECTED[name]
    assert fit.masks == expected["masks"]
    assert (fit.prior.coupling, fit.prior.field) == pytest.approx((expected["coupling"], expected["field"]), abs=5e-5)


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


def test_files_and_variables_of_different_sizes():
    files = [("a.npz", saved(np.savez, STACK, MASK.T)), ("b.csv", write_masks(MASK[:4], "csv"))]
    assert [stack.shape for stack in read_mask_files(iter(files)).stacks] == [(3, 5, 7), (1, 7, 5), (1, 4, 7)]


REFUSED = {
    "empty": b"",
    "not a .npy": b"\x1f\x8b\x08\0\0\0\0\0",
    "JPEG": b"\xff\xd8\xff\xe0\0\x10JFIF\0",
    "pickled": saved(np.save, np.array([MASK, MASK.T, None], object)),
    "holds 2": saved(np.save, 2 * MASK),
    "holds 0.5": saved(np.save, np.array([[0, 0.5, 1]])),
    "complex": saved(np.save, 1j * MASK),
    "more data follows": saved(np.save, MASK) * 2,
    r"shape \(2, 3, 5, 7\)": saved(np.save, np.array([STACK, STACK])),
    r"no mask: 'J' \(one number\)": saved(np.savez, J=0.4),
    r"no mask: 'mask' \(holds nan\), 'I'": saved(savemat, {"mask": np.where(MASK, 1, np.nan), "I": np.eye(4)}),
    "stack_axis must be": saved(np.savez, masks=STACK, stack_axis=3),
    "only .xlsx": zipped({"mimetype": "", "META-INF/manifest.xml": ""}),
    "sheet 'A' .*holds '2'": workbook({"A": sheet(2 * MASK + 1 - MASK)}),
    "row 1, column 3 has a third": png(np.array([[0, 255, 128]], np.uint8)),
    "could mean visible or hidden": png(np.full((2, 2, 3), [255, 0, 0], np.uint8)),
    "links": hdf5(lambda file: file.update(masks=h5py.ExternalLink("absent.h5", "masks"))),
    "in other files": hdf5(lambda file: file.create_dataset("m", (4, 4), "u1", external=[("absent.bin", 0, 16)])),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(cause):
    with pytest.raises(ValueError, match=f"^<b>second: .*{cause}"):
        read_masks([("first", write_masks(MASK, "csv")), ("<b>second", REFUSED[cause])])


BINARY = {form: write_masks(MASK, form) for form in ("npz", "mat", "png")}
BINARY |= {"npy": saved(np.save, MASK), "plain mat": saved(savemat, {"masks": MASK})}
BINARY |= {
    "nested mat": saved(savemat, {"run": {"masks": cell(csc_array(1.0 * MASK)), "note": "hall"}}),
    "zip": zipped({"a.csv": write_masks(MASK, "csv")}),
    "tiff": pages([MASK], "TIFF"),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", BINARY)
def test_a_cut_file_is_refused_or_still_whole(form):
    for length in range(len(BINARY[form])):
        try:
            stack = read(BINARY[form][:length])
        except ValueError as error:
            assert str(error).startswith("room: ")
        else:
            assert np.array_equal(stack, [MASK])


@pytest.mark.filterwarnings("ignore")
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
    if form == "sparse mat":
        return saved(savemat, {"m": csc_array((10**6, 10**4))})
    if form == "sparse npz":
        return saved(save_npz, csc_array((10**6, 10**4)))
    if form == "octave":
        return b"# name: m\n# type: sparse matrix\n# nnz: 1\n# rows: 99999\n# columns: 99999\n1 1 1\n"
    if form == "cell, lying":
        return saved(savemat, {"m": cell(MASK)}).replace(
            struct.pack("<4I", 5, 8, 1, 1), struct.pack("<4I", 5, 8, 9999, 9999)
        )
    if form == "xlsx":
        return workbook(
            {"A": '<row r="1"><c r="A1"><v>1</v></c></row><row r="999999"><c r="XFD999999"><v>1</v></c></row>'}
        )
    if form == "tiff":
        data = pages([MASK] * 3, "TIFF", compression="tiff_lzw")
        for tag, side in ((256, 7), (257, 5)):
            head, _, tail = data.rpartition(struct.pack("<HHIH", tag, 3, 1, side))
            data = head + struct.pack("<HHIH", tag, 3, 1, 9000) + tail
        return data
    if form == "hdf5":
        return hdf5(lambda file: file.create_dataset("m", (10**5, 10**5), "u1"))
    if form == "hdf5 chunks":
        return hdf5(lambda file: file.create_dataset("m", (1000, 1000), "u1", chunks=(1, 1)))
    if form == "hdf5, lying":
        packed = zlib.compress(bytes(2**24))
        return hdf5(
            lambda f: f.create_dataset("m", (4, 4), "u1", compression="gzip").id.write_direct_chunk((0, 0), packed)
        )
    if form == "npy":
        header = {"descr": "|u1", "fortran_order": False, "shape": (10**5, 1000, 1000)}
        return saved(np.lib.format.write_array_header_1_0, header)
    if form.startswith("npz"):
        data = bytearray(zipped({"masks.npy": bytes(2**24)}))
        struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100 if "lying" in form else 2**31)
        return data
    packed = zlib.compress(struct.pack("<II", 14, 100 if "lying" in form else 2**31) + bytes(2**24))
    return BINARY["mat"][:128] + struct.pack("<II", 15, len(packed)) + packed


@pytest.mark.parametrize(
    ("form", "cause"),
    [(form, "limit") for form in ("png", "npz", "mat", "sparse mat", "sparse npz", "octave", "xlsx", "tiff")]
    + [(form, "limit") for form in ("hdf5", "hdf5 chunks")]
    + [(form, "broken") for form in ("npy", "npz, lying", "mat, lying", "cell, lying", "hdf5, lying")],
)
def test_bombs_are_refused_before_they_unpack(form, cause):
    data = oversized(form)
    with pytest.raises(ValueError, match=cause):
        read(data)  # Once unmeasured, to load the library.
    tracemalloc.start()
    with pytest.raises(ValueError, match=cause):
        read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**21


@pytest.mark.parametrize(("limit", "value"), [("UPLOAD_LIMIT", 400), ("UNPACKED_LIMIT", 400), ("MASK_LIMIT", 5)])
def test_limits_are_totals_over_all_files(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    data = saved(np.save, STACK)
    assert np.array_equal(read(data), STACK)
    with pytest.raises(ValueError, match=r"^second: .*limit"):
        read_mask_files([("first", data), ("second", data)])


def test_a_limit_passed_inside_an_archive_refuses_it_whole():
    with pytest.raises(ValueError, match="limit"):
        read(zipped({"a.png": png(MASK), "b.png": oversized("png")}))


@pytest.mark.parametrize(("dtype", "copies"), [(np.uint8, 1), (np.float64, 1.125)])
def test_a_packed_stack_is_held_once(dtype, copies):
    stack = np.tile(STACK, (100 // dtype().itemsize, 100, 50)).astype(dtype)
    data = saved(np.savez_compressed, stack)
    tracemalloc.start()
    read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.25 * copies * stack.nbytes


def test_limits_leave_room_for_a_thousand_large_masks():
    assert min(UPLOAD_LIMIT, UNPACKED_LIMIT) > 3 * 1000 * 128 * 128 * 8


def test_single_mask_forms_refuse_a_stack():
    with pytest.raises(ValueError, match="one mask"):
        write_masks(STACK, "png")
