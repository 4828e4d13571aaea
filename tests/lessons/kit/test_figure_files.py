import csv
import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pypdfium2
import pytest
from bokeh.palettes import Cividis256
from PIL import Image, ImageColor, ImageSequence

import lessons
from lessons.kit import numbers, timeline
from lessons.kit.charts import BLUE
from lessons.kit.files.wording import typeset
from lessons.kit.results import Run
from tests.support.servers import ROOT

SUFFIXES = ["gif", "svg", "pdf", "png", "csv"]
CIVIDIS = np.array([ImageColor.getrgb(colour) for colour in Cividis256])
RED = (0xC1, 0x12, 0x1F)

run_of = cache(lessons.run)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def made_up(name, values, *updates):
    """A run of the cleaning lesson that holds these frames."""
    lesson = lessons.course().lesson("cleaning")
    run = Run(lesson, lesson.state({}))
    run.fold([timeline(len(values)), lesson.figure(name).frames(values), *updates])
    return run


def frames_of(path):
    with Image.open(path) as image:
        return [(np.array(each.convert("RGB")), each.info.get("duration")) for each in ImageSequence.Iterator(image)]


def cells_of(pixels, shape):
    """As (row, y, column, x, colour). The lattice is the first large block that the grey border encloses."""
    is_border = (pixels == 0x55).all(axis=2)
    corners = (
        is_border[:-2, :-2] & is_border[2:, :-2] & is_border[:-2, 2:] & is_border[1:-1, :-2] & ~is_border[1:-1, 1:-1]
    )
    for top, left in np.argwhere(corners) + 1:
        height, width = is_border[top:, left].argmax(), is_border[top, left:].argmax()
        if min(height, width) > 9 and is_border[top - 1, left : left + width].all():
            return pixels[top : top + height, left : left + width].reshape(shape[0], -1, shape[1], width // shape[1], 3)
    raise AssertionError("no lattice")


def texts_of(path):
    nodes = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(piece.strip("\n ") for piece in node.itertext()).replace("\xa0", " ") for node in nodes]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("suffix", ["gif", "png"])
@pytest.mark.parametrize("shape", [(5, 7), (1, 1), (37, 23), (1, 256), (200, 2)])
def test_every_pixel_of_every_cell_has_its_exact_colour(shape, suffix):
    levels = np.random.default_rng(1).integers(20, 220, (3, *shape))
    frames = frames_of(made_up("evidence", levels / 255).save("evidence", f"a.{suffix}", dpi=150))
    assert len(frames) == (3 if suffix == "gif" else 1)
    for (pixels, _), expected in zip(frames[::-1], levels[::-1], strict=False):
        cells = cells_of(pixels, shape)
        assert (cells == CIVIDIS[expected][:, None, :, None]).all()
        height, width = cells.shape[1], cells.shape[3]
        assert height == width if max(shape) < 100 else min(height * shape[0], width * shape[1]) >= 30


def test_a_gif_of_all_256_levels_is_at_most_one_level_off():
    levels = np.arange(256).reshape(1, 16, 16)
    [(pixels, _)] = frames_of(made_up("evidence", levels / 255).save("evidence", "a.gif"))
    shown = cells_of(pixels, (16, 16))[:, 0, :, 0].reshape(256, 3)
    assert (shown == CIVIDIS).all(axis=1).sum() >= 245
    assert all((CIVIDIS[max(level - 1, 0) : level + 2] == shown[level]).all(axis=1).any() for level in range(256))


@pytest.mark.parametrize("suffix", ["gif", "png"])
def test_crosses_and_the_outline_mark_their_own_cells(suffix):
    belief = lessons.course().lesson("cleaning").figure("belief")
    marked = np.random.default_rng(2).random((2, 6, 9)) < 0.3
    run = made_up("belief", np.zeros((2, 6, 9)), belief.crosses(marked), belief.outline(1, 6))
    cells = cells_of(frames_of(run.save("belief", f"a.{suffix}", dpi=150))[-1][0], (6, 9))
    assert ((cells == RED).all(axis=-1).any(axis=(1, 3)) == marked[-1]).all()
    touched = np.argwhere((cells == (0xFF, 0x5C, 0x8A)).all(axis=-1).any(axis=(1, 3)))
    assert touched.tolist() == [[row, column] for row in (0, 1, 2) for column in (5, 6, 7) if (row, column) != (1, 6)]


