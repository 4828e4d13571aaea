"""A Panel app with every lesson: `panel serve app/live.py`. Panel runs this file once for each session."""

import os
from html import escape
from typing import Any
from urllib.parse import urlencode

import panel as pn

import lessons
from app.server import seats
from lessons.kit.course import Course
from lessons.kit.links import LAYOUT_KEYS, Link
from lessons.kit.view.component import LessonView
from lessons.kit.view.layout import column, html, problems, row

BUSY = "The server is busy: every seat is taken. Please reload this page in a minute."
# Panel's bare page has no viewport, so a phone would shrink it.
PAGE = '{% block preamble %}{{ super() }}<meta name="viewport" content="width=device-width">{% endblock %}'


def address(route: str, query: str) -> str:
    return f"?lesson={route}&{query}".rstrip("&")


class Tutor:
    """A menu of lessons, and the chosen one. The address always holds what is shown."""

    def __init__(self, course: Course, query: dict[str, str]) -> None:
        self._course = course
        self._message, self._holder = html(), column()
        lesson = course.lessons[0]
        try:
            lesson = course.lesson(query.pop("lesson", lesson.slug))
        except ValueError as mistake:
            self._message.object, query = problems([str(mistake)]), {}
        routes = {f"{place}. {each.notes.title}": each.slug for place, each in enumerate(course.lessons, 1)}
        if lesson is course.home:
            routes = {lesson.notes.title: lesson.slug} | routes
        self._menu = pn.widgets.Select(label="Lesson", options=routes, value=lesson.slug, width=300, margin=0)
        self._menu.param.watch(self._choose, "value")
        header = row(html(f"<h2>{escape(course.title)}</h2>", styles={"flex": "1 1 150px"}), self._menu)
        header.visible = not self._open(query).embed
        frame = {"margin-inline": "auto", "padding": "8px 14px 40px"}
        self.layout = column(header, self._message, self._holder, max_width=1200, styles=frame)

    def _open(self, query: dict[str, str]) -> Link:
        lesson = self._course.lesson(self._menu.value)
        link = Link.read(lesson, query)
        self._layout_keys = {key: text for key, text in query.items() if key in LAYOUT_KEYS and key != "frame"}
        self._view = LessonView(self._course, lesson, link, text=True, address=address)
        self._view.settings.param.watch(self._write_address, list(lesson.linkable))
        self._holder[:] = [self._view]
        return link

    def _choose(self, _: Any) -> None:
        self._view.close()
        self._message.object = ""
        self._open({})
        self._write_address()

    def _write_address(self, *_: Any) -> None:
        values, defaults = self._view.settings.param.values(), self._course.lesson(self._menu.value).defaults
        changed = {key: values[key] for key, default in defaults.items() if values[key] != default}
        assert pn.state.location
        pn.state.location.search = address(self._menu.value, urlencode(changed | self._layout_keys, safe=","))


def serve() -> None:
    course = lessons.course(os.environ.get("LATTICE_TUTOR_COURSE") or None)
    assert pn.state.curdoc
    pn.state.curdoc.template = PAGE  # type: ignore[assignment]  # Bokeh takes a string too.
    if seats.are_all_taken():
        html(problems([BUSY]), margin=20).servable(title=course.title)
        return
    seats.take(pn.state.curdoc.session_context)
    pn.state.on_session_destroyed(seats.release)
    query = {key: texts[-1].decode(errors="replace") for key, texts in pn.state.session_args.items()}
    Tutor(course, query).layout.servable(title=course.title)


if pn.state.served:
    serve()
