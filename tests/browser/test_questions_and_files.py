import io
import json

import numpy as np
import pytest
from PIL import Image

import engine
from tests.support.pages import table

# What release 0.1.0 left in browsers and in course pages. These literals never change.
SAVED_PROGRESS = {
    "sparsity": {"answer": "1", "correct": True, "attempts": 2},
    "conditional": {"answer": "0,73", "correct": False, "attempts": 1},
}
SAVED_LINK = (
    "cleaning?snr_db=3&J=0.6&h=0&sweeps=8&fraction=0.3&n1=2&n2=4"
    "&region=painted&painting=2x2.kA&method=bp&antenna=1,2&seed=1"
)


def test_each_answer_gets_its_own_feedback_and_can_be_handed_in(visit):
    page = visit("prior")
    choice, numeric = page.locator("[data-question=sparsity]"), page.locator("[data-question=conditional]")
    for option, feedback in (("Neither", "how a sparsity prior sees it"), ("The disc", "Right.")):
        choice.get_by_label(option).check()
        choice.get_by_role("button").click()
        assert feedback in choice.locator(".feedback:visible").inner_text()
    for answer, feedback in (
        ("0.73", "factor 2"),
        ("0.1", "Add the four spins"),
        ("=1+1", "one number"),
        ("0,88", "Right."),
    ):
        numeric.get_by_role("textbox").fill(answer)
        numeric.get_by_role("textbox").press("Enter")
        assert feedback in numeric.locator(".feedback:visible").inner_text()
    rows = [(row["answer"], row["result"], row["attempts"]) for row in table(page.download("Download my answers"))]
    assert rows == [("The disc", "right", "2"), ("0.88", "right", "3"), ("", "not answered", "0")]
    assert "2 of 3 questions right" in page.open("").inner_text(".cards a[href=prior]")


def test_saved_progress_and_links_open_whole(visit):
    page = visit(
        "prior",
        script=f"localStorage.setItem('lattice-tutor:answers:1:prior', {json.dumps(json.dumps(SAVED_PROGRESS))})",
    )
    assert page.get_by_label("The disc").is_checked() and "factor 2" in page.inner_text(
        "[data-question=conditional] .feedback:visible"
    )
    page.open(SAVED_LINK)
    assert page.get_by_role("alert").is_hidden() and page.mask("truth", (2, 4)).tolist() == [[1, 1, 0, 0], [0, 0, 1, 1]]


def test_the_data_carries_its_settings(visit):
    page = visit("information-rate?realisations=20&size=10&seed=4&topology=isi&lattice=finite")
    page.settle(studies=True)
    rows = table(page.download("Download data (CSV)"))
    [row] = [row for row in rows if (row["figure"], row["series"], row["x"]) == ("Information rate", "SIR", "2")]
    expected = engine.information_rate(engine.Channel("isi", 0.5, 2), size=10, realisations=20, seed=4)
    assert (float(row["y"]), float(row["standard_error"]), row["seed"], row["topology"]) == (
        expected.bits,
        expected.standard_error,
        "4",
        "isi",
    )


def test_the_picture_and_the_masks_download(visit):
    page = visit("prior?n1=20")
    pixels = np.asarray(Image.open(io.BytesIO(page.download("Download picture"))).convert("RGB")).astype(int)
    assert (np.abs(pixels - (254, 232, 56)).sum(axis=2) < 20).mean() > 0.01
    page.slide("n2", 11)
    [masks] = engine.read_masks([("mask.csv", page.download("the last mask above"))])
    assert (masks[0] == page.mask("ising", (20, 11))).all()


def choose(page, files):
    page.set_input_files(
        "input[type=file]",
        [{"name": name, "mimeType": "application/octet-stream", "buffer": body} for name, body in files.items()],
    )


def test_uploads_are_fitted_and_a_bad_one_keeps_the_last_result(visit):
    stack, single = (engine.draw_masks(engine.IsingPrior(0.25, 0.05), shape, 120, 1) for shape in ((128, 64), (9, 9)))
    large = io.BytesIO()
    np.save(large, stack)
    page = visit("calibration")
    choose(page, {"<b>mine.npy": large.getvalue(), "one.csv": engine.write_masks(single[0], "csv")})
    page.get_by_text("120 of 128 × 64, 1 of 9 × 9, from <b>mine.npy, one.csv").first.wait_for()
    page.settle(studies=True)
    fitted = engine.fit_prior([stack, single[0]]).prior
    assert page.number("fit_J").startswith(f"{fitted.coupling:.4f}") and page.locator("input[name=J]").is_hidden()

    drawn = page.drawing("#demo-main .stage .canvas")
    for content, cause in ((b"0,1,0\n1,0\n0,1,1\n", "line 2"), (b"", "empty"), (b"1,1\n1,1\n", "no finite fit")):
        choose(page, {"bad.csv": content})
        page.get_by_role("alert").get_by_text(cause).wait_for()
        page.settle(studies=True)
        assert page.drawing("#demo-main .stage .canvas") == drawn

    page.get_by_role("link", name="the detector").click()
    page.wait_for_url("**/cleaning?*")
    assert float(page.input_value("[data-key=J] [type=text]")) == pytest.approx(fitted.coupling, abs=1e-4)


def test_the_newest_of_two_overlapping_uploads_wins(visit):
    masks = engine.draw_masks(engine.IsingPrior(0.2, 0), (128, 128), 10, 1)
    large = io.BytesIO()
    np.save(large, np.tile(masks, (60, 1, 1)))
    page = visit("calibration")
    choose(page, {"first.npy": large.getvalue()})
    page.get_by_text("Sending").wait_for()
    choose(page, {"second.npz": engine.write_masks(masks, "npz")})
    page.get_by_text("10 of 128 × 128, from second.npz").first.wait_for()
    assert page.get_by_role("alert").is_hidden()
    page.get_by_role("button", name="Remove my files").click()
    page.get_by_text("40 of 32 × 32, simulated").first.wait_for()


def test_a_failed_run_keeps_its_message_and_dims_the_old_result(visit):
    page = visit("calibration?h=-0.5&J=0.1")
    page.slide("J", 2)
    page.get_by_role("alert").get_by_text("no finite fit").wait_for()
    page.slide("memory", 50)
    assert page.get_by_role("alert").is_visible() and page.locator(".stale[data-number=fit_J]").count() == 1
    page.slide("J", 0.1)
    assert page.get_by_role("alert").is_hidden()


def test_figures_that_fail_to_load_are_fetched_again(visit):
    page = visit("glossary", wait=False)
    page.route("**/plots/*", lambda route: route.fulfill(status=502, body="Bad gateway"))
    page.open("prior", wait=False).get_by_text("could not be loaded").wait_for()
    page.unroute("**/plots/*")
    page.wait_for_selector(".picture.drawn")
    assert page.get_by_role("alert").is_hidden()
