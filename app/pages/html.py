"""The HTML of every page. It is complete without the socket, so the text can be read at once."""

from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from app.pages import assets
from app.pages.assets import Content
from lessons.kit import Lesson, controls, painting
from lessons.kit.course import Course
from lessons.kit.lesson import call
from lessons.kit.links import PARTS, Link
from lessons.kit.pictures import Picture
from lessons.kit.prose import Prose

_templates = Environment(
    loader=PackageLoader("app.pages"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.tests["picture"] = lambda figure: isinstance(figure, Picture)
_templates.filters["control_kind"] = controls.kind_of
_templates.filters["number"] = lambda value: f"{value:.12g}"
_templates.globals.update(
    asset=assets.address,
    modules=[name for name in assets.FILES if name.startswith(("js/transport/", "js/figures/", "js/controls/"))],
    painting_side=painting.LONGEST_SIDE,
    embed=False,
    theme="",
)


class _CachedProse(Prose):
    """A lesson's texts are the same for every visitor, so each is rendered once."""

    block = cache(Prose.block)
    line = cache(Prose.line)


@cache
def prose(lesson: Lesson | None) -> Prose:
    return _CachedProse(lesson.facts() if lesson else {})


@lru_cache(maxsize=32)
def lesson_page(course: Course, lesson: Lesson, query: tuple[tuple[str, str], ...]) -> Content:
    link = Link.read(lesson, dict(query))
    notes, state = lesson.notes, lesson.state(link.values)
    secret = lesson.secrets(link.hidden)
    setup = {
        "lesson": lesson.slug,
        "progress": course.progress_key(lesson),
        "title": notes.title,
        "values": link.values,
        "defaults": lesson.defaults,
        "standIns": lesson.stand_ins(state),
        "hidden": link.hidden,
        "embed": link.embed,
        "parts": link.parts,
        "frame": link.frame,
        "reported": lesson.reported,
        "secret": secret,
    }
    return _render(
        "home.html" if lesson is course.home else "lesson.html",
        course=course,
        lesson=lesson,
        notes=replace(notes, presets=link.offered(notes.presets), steps=link.offered(notes.steps)),
        link=link,
        setup=setup,
        blocks=lesson.blocks,
        md=prose(lesson),
        code="" if secret else call(lesson.code, state),
        unused=call(lesson.unused, state),
        embed=link.embed,
        theme=link.theme,
    )


@cache
def plain_page(course: Course, name: str) -> Content:
    return _render(f"{name}.html", course=course, md=prose(None), prose=prose, parts=PARTS)


def missing_page(course: Course, root: str) -> Content:
    return _render("missing.html", course=course, root=root)


def _render(template: str, **context: Any) -> Content:
    credit = prose(None).line(context["course"].credit)
    return Content(
        _templates.get_template(template).render(context, credit=credit).encode(), "text/html; charset=utf-8"
    )
