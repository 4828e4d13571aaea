"""Mask files of every format, made in memory."""

import io
import zipfile

import h5py
import numpy as np
from PIL import Image

from engine import read_mask_files

STACK = np.random.default_rng(1).integers(0, 2, (3, 5, 7), np.uint8)
MASK = STACK[0]


def opened(data):
    return read_mask_files([("room", data)])


def read(data):
    """All the masks of one file, as one stack."""
    stacks = opened(data).stacks
    assert all(stack.dtype == np.uint8 and stack.flags.c_contiguous for stack in stacks)
    return stacks[0] if len(stacks) == 1 else np.concatenate(stacks)


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def png(pixels, mode=None):
    image = Image.fromarray(pixels)
    return saved((image.convert(mode) if mode else image).save, "PNG")


def pages(masks, form, **options):
    first, *others = (Image.fromarray(255 * mask) for mask in masks)
    return saved(first.save, form, save_all=True, append_images=others, **options)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def cell(*items):
    array = np.empty(len(items), object)
    for place, item in enumerate(items):
        array[place] = item
    return array


def hdf5(fill, matlab=False):
    file = io.BytesIO()
    with h5py.File(file, "w", userblock_size=512 * matlab) as content:
        fill(content)
    header = b"MATLAB 7.3 MAT-file" * matlab
    return header + file.getvalue()[len(header) :]


def sheet(rows):
    """The XML of rows of numbers, booleans, text and None."""

    def written(value):
        if isinstance(value, str):
            kind, content = ("e", f"<v>{value}</v>") if value[0] == "#" else ("inlineStr", f"<is><t>{value}</t></is>")
            return f'<c t="{kind}">{content}</c>'
        return "<c/>" if value is None else f'<c t="{"b" if isinstance(value, bool) else "n"}"><v>{int(value)}</v></c>'

    return "".join(f"<row>{''.join(map(written, row))}</row>" for row in rows)


def workbook(sheets, hidden=()):
    schemas = "http://schemas.openxmlformats.org"
    kinds = f"{schemas}/officeDocument/2006/relationships"

    def relations(kind, targets):
        entries = "".join(
            f'<Relationship Id="r{n}" Type="{kinds}/{kind}" Target="{to}"/>' for n, to in enumerate(targets)
        )
        return f"<Relationships>{entries}</Relationships>"

    states = {name: "hidden" if name in hidden else "visible" for name in sheets}
    entries = "".join(f'<sheet name="{name}" state="{states[name]}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    parts = {f"worksheets/{n}.xml": rows for n, rows in enumerate(sheets.values())}
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations("officeDocument", ["xl/workbook.xml"]),
            "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets>{entries}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relations("worksheet", parts),
        }
        | {f"xl/{path}": f"<worksheet><sheetData>{rows}</sheetData></worksheet>" for path, rows in parts.items()}
    )
