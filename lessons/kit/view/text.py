"""A whole lesson in reading order: its text, with the demos and the questions in their places."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from io import BytesIO
from typing import Any

import panel as pn

from lessons.kit.course import Course
from lessons.kit.lesson import Lesson, call
from lessons.kit.links import Link
from lessons.kit.view.layout import centred, column, row
from lessons.kit.view.presets import Presets
from lessons.kit.view.questions import question_view
from lessons.kit.view.wording import Wording

SCROLL = 'cb_context.index.find_one(demo)?.el.scrollIntoView({behavior: "smooth"})'


def whole_lesson(
    course: Course, lesson: Lesson, link: Link, demos: Mapping[str, Any], presets: Presets, words: Wording, state: Any
) -> Iterator[Any]:
    """The parts that the link asks for. `state` gives the present settings, from which files are made."""
    notes, has_text, has_questions = lesson.notes, "text" in link.parts, "questions" in link.parts
    questions = {question.id: question for question in notes.questions}

    def listed(heading: str, points: Iterable[str]) -> Any:
        items = "".join(f"<li>{words.line(point)}</li>" for point in points)
        return words.pane(f"<h2>{heading}</h2><ul>{items}</ul>" if items else "")

    yield words.pane(f"<h1>{escape(notes.title)}</h1><p>{escape(notes.lead)}</p>")
    opening = [listed("What you will learn", notes.objectives), words.pane(_terms(course, lesson, words))]
    for kind, name, text in lesson.blocks:
        if kind == "demo" and name in demos:
            yield demos[name]
        elif kind == "question" and has_questions:
            yield _narrow(question_view(questions[name], words))
        elif kind == "text" and has_text:
            yield _narrow(*opening, words.pane(words.block(text)), *_downloads(lesson, text, state))
            opening = []

    if has_text and demos and (steps := link.offered(notes.steps).values()):
        parts: list[Any] = [words.pane("<h2>Try this</h2>")]
        for step in steps:
            parts += [start := presets.button(step), words.pane(f"<p>{words.line(step.text)}</p>", margin=(0, 0, 8, 0))]
            start.js_on_click(args={"demo": demos[step.demo]}, code=SCROLL)
        yield _narrow(*parts)
    if has_questions and (closing := [question_view(each, words) for each in notes.questions if not each.inline]):
        yield _narrow(words.pane("<h2>Questions</h2>"), *closing)
    if has_text:
        yield _narrow(listed("Summary", notes.summary))


def _narrow(*parts: Any) -> pn.Column:
    return column(*parts, styles=centred(720))


def _terms(course: Course, lesson: Lesson, words: Wording) -> str:
    entries = [course.glossary[term] for term in lesson.notes.terms if term in course.glossary]
    items = "".join(f"<dt>{words.line(each.heading)}</dt><dd>{words.line(each.meaning)}</dd>" for each in entries)
    return f'<details class="fold"><summary>Terms and symbols</summary><dl>{items}</dl></details>' if items else ""


def _downloads(lesson: Lesson, text: str, state: Any) -> list[Any]:
    """A view has no addresses for files, so each that the text links to gets a button."""

    def download(name: str) -> pn.widgets.FileDownload:
        return pn.widgets.FileDownload(
            callback=lambda: BytesIO(call(lesson.files[name], state())), filename=name, margin=0
        )

    buttons = [download(name) for name in lesson.files if f"/{name})" in text]
    return [row(*buttons)] if buttons else []
