"""A chart agrees with the text beside it, and says why when it shows nothing."""

import itertools

import numpy as np
import pytest

from lessons.kit.charts import Chart, Estimates
from lessons.kit.lesson import call, needs
from lessons.kit.updates import Note, Points, Quote
from tests.support.course import COURSE, LESSONS
from tests.support.results import Shown, read_numbers

RATES = LESSONS["information-rate"]
QUICK = {"size": 8, "realisations": 10}


@pytest.mark.parametrize("lesson", [lesson for lesson in COURSE if lesson.studies], ids=lambda lesson: lesson.slug)
def test_no_average_is_drawn_without_its_error_bar(lesson):
    layers = {layer.name: layer for each in lesson.figures if isinstance(each, Chart) for layer in each.layers}
    # With three users, the first round of rates has a single lattice for some points.
    state = lesson.state({"users": 3, "size": 8})
    for study in lesson.studies:
        for update in itertools.chain(*itertools.islice(filter(None, call(study, state)), 1)):
            if isinstance(update, Points) and update.error is not None:
                assert isinstance(layers[update.name], Estimates)
                assert np.isnan(update.y[np.isnan(update.error)]).all()


@pytest.mark.parametrize(
    ("values", "layer", "x"),
    [
        ({}, "sir_one", 0),
        ({"snr_db": 3}, "yours", 3),
        ({"against": "alpha", "alpha": -0.3, "snr_db": 3}, "sir_one", -0.3),
        ({"against": "alpha-three", "snr_db": 8}, "sir_8", 0.5),
        ({"against": "alpha-three", "snr_db": 4}, "yours", 0.5),
    ],
)
def test_the_sentence_quotes_the_point_at_the_students_setting(values, layer, x):
    shown = Shown(RATES.slug, ["measuring", "one_point"], **QUICK, **values)
    assert [update.layer for update in shown.run.updates if isinstance(update, Quote)] == [layer]
    assert shown.numbers("sir") == pytest.approx([shown.at(layer, x), shown.at(layer, x, "error")], abs=5e-5)
    assert (shown.run.layer("yours") is not None) == (layer == "yours")


def test_each_round_words_the_points_that_it_draws_and_no_others():
    update = Estimates("layer", "").points([1, 2], [-0.5, 0.7], [0.1, np.nan], quotes=["-0.5 ± 0.1", "0.7"])
    assert update.quotes == ["−0.5 ± 0.1", None]
    for step in itertools.islice(call(RATES.studies[0], RATES.state({})), 3):
        [points] = [update for update in step if update.name == "sir_one"]
        assert [float(read_numbers(text)[0]) for text in points.quotes] == pytest.approx(points.y, abs=5e-5)


def test_moving_the_marker_keeps_the_curve():
    before, after = ([RATES.state({"snr_db": snr_db})[key] for key in needs(RATES.studies[0])] for snr_db in (0, 3))
    assert before == after


def test_bounds_have_error_bars():
    shown = Shown(RATES.slug, ["measuring"], **QUICK)
    for layer in (layer for chart in RATES.figures for layer in chart.layers if "bound" in layer.label):
        assert isinstance(layer, Estimates) and np.all(shown.column(layer.name, "error") > 0)


@pytest.mark.parametrize(
    ("slug", "study", "chart", "usual", "change"),
    [
        ("cleaning", "", "convergence", {}, {"J": 0}),
        ("estimation", "curves", "comparison", {"n1": 8, "n2": 8, "paths": 1, "rounds": 1}, {"fraction": 0}),
        ("calibration", "tracking", "tracker", {}, {"J": 2, "h": 1}),
        ("free-energy", "many_lattices", "accuracy", {"realisations": 2}, {"alpha": 0}),
    ],
)
def test_a_chart_gives_a_reason_only_when_it_has_no_curve(slug, study, chart, usual, change):
    def notes(values):
        lesson = LESSONS[slug]
        stream = next((each for each in lesson.studies if each.__name__ == study), lesson.streams[0])
        updates = itertools.chain(*itertools.islice(filter(None, call(stream, lesson.state(values))), 2))
        return "".join(update.text for update in updates if isinstance(update, Note) and update.name == chart)

    assert notes(usual | change) and not notes(usual)


@pytest.mark.parametrize(("side", "is_in_reach"), [(9, True), (11, False)])
def test_the_exact_detector_reaches_as_far_as_the_engine(side, is_in_reach):
    shown = Shown("channel", ["exact_detector"], n1=side, n2=side, snr_db=2)
    assert ("out of reach" not in shown.text("exact")) == is_in_reach
    assert not is_in_reach or shown.number("exact") == pytest.approx(shown.number("gbp"), abs=1.3)


def test_under_the_exact_picture_the_equation_is_named_as_bps():
    shown = Shown("cleaning", method="exact", n1=8, n2=8, J=0.3, sweeps=1, antenna="2,3")
    assert shown.text("iterated") == "loopy BP" and "messages of **{{iterated}}**" in shown.lesson.text
    assert shown.number("exact_there") == pytest.approx(shown.run.frames("belief")[0, 1, 2], abs=0.0005)