def test_a_gif_has_a_pace_a_rest_and_a_label_for_each_frame():
    frames = frames_of(made_up("evidence", np.zeros((21, 4, 4))).save("evidence", "a.gif"))
    assert [duration for _, duration in frames] == [200] * 20 + [2000]
    assert len({pixels.tobytes() for pixels, _ in frames}) == 21
    assert len(frames_of(run_of("cleaning").save("belief", "a.gif", frame=3))) == 4
    assert len(frames_of(run_of("cleaning").save("truth", "a.gif"))) == 1


def test_a_charts_cursor_moves_evenly_over_exact_colours():
    frames = [pixels for pixels, _ in frames_of(run_of("cleaning").save("errors", "a.gif"))]
    places = [(pixels == 0x1A).all(axis=2).sum(axis=0).argmax() for pixels in frames]
    assert len(frames) == 9 and np.diff(places) == pytest.approx([np.ptp(places) / 8] * 8, abs=1.5)
    assert np.ptp(places) > 600 and (frames[0] == ImageColor.getrgb(BLUE)).all(axis=2).sum() > 1000


def test_svg_has_real_text_with_the_numbers_of_its_frame():
    run = run_of("cleaning")
    texts = texts_of(run.save("belief", "a.svg", frame=1, title="{{wrong}} wrong, {{method}}"))
    wrong = 100 * np.mean((run.frames("belief")[1] > 0.5) != run.frames("truth")[0])
    assert {f"{wrong:.1f} % wrong, loopy BP", "Sweep 1 of 8", "wrong", "0", "0.5", "1"} == set(texts)
    texts = texts_of(run_of("cleaning?J=0").save("convergence", "a.svg"))
    assert {"Sweep", "Largest change of a belief", "converged below this", "No sweep changes any belief."} < set(texts)
    assert "loopy BP" not in texts


def test_pdf_embeds_truetype_and_enlarges_its_cells():
    path = run_of("cleaning").save("belief", "a.pdf", title=r"Belief at $\alpha$")
    assert b"/FontFile2" in path.read_bytes() and b"/Type3" not in path.read_bytes()
    with pypdfium2.PdfDocument(path) as document:
        assert "Belief at α" in document[0].get_textpage().get_text_range()
        assert "J=0.6" in document.get_metadata_value("Subject")
        sizes = [each.get_px_size() for each in document[0].get_objects() if isinstance(each, pypdfium2.PdfImage)]
    assert (35 * 32, 35 * 32) in sizes


def test_users_text_is_neither_maths_nor_a_formula():
    hostile = "=cmd|$x^$ *a* <b>"
    run = made_up("belief", np.zeros((1, 2, 2)), *numbers(method=hostile))
    assert f"Belief, {hostile}" in texts_of(run.save("belief", "a.svg"))
    assert rows_of(run.save("belief", "a.csv", reported=["method"]))[0]["method"] == f"'{hostile}"


def test_maths_holds_numbers_and_survives_what_matplotlib_lacks():
    assert typeset("$p = {{share}}$", lambda _: "5 %") == r"$p = \text{5 \%}$"
    assert typeset(r"$\displaystyle x$", str) == "x"


@pytest.mark.parametrize("name", ["belief", "errors"])
def test_the_same_bytes_whatever_the_users_style_which_is_kept(name):
    def files():
        return [run_of("cleaning").save(name, f"a.{suffix}", dpi=60).read_bytes() for suffix in SUFFIXES]

    first = files()
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "axes.facecolor": "black"}):
        before = matplotlib.rcParams.copy()
        assert files() == first
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert not any(re.search(rb"CreationDate|dc:date|tIME", each) for each in first)


