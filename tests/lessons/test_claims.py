"""Every preset and every "try this" step does what its text says."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit

import engine
from tests.support.course import COURSE, LESSONS
from tests.support.results import Shown

CLAIMS = {}


def claim(slug, name, *studies):
    def register(check):
        CLAIMS[slug, name] = check, studies
        return check

    return register


def offered(lesson):
    return lesson.notes.presets | lesson.notes.steps


@cache
def shown_by(slug, name=None, *studies, **changes):
    return Shown(slug, studies, **(offered(LESSONS[slug])[name].set if name else {}) | changes)


def same_kind(shown):
    assert shown.number("clusters") == pytest.approx(shown.number("pepper_clusters"), rel=0.25)


# The prior.
claim("prior", "pepper")(same_kind)


@claim("prior", "blobs")
def _(shown):
    assert 5 < shown.number("share") < 95 and shown.number("clusters") < 8
    assert shown_by("prior", "blobs", sweeps=300).number("share") < shown.number("share")


@claim("prior", "ferkans")
@claim("prior", "equilibrium")
def _(shown):
    assert shown.number("share") < 1


@claim("prior", "uncoupled")
def _(shown):
    same_kind(shown)
    assert shown.number("share") == pytest.approx(50, abs=5)


@claim("prior", "coupled")
def _(shown):
    assert shown.number("clusters") < shown.number("pepper_clusters") / 2


@claim("prior", "field")
def _(shown):
    assert shown.number("share") > 80


# One antenna.
@claim("llr", "weak")
def _(shown):
    assert shown.text("llr") == "−1.011" and shown.text("chance") == "0.267"


@claim("llr", "fixed")
def _(shown):
    assert shown.number("llr") < shown_by("llr", "weak").number("llr")


@claim("llr", "ambiguous")
def _(shown):
    assert shown.number("chance") == pytest.approx(0.5, abs=0.002)


@claim("llr", "settle")
def _(shown):
    assert shown.number("together") > 0.99


@claim("llr", "overrule")
def _(shown):
    assert shown.number("chance") > 0.9 and shown.number("together") < 0.5


@claim("llr", "faint")
def _(shown):
    assert 0.5 < shown.number("chance") < 0.6


# Cleaning.
@claim("cleaning", "paint")
def _(shown):
    assert shown.number("area") == 0 and "painting" not in shown.lesson.unused(shown.state["region"])


@claim("cleaning", "ferkans")
def _(shown):
    assert shown.number("wrong") == pytest.approx(shown.number("area"), abs=3)


@claim("cleaning", "slow")
def _(shown):
    wrong, changes = shown.column("wrong"), shown.column("change")
    assert abs(wrong[10] - wrong[-1]) < 1 and changes[20] > engine.BELIEF_TOLERANCE
    assert not shown_by("cleaning", "slow", snr_db=10).column("change")[20] > engine.BELIEF_TOLERANCE


@claim("cleaning", "uncoupled")
def _(shown):
    assert np.ptp(shown.column("wrong")) == 0 and shown.text("wrong") == shown.text("raw")
    assert [shown.number(side) for side in ("above", "left", "right", "below")] == [0] * 4


@claim("cleaning", "strong")
def _(shown):
    assert shown.number("raw") > 10 and shown.number("wrong") < shown.number("raw") / 3


@claim("cleaning", "chain")
def _(shown):
    assert shown.numbers("verdict")[-1] == 0


@claim("cleaning", "overconfident")
def _(shown):
    assert shown_by("cleaning", "overconfident", method="bp").numbers("verdict")[-1] < shown.numbers("verdict")[-1] / 2


# The critical coupling.
@claim("critical", "critical")
def _(shown):
    assert np.array_equal(shown.run.frames("plus"), shown.run.frames("minus"))
    assert 5 < shown.number("plus") < 95


@claim("critical", "ferkans")
def _(shown):
    assert shown.number("plus") > 98 and shown.number("minus") < 2


@claim("critical", "chain")
def _(shown):
    # With no field, each pair of a chain disagrees with probability sigmoid(−2J), whatever the others do.
    for panel in ("plus", "minus"):
        masks = shown.run.frames(panel)[10:, 0]
        assert np.mean(masks[:, 1:] != masks[:, :-1]) == pytest.approx(expit(-2 * shown.state["J"]), abs=0.02)


@claim("critical", "below")
def _(shown):
    plus, minus = (100 * shown.run.frames(panel)[10:].mean() for panel in ("plus", "minus"))
    assert 50 < plus < 53 and 47 < minus < 50
    assert shown.number("plus") == pytest.approx(50, abs=5) and shown.number("minus") == pytest.approx(50, abs=5)


@claim("critical", "above")
def _(shown):
    assert shown.number("plus") > 90 and shown.number("minus") < 10


@claim("critical", "detector", "detection_errors")
def _(shown):
    assert shown.column("biased")[shown.column("biased", "x") > engine.CRITICAL_COUPLING] == pytest.approx(30, abs=3)


# Estimation.
def loss_on_the_curve(shown, snr_db):
    return shown.at("ising", snr_db) - shown_by("estimation", None, "curves").at("ising", snr_db)


@claim("estimation", "independent", "curves")
def _(shown):
    spread = np.ptp([shown.column(name) for name in ("sparsity", "ising", "known")], axis=0)
    assert 1 < spread.max() < 3


@claim("estimation", "ferkans", "curves")
def _(shown):
    assert shown.run.frames("belief")[-1].max() < 0.5 and shown.number("final") == 0
    assert shown.at("ising", 0) == pytest.approx(0, abs=0.05)
    assert all(loss_on_the_curve(shown, snr_db) < 0.5 for snr_db in (5, 10, 15))


@claim("estimation", "uncoupled")
def _(shown):
    assert shown.number("final") > shown_by("estimation").number("final") + 4


@claim("estimation", "field")
def _(shown):
    assert shown.number("final") > shown_by("estimation").number("final") + 4


@claim("estimation", "trusted", "curves")
def _(shown):
    assert loss_on_the_curve(shown, 0) > 10


@claim("estimation", "learnt", "curves")
def _(shown):
    assert abs(loss_on_the_curve(shown, 0)) < 1 and shown.number("noise") == pytest.approx(1, abs=0.1)


# Calibration.
def error_of_the_coupling(shown):
    return shown.numbers("fit_J")[1]


@claim("calibration", "full")
def _(shown):
    assert error_of_the_coupling(shown) < 0.002


@claim("calibration", "ordered")
def _(shown):
    assert shown.number("data_share") < 3
    assert error_of_the_coupling(shown) > 3 * error_of_the_coupling(shown_by("calibration"))


@claim("calibration", "few")
def _(shown):
    for key in "Jh":
        value, error = shown.numbers(f"fit_{key}")
        assert abs(value - shown.state[key]) < 3 * error


@claim("calibration", "many")
def _(shown):
    assert 3 < error_of_the_coupling(shown_by("calibration", "few")) / error_of_the_coupling(shown) < 5.5


@claim("calibration", "short", "tracking")
def _(shown):
    misses = shown.column("tracked_J") - shown.column("drifting_J")
    assert abs(misses[120:170].mean()) < 0.01 and misses.std() > 0.01


@claim("calibration", "long", "tracking")
def _(shown):
    assert abs(shown.column("tracked_J")[-1] - shown.column("drifting_J")[-1]) > 0.02
    assert np.diff(shown.column("tracked_J")[50:]).std() < 0.001


# The channel.
@claim("channel", "isi")
def _(shown):
    assert shown.number("gbp") < shown.number("threshold") / 2


@claim("channel", "small", "exact_detector", "error_rates")
def _(shown):
    # The axis is logarithmic, so "on top" is a ratio. Neither has a point where it made no error.
    assert shown.column("snr_gbp") == pytest.approx(shown.column("snr_exact"), rel=0.02, nan_ok=True)
    assert np.isfinite(shown.column("snr_exact")).sum() >= 8
    assert shown.column("sweep_exact")[-1] == shown.column("sweep_gbp")[-1] > 0


@claim("channel", "none")
def _(shown):
    assert all(shown.number(name) == shown.number("gbp") > 0 for name in ("threshold", "lmmse", "bp", "factor"))


@claim("channel", "head")
def _(shown):
    assert abs(shown.number("factor") - shown.number("gbp")) < 0.6 and shown.number("bp") > shown.number("threshold")


@claim("channel", "blur")
def _(shown):
    assert abs(shown.state["taps"].channel().response([0.5, 0], [0, 0.5])).max() < 1e-12
    assert shown.number("lmmse") > shown.number("gbp") + 1


@claim("channel", "dicode")
def _(shown):
    assert shown.number("bp") == shown.number("factor") == shown.number("gbp") > 0 == shown.number("triangles")


@claim("channel", "pairwise")
def _(shown):
    assert np.mean(np.abs(shown.run.frames("belief")[2:] - 0.5) > 0.49) > 0.75 and shown.number("crossed") > 100 / 3


@claim("channel", "factor")
def _(shown):
    assert shown.number("crossed") < shown_by("channel", "pairwise").number("crossed") / 2


@claim("channel", "cancel")
def _(shown):
    # Only diagonal links are left, and three diagonal steps never lead back.
    assert np.argwhere(shown.state["taps"].channel().pairwise_couplings()).tolist() == [
        [1, 1],
        [1, 3],
        [2, 2],
        [3, 1],
        [3, 3],
    ]
    assert abs(shown.number("bp") - shown.number("gbp")) < 1 < shown_by("channel", "blur").number("bp") / 20


@claim("channel", "quiet")
def _(shown):
    assert shown.number("gbp") == 0 and shown.number("threshold") > 10


@claim("channel", "weak")
def _(shown):
    assert all(abs(shown.number(name) - shown.number("gbp")) < 1 for name in ("bp", "threshold", "lmmse", "factor"))


@claim("channel", "strong")
def _(shown):
    usual = shown_by("channel")
    assert shown.number("threshold") > usual.number("threshold") and shown.number("gbp") < usual.number("gbp")


# Free energy.
@claim("free-energy", "paper", "many_lattices")
def _(shown):
    assert shown.at("error_3", 9) > 0.003 and shown.at("error_4", 9) < shown.at("error_3", 9) / 10


@claim("free-energy", "large", "many_lattices")
def _(shown):
    narrow, wide = (shown.at("above", size) - shown.at("mean", size) for size in (30, 5))
    assert 4.5 < wide / narrow < 8 and abs(shown.at("yours", 30) - shown.at("mean", 30)) < 3 * narrow


@claim("free-energy", "read-head", "many_lattices")
def _(shown):
    assert shown.at("error_3", 9) < shown_by("free-energy", "large", "many_lattices").at("error_3", 9)


@claim("free-energy", "blur", "many_lattices")
def _(shown):
    gains = shown.run.layer("gain").z
    assert gains[[0, -1]].max() < 1e-9 and gains[:, [0, -1]].max() < 1e-9 and gains[24, 24] == 1
    assert not (shown.column("error_3") > 0.1).any()


@claim("free-energy", "dicode", "many_lattices")
@claim("free-energy", "none", "many_lattices")
def _(shown):
    assert np.isnan(shown.column("error_3")).all() and np.isnan(shown.column("error_4")).all()
    assert "exact" in shown.note("accuracy") and np.isfinite(shown.column("mean")).all()


@claim("free-energy", "hard", "many_lattices")
def _(shown):
    assert 10 * shown_by("free-energy", "large", "many_lattices").at("error_3", 9) < shown.at("error_3", 9) < 1


# Information rates.
def loss_to_gaussian(shown, curve):
    return 1 - shown.column(f"sir_{curve}") / shown.column(f"gaussian_{curve}")


@claim("information-rate", "figure-4", "measuring")
def _(shown):
    for bound, sign in (("lower", 1), ("upper", -1)):
        error = np.hypot(shown.column(bound, "error"), shown.column("sir_one", "error"))
        assert np.all(sign * (shown.column("sir_one") - shown.column(bound)) > -3.5 * error)


@claim("information-rate", "figure-5", "measuring")
def _(shown):
    assert np.abs(loss_to_gaussian(shown, -10)).max() < 0.01
    assert loss_to_gaussian(shown, 0)[:6].max() < 0.035
    assert shown.column("sir_8").min() > 0.97


@claim("information-rate", "figure-6", "measuring")
def _(shown):
    assert loss_to_gaussian(shown, "one")[shown.column("sir_one", "x") == 4] == pytest.approx(0.03, abs=0.005)
    assert shown.at("sir_one", 10) == pytest.approx(1, abs=0.003)


@claim("information-rate", "read-head", "measuring")
def _(shown):
    assert all(shown.at("sir_one", snr_db) > engine.bpsk_rate(snr_db) + 0.01 for snr_db in (-10, -8, -6))


@claim("information-rate", "blur", "measuring")
def _(shown):
    assert np.sum(shown.state["channel"].stencil ** 2) == 1 and shown.at("sir_one", 0) < engine.bpsk_rate(0) - 0.05


@claim("information-rate", "dicode", "one_point")
def _(shown):
    rate, error = shown.numbers("sir")
    assert rate == pytest.approx(0.5, abs=3 * error + 1e-4) and error < 0.002


@claim("information-rate", "bpsk", "measuring", "one_point")
def _(shown):
    value, error = shown.numbers("sir")
    assert abs(value - engine.bpsk_rate(0)) < 3 * error + 1e-4


@claim("information-rate", "helps", "measuring")
def _(shown):
    assert abs(shown.at("sir_one", 0.2) - shown.at("sir_one", 0)) < 0.01
    assert shown.at("sir_one", 1) > shown.at("sir_one", 0) + 0.3


@claim("information-rate", "rough", "measuring")
def _(shown):
    assert shown.column("sir_one", "error").max() < 0.01


@claim("information-rate", "users", "measuring")
def _(shown):
    assert shown.number("entropy") == 1.5 and shown.at("sir_one", 10) > 1


# Shaping.
def best_coupling(shown):
    return shown.column("curve", "x")[shown.column("curve").argmax()]


def with_a_rough_curve(name):
    return shown_by("shaping", name, "measuring", realisations=20)


@claim("shaping", "noisy", "one_point")
def _(shown):
    rate, error = shown.numbers("rate")
    assert rate - 3 * error > 4 / 3 * shown.number("gaussian")  # The SIR is lower still.


@claim("shaping", "quiet")
def _(_):
    shown = with_a_rough_curve("quiet")
    entropies = np.interp(shown.column("curve", "x"), shown.column("entropy", "x"), shown.column("entropy"))
    assert shown.column("curve") == pytest.approx(entropies, abs=0.02) and best_coupling(shown) == 0


@claim("shaping", "dicode")
def _(_):
    shown = with_a_rough_curve("dicode")
    gains = shown.column("gain")[2:-2]
    assert gains[-1] > 5 * gains[0] and best_coupling(shown) < 0 and shown.at("curve", -0.2) > shown.number("sir")


@claim("shaping", "coins", "one_point")
def _(shown):
    sir = engine.information_rate(engine.Channel("isi", 0.5, -6), realisations=120, edge_corrected=True)
    assert shown.number("agree") == 50 and shown.column("power") == pytest.approx(1, abs=0.12)
    assert shown.column("yours") == sir.bits


@claim("shaping", "best", "one_point")
def _(shown):
    coins = shown_by("shaping", "coins", "one_point")
    assert shown.number("boost") > 1.5 and shown.number("entropy") < 1
    assert shown.number("rate") / coins.number("rate") == pytest.approx(1.2, abs=0.03)


@claim("shaping", "frozen", "one_point")
def _(shown):
    assert shown.number("boost") > 2 * shown_by("shaping", "best", "one_point").number("boost")
    assert abs(shown.run.frames("sent").mean() - 0.5) > 0.4
    assert shown.number("rate") < shown_by("shaping", "coins", "one_point").number("rate") / 2


@claim("shaping", "flat")
def _(_):
    shown = with_a_rough_curve("flat")
    assert shown.column("gain")[1:-1] == pytest.approx(1)
    assert np.all(shown.column("curve") - 3 * shown.column("curve", "error") < engine.bpsk_rate(-6))
    assert max(shown.at("curve", -0.3), shown.at("curve", 0.3)) < shown.number("sir")


@pytest.mark.parametrize(("slug", "name"), [(lesson.slug, name) for lesson in COURSE for name in offered(lesson)])
def test_it_does_what_its_text_says(slug, name):
    check, studies = CLAIMS[slug, name]
    check(shown_by(slug, name, *studies))
