"""One demo of a lesson: its figures, with the controls beside them and the readout below."""

from collections.abc import Sequence
from typing import Any

from bokeh.events import Pan, PanStart, Tap

from lessons.kit.lesson import Demo, Figure
from lessons.kit.pictures import Picture
from lessons.kit.plots import at_frame
from lessons.kit.results import Run
from lessons.kit.view.chart import ChartView
from lessons.kit.view.controls import Controls
from lessons.kit.view.figure import side_by_side
from lessons.kit.view.layout import column, row
from lessons.kit.view.picture import PictureView
from lessons.kit.view.wording import Wording


class DemoView:
    def __init__(self, demo: Demo, controls: Controls, words: Wording) -> None:
        self._demo, self._controls, self._words = demo, controls, words
        self._figures = demo.figures
        self.views: dict[str, Any] = {figure.name: self._view(figure) for figure in self._figures}
        self._titles = {figure.name: words.line(figure.title) for figure in self._figures}

    def layout(self, above: Any, under_stage: Sequence[Any], controls: Sequence[Any], readout: str) -> Any:
        stage = side_by_side([self.views[figure.name] for figure in self._demo.stage])
        bench = [column(stage, *under_stage, styles={"flex": "5 1 420px"})]
        if controls:
            bench.append(column(row(*controls, align_items="flex-end"), styles={"flex": "1 1 300px"}))
        charts = side_by_side([self.views[chart.name] for chart in self._demo.charts])
        workbench = row(*bench, gap="10px 24px", align_items="flex-start")
        return column(above, workbench, self._words.pane(self._words.block(readout)), charts, margin=(8, 0))

    def control(self, key: str) -> Any:
        made = self._controls.make(key)
        if figure := self._demo.beside.get(key):
            beside = self.views[figure.name].layout
            beside.styles = {"flex": "0 0 120px"}
            made[:] = [row(column(*made, styles={"flex": "1 1 140px"}), beside, align_items="flex-start")]
        return made

    def draw_charts(self, run: Run) -> None:
        for view in self.views.values():
            if isinstance(view, ChartView):
                view.draw(run)

    def draw_frame(self, run: Run, frame: int) -> None:
        for figure in self._figures:
            name, view = figure.name, self.views[figure.name]
            if isinstance(figure, Picture):
                stacks = run.frames(name), run.crosses(name)
                view.draw(*(at_frame(stack, frame) if len(stack) else None for stack in stacks), run.outline(name))
                # A finger paints instead of scrolling, but only while there is something to paint.
                view.plot.styles = {"touch-action": "none" if self._controls.is_offered(figure.paints) else "auto"}
            else:
                view.mark(frame)
            view.label(self._words.finished(self._titles[name]), self._words.finished(view.key))

    def _view(self, figure: Figure) -> PictureView | ChartView:
        if not isinstance(figure, Picture):
            return ChartView(figure, self._words.line)
        view, controls = PictureView(figure.scale, figure.crosses_mean, has_outline=True), self._controls

        def press(row: int, column: int) -> None:
            if controls.is_offered(figure.paints):
                controls.brushes[figure.paints].press(view.shape, (row, column))

        def move(row: int, column: int) -> None:
            if controls.is_offered(figure.paints):
                controls.brushes[figure.paints].move((row, column))

        def tap(row: int, column: int) -> None:
            if controls.is_offered(figure.picks):
                controls.enter(figure.picks, f"{row + 1},{column + 1}")

        if figure.picks:
            view.on(Tap, tap)
        if figure.paints:
            view.on(PanStart, press)
            view.on(Pan, move)
        return view
