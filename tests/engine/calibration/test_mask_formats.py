"""Each family of formats, as people save it."""

import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy.io import savemat
from scipy.sparse import coo_array, csc_array, save_npz

import engine
from tests.support.mask_files import MASK, STACK, cell, hdf5, opened, pages, png, read, saved, sheet, workbook, zipped

LAST = np.moveaxis(STACK, 0, -1)
LARGE = engine.draw_masks(engine.IsingPrior(0.3, 0.0), (12, 16), 5, seed=1)


def matlab(group, name, values, kind="double", **options):
    dataset = group.create_dataset(name, data=np.transpose(values), **options)
    dataset.attrs["MATLAB_class"] = np.bytes_(kind)
    return dataset


def new_cell(file):
    references = [matlab(file.require_group("#refs#"), name, mask).ref for name, mask in zip("cab", STACK, strict=True)]
    matlab(file.create_group("run"), "masks", np.array([references]), "cell", dtype=h5py.ref_dtype)
    matlab(file, "label", np.ones((5, 7), np.uint16), "char")
    matlab(file, "nothing", np.array([0, 1], np.uint64)).attrs["MATLAB_empty"] = 1


def new_sparse(file):
    for number, mask in enumerate(STACK):
        group, matrix = file.create_group(f"m{5 * number}"), csc_array(mask)
        group.attrs.update(MATLAB_sparse=np.uint64(5), MATLAB_class=np.bytes_("logical"))
        group.update(data=matrix.data, ir=matrix.indices.astype("u8"), jc=matrix.indptr.astype("u8"))


def octave(name, kind, keys, rows):
    lines = [f"# {key}: {value}" for key, value in ({"name": name, "type": kind} | keys).items()]
    return "\n".join(lines + [" " + " ".join(map(str, row)) for row in rows]) + "\n\n\n"


SIDES = {"rows": 5, "columns": 7}
OCTAVE_STACK = octave("m", "uint8 matrix", {"ndims": 3}, [LAST.shape, *LAST.reshape(-1, 1, order="F")])
OCTAVE_CELL = (
    "# Created by Octave 9.2.0\n"
    + octave("site", "string", {"elements": 1, "length": 4}, [["hall"]])
    + octave("m", "cell", {"rows": 1, "columns": 3}, [])
    + octave("<cell-element>", "matrix", SIDES, STACK[0])
    + octave("<cell-element>", "bool matrix", {"ndims": 2}, [(5, 7), *STACK[1].reshape(-1, 1, order="F")])
    + octave(
        "<cell-element>",
        "sparse matrix",
        {"nnz": STACK[2].sum()} | SIDES,
        [(*(at + 1), 1) for at in np.argwhere(STACK[2])],
    )
    + octave("snr", "matrix", {"rows": 1, "columns": 2}, [["NA", "Inf"]])
)
STACKS = {
    "cell": saved(savemat, {"m": cell(*STACK)}),
    "struct array": saved(savemat, {"run": np.array([(mask, 3.5) for mask in STACK], [("vr", "O"), ("t", "O")])}),
    "sparse in a cell in a struct": saved(
        savemat, {"a": {"b": cell(*map(csc_array, STACK == 1))}}, do_compression=True
    ),
    "MATLAB's images": saved(savemat, {"m": 255 * LAST[:, :, None]}),
    "v7.3 stack": hdf5(lambda file: matlab(file, "m", LAST, compression="gzip"), matlab=True),
    "v7.3 cell": hdf5(new_cell, matlab=True),
    "v7.3 sparse": hdf5(new_sparse, matlab=True),
    "h5": hdf5(lambda file: file.create_dataset("run/m", data=STACK == 1, compression="gzip", shuffle=True)),
    "Octave stack": OCTAVE_STACK.encode(),
    "Octave stack on Windows": OCTAVE_STACK.replace("\n", "\r\n").encode(),
    "Octave cell": OCTAVE_CELL.encode(),
    "channel last": saved(np.save, STACK[..., None]),
    "channel first": saved(np.save, STACK[:, None]),
    "RGB stack": saved(np.save, np.stack([255 * STACK] * 3, axis=-1)),
    "npz in its saved order": saved(np.savez, monday=STACK[0], tuesday=STACK[1], friday=STACK[2]),
    "zip of npy": zipped({f"m{n}.npy": saved(np.save, STACK[k]) for n, k in ((10, 2), (2, 1), (1, 0))}),
    "macOS zip": zipped(
        {"m/": "", "m/.DS_Store": b"\0\0", "__MACOSX/m/._1.png": b"\0\5", "m/10.png": png(STACK[2])}
        | {"m/9.npz": engine.write_masks(STACK[1], "npz"), "m/1.csv": engine.write_masks(STACK[0], "csv")}
    ),
    "TIFF": pages(STACK, "TIFF", compression="tiff_lzw"),
    "GIF": pages(STACK, "GIF"),
    "animated PNG": pages(STACK, "PNG"),
    "sheets": workbook(
        {
            "titled": sheet([["Hall"], [], [None, *"abcdefg"], *([None, *row] for row in STACK[0])]),
            "empty": "",
            "booleans": sheet((STACK[1] == 1).tolist()),
            "blanks": sheet([[value or None for value in row] for row in STACK[2]]),
        }
    ),
}


@pytest.mark.parametrize("name", STACKS)
def test_stacks_read_whole_and_in_order(name):
    assert np.array_equal(read(STACKS[name]), STACK)


def painted(hidden, visible):
    return np.array([hidden, visible], np.uint8)[MASK]


def with_palette(palette, **options):
    image = Image.fromarray(MASK)
    image.putpalette(palette)
    return saved(image.save, "PNG", **options)


