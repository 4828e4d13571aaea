"""The ends of a chart's axes, by the rules of the page's `figures/chart.js`."""

from collections.abc import Sequence

import numpy as np

from lessons.kit.charts import Chart, Span
from lessons.kit.updates import Floats, Points, Position, Update

Ends = tuple[float, float]

X_MARGIN, Y_MARGIN = 0.03, 0.06
FEWEST_DECADES = 2.1  # A shorter logarithmic axis gets ticks that are not powers of ten.


def spans(chart: Chart, shown: Sequence[Update], last_frame: int) -> tuple[Ends, Ends]:
    curves = [each for each in shown if isinstance(each, Points)]
    xs = np.concatenate([[], *(each.x for each in curves)])
    ys = np.concatenate([[], *(end for each in curves for end in bar_ends(each))])
    across = _fit((0, last_frame or 1) if chart.by_frame else chart.x_span, xs, X_MARGIN, log=False)
    rules = [each.x for each in shown if isinstance(each, Position)]
    return _widen(across, rules), _fit(chart.y_span, ys, Y_MARGIN, chart.log_y)


def bar_ends(points: Points) -> tuple[Floats, Floats]:
    error = 0 if points.error is None else np.nan_to_num(points.error)
    return points.y - error, points.y + error


def _fit(span: Span, values: Floats, margin: float, log: bool) -> Ends:
    low, high = span
    forward, back = (np.log10, lambda power: 10**power) if log else (np.asarray, float)
    finite = forward(values[np.isfinite(values) & ((values > 0) | (not log))])
    least, most = (finite.min(), finite.max()) if finite.size else (0, 1)
    start = least if low is None else forward(low)
    end = max(most, start) if high is None else forward(high)
    room = max(margin * (end - start) if end > start else 1, (FEWEST_DECADES - (end - start)) / 2 if log else 0)
    return back(start - room) if low is None else low, back(end + room) if high is None else high


def _widen(ends: Ends, rules: Sequence[float]) -> Ends:
    start, end = ends
    room = X_MARGIN * (max([end, *rules]) - min([start, *rules]))
    return (
        min([start, *(at - room for at in rules if at <= start)]),
        max([end, *(at + room for at in rules if at >= end)]),
    )
