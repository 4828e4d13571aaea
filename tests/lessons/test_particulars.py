"""What single lessons must show."""

import numpy as np
import pytest
from scipy.special import expit

import engine
from lessons.calibration import lesson as calibration
from lessons.calibration.traces import read_trace
from lessons.estimation.experiment import nmse_with_errors
from lessons.kit.painting import painted_mask
from lessons.prior import lesson as prior
from tests.support.results import Shown


def test_llr_opens_on_the_worked_example():
    shown = Shown("llr")
    assert [shown.text(name) for name in ("T", "rho", "gain", "offset", "llr", "chance")] == [
        "6.2",
        "3",
        "4.650",
        "1.386",
        "3.264",
        "0.963",
    ]


@pytest.mark.parametrize("method", ["bp", "mean-field"])
@pytest.mark.parametrize("antenna", ["", "1,1", "12,20", "999,999"])
def test_the_equation_of_a_picked_antenna_adds_up(method, antenna):
    shown = Shown("cleaning", method=method, antenna=antenna, h=0.05, J=0.3)
    total = sum(shown.number(name) for name in ("local_field", "above", "left", "right", "below"))
    assert shown.number("local_field") == pytest.approx(0.05 + shown.number("llr") / 2, abs=0.001)
    assert shown.number("belief") == pytest.approx(expit(2 * total), abs=0.001)
    picture = shown.run.frames("belief")[-1]
    picked = picture[int(shown.number("row")) - 1, int(shown.number("column")) - 1]
    assert shown.number("belief") == pytest.approx(picked, abs=0.003)


def test_frame_0_of_cleaning_is_the_evidence():
    shown = Shown("cleaning")
    assert np.abs(shown.run.frames("belief")[0] - shown.run.frames("evidence")).max() < 1e-6


def test_the_exact_posterior_names_its_limit():
    with pytest.raises(ValueError, match="at most 12"):
        Shown("cleaning", method="exact", n1=13)


def test_a_painting_is_stretched_over_any_lattice():
    assert painted_mask("2x2.kA", (2, 4)).tolist() == [[1, 1, 0, 0], [0, 0, 1, 1]]


def test_the_measured_magnetisation_follows_yang_and_the_best_detector_is_above_critical():
    shown = Shown("critical", ["magnetisation", "detection_errors"])
    assert shown.at("measured", 0.2) < 0.05
    assert shown.at("measured", 0.7) == pytest.approx(engine.yang_magnetisation(0.7), abs=0.01)
    assert engine.CRITICAL_COUPLING < shown.number("best") < 1 and shown.at("unbiased", 2) > 2 * shown.number("fewest")


def test_the_error_bar_of_an_nmse_matches_its_scatter():
    random = np.random.default_rng(1)
    channel = random.uniform(0.5, 1.5, (40, 2000, 1))
    nmse, error = nmse_with_errors(
        np.concatenate([channel, 0.1 * channel * random.exponential(size=channel.shape)], axis=2)
    )
    assert nmse.mean() == pytest.approx(-10, abs=0.1) and error.mean() == pytest.approx(nmse.std(), rel=0.1)


def test_calibration_recovers_the_masks_that_the_first_lesson_offers():
    shown = Shown("calibration", upload=read_trace([("masks.npz", prior.many_masks(40, 24, 0.3, 0.05, 1))]))
    assert shown.text("trace") == "50 of 40 × 24, from masks.npz"
    for key, truth in (("J", 0.3), ("h", 0.05)):
        value, error = shown.numbers(f"fit_{key}")
        assert abs(value - truth) < 3 * error


def test_the_check_passes_for_ising_masks_and_fails_for_discs():
    good = Shown("calibration")
    assert good.number("model_diameter") == pytest.approx(good.number("data_diameter"), rel=0.2)
    discs = Shown("calibration", upload=read_trace([("discs.npz", calibration.measured_discs())]))
    assert discs.number("fit_J") > engine.CRITICAL_COUPLING and discs.number("model_share") < 10 < discs.number(
        "data_share"
    )


def test_a_growing_trace_ends_on_a_full_sheet_of_thumbnails():
    [sheet] = Shown("calibration", masks=160).run.frames("sheet")
    assert np.mean(sheet == 0.5) < 0.2 and len(sheet) > 96


def test_estimation_opens_on_a_draw_that_em_improves():
    _, start, *_, end = Shown("estimation").texts("wrong")
    assert int(end.split()[0]) < int(start.split()[0]) / 4
