"""The calibration lesson's figures, and how a fit is shown in them."""

from contextlib import suppress
from dataclasses import astuple

import numpy as np

import engine
from lessons.calibration.traces import Trace
from lessons.kit import Update, numbers
from lessons.kit.charts import GREEN, GREY, ORANGE, Chart, Dots, Estimates, Line, Surface
from lessons.kit.formats import counted, with_error
from lessons.kit.pictures import MASK, Picture, Scale

CONTOURS = 12
THUMBNAILS = Scale(0, 1, MASK.ends, (MASK.palette[0], "#c9ced8", MASK.palette[-1]), decimals=1)

sheet = Picture("sheet", "The first masks", THUMBNAILS, "Thumbnails of the first masks: {{trace}}.")
data_sheet = Picture("data_sheet", "The data", THUMBNAILS, "Masks of which {{data_share}} % is active.")
model_sheet = Picture("model_sheet", "Drawn from the fit", THUMBNAILS, "Masks of which {{model_share}} % is active.")

surface = Surface("surface", "")
path = Estimates("path", "Newton's steps", ORANGE, size=6)
hidden_point = Dots("hidden_point", "true values", GREEN, marker="diamond", size=15, reveals=["J", "h"])
landscape = Chart(
    "landscape", "Pseudo-likelihood (bright is high)", "Coupling J", "Field h", (surface, hidden_point, path)
)

ESTIMATES = [Estimates(f"estimate_{symbol}", "estimate") for symbol in "Jh"]
HIDDEN = [Line(f"hidden_{symbol}", "true value", GREEN, "dashed", reveals=[symbol]) for symbol in "Jh"]
TIGHTENING = [
    Chart(f"tightening_{symbol}", f"${symbol}$ as masks are added", "Masks used", name, layers, (0, None))
    for symbol, name, *layers in zip("Jh", ("Coupling J", "Field h"), HIDDEN, ESTIMATES, strict=True)
]

TRACKED = [Line("tracked_J", "tracked $J$"), Line("tracked_h", "tracked $h$", ORANGE, "dashdot")]
DRIFTING = [
    Line(f"drifting_{symbol}", f"true ${symbol}$", GREY, dash, reveals=[symbol, "drift"])
    for symbol, dash in (("J", "dashed"), ("h", "dotted"))
]
tracker = Chart("tracker", "Following a drift", "Mask number", "J and h", (*DRIFTING, *TRACKED), (0, None))


def show_fit(trace: Trace, fit: engine.PriorFit, hidden: engine.IsingPrior | None) -> list[Update]:
    (J, h), errors, (n1, n2) = astuple(fit.prior), fit.standard_errors, trace.shape
    step = [
        sheet.still(trace.sheet),
        *_landscape(trace, fit),
        *_tightening(trace),
        *numbers(fit_J=with_error(J, errors.coupling, 4), fit_h=with_error(h, errors.field, 4)),
        *numbers(trace=trace.description, steps=counted(len(fit.path) - 1, "step")),
        *numbers(fitted=f"J={J:.4f}&h={h:z.4f}&n1={n1}&n2={n2}"),
    ]
    if hidden:
        step.append(hidden_point.points(hidden.coupling, hidden.field))
        step += [line.points([0, fit.masks], [value] * 2) for line, value in zip(HIDDEN, astuple(hidden), strict=True)]
    return step


def _landscape(trace: Trace, fit: engine.PriorFit) -> list[Update]:
    # The frame grows in steps of a half, so that it holds still while a slider moves.
    right, top = np.maximum(np.ceil(2 * np.abs(fit.path).max(axis=0) + 0.1) / 2, (1, 0.5))
    couplings, fields = np.linspace(-0.04 * right, right, 96), np.linspace(-top, top, 96)
    values = engine.log_pseudo_likelihood(trace.counts, couplings, fields)
    depth = np.sqrt((values.max() - values) / np.ptp(values))
    return [
        surface.heights(couplings, fields, 1 - np.floor(CONTOURS * depth) / CONTOURS),
        landscape.axes(x_span=(couplings[0], right), y_span=(-top, top)),
        path.points(*fit.path.T),
    ]


def _tightening(trace: Trace) -> list[Update]:
    used = np.unique(np.ceil(len(trace.counts) * np.linspace(0.01, 1, 12) ** 1.5).astype(int))
    values, errors = np.full((2, 2, len(used)), np.nan)
    for index, count in enumerate(used):
        with suppress(ValueError):  # The first few masks may have no finite fit.
            fit = engine.fit_counts(trace.counts[:count])
            values[:, index], errors[:, index] = astuple(fit.prior), fit.standard_errors
    return [layer.points(used, value, error) for layer, value, error in zip(ESTIMATES, values, errors, strict=True)]