PLAIN = {mode: png(MASK * 255, mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")} | {
    "0 and 1": png(MASK),
    "16 bits": png(MASK.astype(np.uint16) * 65535),
    "float TIFF": saved(Image.fromarray(MASK.astype(np.float32)).save, "TIFF"),
    "fax TIFF": saved(Image.fromarray(MASK == 1).save, "TIFF", compression="group4"),
    "BMP": saved(Image.fromarray(MASK == 1).save, "BMP"),
    "sparse npz": saved(save_npz, csc_array(MASK)),
    "sparse npz, coordinates": saved(save_npz, coo_array(MASK)),
    "macOS litter": zipped({"a.png": png(MASK), "__MACOSX/._a.png": b"\0"}),
}


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_file_needs_no_note(name):
    assert np.array_equal(read(PLAIN[name]), [MASK]) and opened(PLAIN[name]).notes == []


NOTED = {
    "lighter colour, grey level 200, as visible": png(painted(30, 200)),
    "lighter colour, grey level 255, as visible, and RGB (0, 0, 255)": png(painted([0, 0, 255], [255] * 3)),
    "RGB (0, 128, 0), as visible": with_palette([0, 0, 0, 0, 128, 0]),
    "more opaque pixels": png(painted([255, 255, 255, 0], [0, 0, 0, 255])),
    "transparent ones as hidden": with_palette([255, 255, 255, 9, 9, 9], transparency=0),
    "5 × 7 × 3 for colour channels": saved(savemat, {"I": painted([0, 0, 0], [255, 0, 0])}),
    "5 × 7 × 4 for colour channels": saved(np.save, painted([0, 0, 0, 255], [255] * 4) / 255),
    "left out 'los' (a vector beside": saved(savemat, {"vr": MASK, "los": [0, 1, 1]}),
    "left out 'los_mask' (a vector beside": saved(savemat, {"mask": MASK, "los_mask": [0, 1, 1]}),
    "left out 'I' (not the size": saved(savemat, {"Mask": MASK, "I": np.eye(4)}),
    "left out 'H' (holds values of type complex128), 'site'": saved(savemat, {"H": 1j * MASK, "m": MASK, "site": "a"}),
    "left out 'setup' (not an array of numbers)": saved(np.savez, m=MASK, setup={"snr": 3}),
    "left out 'README.txt' (no row": zipped({"README.txt": "Masks of the hall.", "a.png": png(MASK)}),
    "left out sheet 'old' (hidden)": workbook({"old": sheet(1 - MASK), "new": sheet(MASK)}, hidden=["old"]),
    "left out sheet 'B' (line 2, column 2 holds '#N/A'": workbook(
        {"A": sheet(MASK), "B": sheet([[1, 1, 0], [1, "#N/A", 1], [0, 0, 1]])}
    ),
}


@pytest.mark.parametrize("note", NOTED)
def test_a_choice_is_made_by_the_rule_and_noted(note):
    assert np.array_equal(read(NOTED[note]), [MASK])
    assert note in opened(NOTED[note]).notes[0]


def test_variables_of_different_names_are_pooled_with_a_note():
    assert opened(saved(savemat, {"truth": MASK, "mask": MASK})).notes == [
        "room: took all of 'truth', 'mask' for masks"
    ]
    assert opened(saved(savemat, {"mask1": MASK, "mask2": MASK.T})).notes == []


@pytest.mark.parametrize(
    "data",
    [
        saved(np.save, MASK[0]),
        saved(savemat, {"vr": MASK[0], "snr": [3, 4]}),
        saved(savemat, {"mask": MASK[0], "I": np.eye(3)}),
    ],
    ids=range(3),
)
def test_a_vector_is_the_mask_of_a_linear_array(data):
    assert np.array_equal(read(data), [MASK[:1]])


def test_pages_share_their_colours():
    stack = np.array([0 * MASK, MASK, 0 * MASK + 1])
    first, *others = (Image.fromarray(40 + 100 * mask) for mask in stack)
    assert np.array_equal(read(saved(first.save, "TIFF", save_all=True, append_images=others)), stack)


@pytest.mark.parametrize("size", [(32, 24), (48, 36), (160, 120), (160, 36), (500, 375), (101, 77)])
def test_enlarged_pictures_give_their_masks(size):
    stack = np.array([*LARGE, 0 * LARGE[0]])
    images = [Image.fromarray(mask == 1).resize(size, Image.Resampling.NEAREST) for mask in stack]
    files = [(f"{number}.png", saved(image.save, "PNG")) for number, image in enumerate(images)]
    masks = engine.read_mask_files(files)
    assert np.array_equal(np.concatenate(masks.stacks), stack)
    assert masks.notes == [
        f"0.png, 1.png, 2.png and 3 more: read {size[1]} × {size[0]} pixels as an enlarged mask of 12 × 16"
    ]
    assert np.array_equal(read(files[0][1]), stack[:1])


@pytest.mark.parametrize("shape", [(12, 16), (24, 32), (32, 32), (40, 17), (64, 64)])
def test_a_figure_cropped_to_its_mask_reads(shape):
    stack, figure = engine.draw_masks(engine.IsingPrior(0.3, 0.0), shape, 1, seed=1), Figure()
    figure.add_subplot(frame_on=False, xticks=[], yticks=[]).imshow(stack[0])
    assert np.array_equal(read(saved(figure.savefig, bbox_inches="tight", pad_inches=0)), stack)


@pytest.mark.parametrize("kind", ["disc", "edge", "clusters"])
def test_smooth_regions_are_not_taken_for_enlargements(kind):
    for seed in range(40):
        mask = engine.make_region(kind, (32, 48), 0.3, seed)
        assert np.array_equal(read(png(mask)), [mask])
