"""`lessons.show`: joins a lesson's settings, its computation and its parts on the screen."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import panel as pn
import param

import lessons
from lessons.kit.course import Course
from lessons.kit.lesson import Lesson, call
from lessons.kit.links import Link, resolve
from lessons.kit.loading.drafts import with_own_words
from lessons.kit.plots import prepare_notebook
from lessons.kit.refusals import explain
from lessons.kit.results import Run
from lessons.kit.view.computing import Computation
from lessons.kit.view.controls import WHOLE, Controls
from lessons.kit.view.demo import DemoView
from lessons.kit.view.figure import drawing
from lessons.kit.view.layout import button, column, html, problems, row
from lessons.kit.view.player import Player
from lessons.kit.view.presets import Presets
from lessons.kit.view.progress import ProgressView
from lessons.kit.view.text import whole_lesson
from lessons.kit.view.wording import Address, Wording


def show(route: str | Lesson, text: bool, folder: str | Path | None, keys: Mapping[str, Any]) -> "LessonView":
    course = lessons.course(folder)
    if isinstance(route, Lesson):
        if not route.text and (route.folder / "text.md").exists():
            route = with_own_words(route)
        course, route = Course(course.title, course.home, {"": [*course.lessons, route]}, course.glossary), route.slug
    return LessonView(course, *resolve(course, route, keys), text=text)


class LessonView(pn.viewable.Viewer):
    settings: Any = param.ClassSelector(
        class_=param.Parameterized, constant=True, doc="One param for each key of a link."
    )
    run: Any = param.ClassSelector(class_=Run, doc="What is shown. A new one takes its place whenever there is more.")
    frame = param.Integer(0, bounds=(0, None), doc="The frame that the player shows.")
    busy = param.Boolean(True, doc="Whether more results are on their way.")
    problems = param.List([], doc="The messages that are shown: refusals, and values that were not used.")

    def __init__(self, course: Course, lesson: Lesson, link: Link, text: bool, address: Address | None = None) -> None:
        super().__init__(settings=lesson.settings(**link.values))
        prepare_notebook()
        self._lesson, self._link = lesson, link
        self._complaints: Sequence[str] = link.problems
        self._is_drawing = False
        self._words = Wording(course, lesson, address)
        self._controls = Controls(lesson, self.settings, self._complain)
        self._presets = Presets(lesson, link, self.settings, self._words)
        self._computation = Computation(lesson, self._state(), link.hidden, self._draw_run)
        self._player, self._progress = Player(link.frame), ProgressView(self._computation)
        self._messages, self._code = html(), html()
        self._listing = pn.Card(self._code, title="The same in Python", collapsed=True, sizing_mode="stretch_width")
        self._listing.param.update(margin=(4, 0), styles={"box-shadow": "none", "outline": "1px solid #8884"})

        names = ["main"] if not text else list(lesson.demos) if "demo" in link.parts else []
        self._demos = {name: DemoView(lesson.demos[name], self._controls, self._words) for name in names}
        self._figures = [view for demo in self._demos.values() for view in demo.views.values()]
        demos = {name: self._demo_layout(name) for name in names}
        parts = whole_lesson(course, lesson, link, demos, self._presets, self._words, self._state)
        self._layout = column(*(parts if text else demos.values()), max_width=1200)

        self._player.widget.link(self, value="frame", bidirectional=True)
        self.settings.param.watch(self._follow_settings, list(lesson.parameters))
        self._start()

    def __panel__(self) -> pn.Column:
        return self._layout

    def close(self) -> None:
        """End the view's work. The end of a server's session does this too."""
        self._computation.close()

    def _start(self) -> None:
        is_served = pn.state.curdoc is not None and pn.state.curdoc.session_context is not None
        if is_served:
            pn.state.on_session_destroyed(lambda _: self.close())
        else:
            self._computation.finish_quick_streams()  # A cell's output then holds a picture, even once it is saved.
        self._draw_run()
        pn.state.onload(self._follow_settings)

    def _demo_layout(self, name: str) -> Any:
        lesson, link, presets = self._lesson, self._link, self._presets
        controls = [self._demos[name].control(key) for key in lesson.controls_of(name) if key not in link.hidden]
        under_stage: list[Any] = [self._player.layout] if lesson.demos[name].player else []
        if name == "main":
            under_stage += [self._progress.layout] if lesson.studies else []
            under_stage.append(self._messages)
        if name == "main" and controls:
            offered = [preset for preset in link.offered(lesson.notes.presets).values() if preset.demo in self._demos]
            controls.insert(0, row(*map(presets.button, offered), button("Reset", presets.reset), styles=WHOLE))
        readout = next((text for kind, placed, text in lesson.blocks if (kind, placed) == ("demo", name)), "")
        layout = self._demos[name].layout(presets.guides[name], under_stage, controls, readout)
        if name == "main":
            layout.append(self._listing)
        return layout

    def _state(self) -> dict[str, Any]:
        return self._lesson.state(self.settings.param.values())

    def _follow_settings(self, *changes: Any) -> None:
        if changes:
            self._complaints = []
        try:
            state = self._state()
        except Exception as failure:
            self._complain([explain(failure)])
        else:
            self.busy = True
            self._computation.want(state)

    def _complain(self, complaints: Sequence[str]) -> None:
        self._complaints = complaints
        self.problems = [*complaints, *self._computation.problems]
        self._messages.object = problems(self.problems)

    def _draw_run(self) -> None:
        run, self._is_drawing = self._computation.run, True
        with drawing(self._figures):
            self._draw_state(run.state)
            self._player.follow(run.timeline)
            self._progress.draw(run.progress)
            for demo in self._demos.values():
                demo.draw_charts(run)
            self._draw_frame(run)
            self._complain(self._complaints)
        self._is_drawing = False
        self.param.update(run=run, busy=self._computation.is_busy)

    def _draw_state(self, state: Mapping[str, Any]) -> None:
        lesson = self._lesson
        unused = list(call(lesson.unused, state))
        uses_files = any(state[key] for key in lesson.parameters if key not in lesson.linkable)
        self._controls.hide(unused)
        self._presets.disable_those_that_set(unused if uses_files else [])
        self._controls.show_stand_ins(lesson.stand_ins(state))
        code = "" if lesson.secrets(self._link.hidden) else call(lesson.code, state)
        self._code.object = f'<pre tabindex="0"><code>{escape(code)}</code></pre>'
        self._listing.visible = bool(code)

    @param.depends("frame", watch=True)
    def _follow_player(self) -> None:
        if not self._is_drawing:
            with drawing(self._figures):
                self._draw_frame(self.run)

    def _draw_frame(self, run: Run) -> None:
        self._words.follow(run.numbers_at(self.frame))
        for demo in self._demos.values():
            demo.draw_frame(run, self.frame)
