"""The channel lesson's detectors, drawings and statements hold for any real stencil."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from lessons.channel.detectors import LABELS, threshold
from lessons.typed_stencils import parse_stencil
from tests.engine.channels.plain_detectors import matrix
from tests.support.results import Shown

ODD_STENCILS = ["0 0 0; 0 -1 0.3; 0 0 0", "0.2 0 0; 0 0 -1; 0 0.4 0", "0 0 2; 0 0 0; 0 0 0", "1 1 1; 1 1 1; 1 1 1"]


def strokes(shown, layer):
    return int(np.isnan(shown.column(layer, "x")).sum())


@pytest.mark.parametrize("seed", range(8))
def test_thresholding_reads_each_bit_from_the_sample_that_hears_it_loudest(seed):
    random = np.random.default_rng(seed)
    channel = engine.Channel(stencil=random.normal(size=(3, 3)) * (random.random((3, 3)) < 0.6))
    received, mixing = random.normal(size=(4, 5)), matrix(channel, (4, 5))
    loudest = np.abs(mixing).argmax(axis=0)
    expected = np.sign(mixing[loudest, np.arange(20)] * received.flat[loudest])
    assert np.array_equal(threshold(channel.stencil, received).ravel(), expected)


@pytest.mark.parametrize("alpha", [-1, 0, 0.5, 1])
def test_with_a_topology_thresholding_is_the_sign_of_each_sample(alpha):
    received = np.random.default_rng(1).normal(size=(4, 5))
    assert np.array_equal(threshold(engine.Channel("hex", alpha).stencil, received), np.sign(received))


@pytest.mark.parametrize("stencil", ODD_STENCILS[:2])
def test_a_negative_or_zero_centre_misleads_no_detector(stencil):
    shown = Shown("channel", stencil=stencil, snr_db=20)
    assert all(shown.number(name) < 3 for name in LABELS.keys() - {"bp"})


@pytest.mark.parametrize("detector", LABELS)
def test_the_picture_shows_the_chosen_detector_in_every_frame(detector):
    shown = Shown("channel", detector=detector, n1=9, n2=12)
    wrong = (shown.run.frames("belief") > 0.5) != shown.run.frames("sent")
    assert 100 * wrong.mean(axis=(1, 2)) == pytest.approx(shown.column(f"sweep_{detector}"))
    assert (
        shown.texts("crossed") == shown.texts(detector) and shown.text("pictured").lower() == LABELS[detector].lower()
    )


@pytest.mark.parametrize("stencil", ODD_STENCILS)
def test_the_drawings_count_what_the_matrix_holds(stencil):
    shown, mixing = Shown("channel", stencil=stencil), matrix(engine.Channel(stencil=parse_stencil(stencil)), (7, 7))
    heard, others = np.flatnonzero(mixing[24]), np.arange(49) != 24
    assert shown.number("heard") == strokes(shown, "own_spokes") == len(heard)
    assert shown.number("interferers") == strokes(shown, "arrows") == np.count_nonzero(mixing[24, others])
    coupled = np.count_nonzero((mixing.T @ mixing)[24, others])
    assert shown.number("coupled") == strokes(shown, "near") + strokes(shown, "far") == coupled
    links = 1 - np.eye(len(heard))
    assert shown.number("links") == strokes(shown, "own_links") == links.sum() / 2
    assert shown.number("triangles") == np.trace(links @ links @ links) / 6
    assert shown.number("shared") == max(np.count_nonzero(mixing[24] * mixing[beside]) for beside in (25, 31))
    reach = shown.lesson.figure("factor_graph").x_span[1]
    assert all(
        np.nanmax(np.abs(shown.column(layer, axis))) < reach for layer in ("heard_symbols", "samples") for axis in "xy"
    )


def test_most_of_the_gap_between_pairwise_bp_and_gbp_is_the_graph():
    shown = Shown("channel")
    bp, plain, linear, factor, gbp = (shown.number(name) for name in ("bp", "threshold", "lmmse", "factor", "gbp"))
    assert bp > plain > linear > factor > gbp and bp - factor > 3 * (factor - gbp)


def test_the_page_says_when_gbp_has_not_converged():
    assert "not yet converged" in Shown("channel", sweeps=1).text("verdict")
    assert Shown("channel", sweeps=12).text("verdict") == "By sweep 12, GBP has converged."


def test_the_page_passes_on_gbps_doubt(monkeypatch):
    solve = engine.gbp
    monkeypatch.setattr(engine, "gbp", lambda *given, **options: replace(solve(*given, **options), doubt="A reason."))
    assert Shown("channel", sweeps=12).text("verdict") == "Do not trust GBP here. A reason."