def test_csv_is_at_full_precision_with_the_settings():
    run = run_of("cleaning?n1=3&n2=5&h=-0.25")
    rows = rows_of(run.save("belief", "a.csv", frame=2))
    assert [float(row["value"]) for row in rows] == run.frames("belief")[2].ravel().tolist()
    assert [int(row["crossed"]) for row in rows] == run.crosses("belief")[2].ravel().tolist()
    assert [rows[7][key] for key in ("frame", "row", "column")] == ["2", "2", "3"] and rows[0]["h"] == "-0.25"
    assert {row["value"] for row in rows_of(run_of("channel", studies=False).save("sent", "a.csv"))} == {"-1", "1"}

    run = run_of("calibration?J=0.31371", studies=False)
    rows = [row for row in rows_of(run.save("tightening_J", "a.csv")) if row["series"] == "estimate"]
    points = run.curves("tightening_J")["estimate_J"]
    table = [[float(row[key]) for row in rows] for key in ("Masks used", "Coupling J", "standard_error")]
    assert np.array_equal(table, [points.x, points.y, points.error]) and rows[-1]["fit_J"] == run.numbers["fit_J"]
    surface, node = run.layer("surface"), rows_of(run.save("landscape", "a.csv"))[40 * 96 + 7]
    assert [float(node[key]) for key in ("Coupling J", "Field h", "height")] == [
        surface.x[7],
        surface.y[40],
        surface.z[40, 7],
    ]


def test_a_hidden_setting_is_in_no_file():
    run = run_of("calibration?J=0.31371", studies=False)
    for suffix in ("svg", "csv", "png", "pdf", "gif"):
        shown, hidden = (run.save("tightening_J", f"a.{suffix}", hide=hide, dpi=50).read_bytes() for hide in ("", "j"))
        shown, hidden = shown.replace(b"\0", b""), hidden.replace(b"\0", b"")  # A PDF's metadata may be UTF-16.
        assert b"0.31371" in shown and b"0.31371" not in hidden and b"true value" not in hidden


def test_the_axes_widen_for_a_rule_unless_it_is_withheld():
    run = run_of("channel?snr_db=-20", studies=False)
    assert "−20" in texts_of(run.save("rates", "a.svg"))
    assert not {"−20", "−10", "your SNR"} & set(texts_of(run.save("rates", "a.svg", hide="snr_db")))


@pytest.mark.parametrize(
    ("name", "path", "options", "message"),
    [
        ("beleif", "a.png", {}, "truth, evidence, belief, errors, convergence"),
        ("belief", "a.jpg", {}, ".gif, .svg, .pdf, .png, .csv"),
        ("belief", "slides", {}, "is a folder"),
        ("belief", "slide/a.png", {}, "no folder slide.*has the folders slides"),
        ("belief", "a.png", {"frame": 9}, "0 to 8"),
        ("belief", "a.png", {"frame": 1.5}, "0 to 8"),
        ("belief", "a.png", {"hide": ["K"]}, "snr_db, J"),
        ("belief", "a.png", {"width": 600}, "inches"),
        ("belief", "a.png", {"dpi": float("nan")}, "50 to 1200"),
        ("belief", "a.gif", {"dpi": 600}, "limit is 1,600"),
    ],
)
def test_a_mistake_lists_the_choices_and_writes_nothing(name, path, options, message):
    Path("slides").mkdir()
    with pytest.raises((ValueError, OSError), match=message):
        run_of("cleaning").save(name, path, **options)
    assert list(Path().rglob("*")) == [Path("slides")]


def test_a_full_disk_leaves_the_old_file(monkeypatch):
    def fill_up(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("a.csv").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OSError, match=r"No space.*a\.csv"):
        run_of("cleaning").save("errors", "a.csv")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.csv", "old")]


@pytest.mark.parametrize("lesson", lessons.course().lessons, ids=lambda lesson: lesson.slug)
def test_every_figure_is_documented_and_fits_its_sheet(lesson):
    [row] = re.findall(rf"^\| `{lesson.slug}` \|(.*)", (ROOT / "docs/figures.md").read_text("utf-8"), re.MULTILINE)
    assert re.findall(r"`(\w+)`", row) == [figure.name for figure in lesson.figures]
    run = run_of(lesson.slug, studies=False)
    for figure in lesson.figures:
        [(pixels, _)] = frames_of(run.save(figure.name, "a.png", width=2.5, dpi=60))
        assert pixels.min() < 100 and (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all(), figure.name


def test_the_examples_of_the_docs_run():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/figures.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(examples), {})
    assert sorted(path.suffix for path in Path().iterdir()) == [".csv", ".gif", ".gif", ".pdf", ".png", ".svg"]
