"""A lesson's words in a view: live numbers that follow the player, and only links that lead somewhere."""

import re
from collections.abc import Callable, Mapping
from html import escape, unescape
from typing import Any
from urllib.parse import urlsplit

import panel as pn

from lessons.kit.course import Course
from lessons.kit.lesson import Lesson
from lessons.kit.prose import Prose, filled
from lessons.kit.view.layout import html

LINK = re.compile(r'<a href="([^"]*)"(?: data-query="(\w+)")?[^>]*>(.*?)</a>', re.DOTALL)

Address = Callable[[str, str], str]  # Where the host shows a lesson, given its route and a query.


class Wording(Prose):
    def __init__(self, course: Course, lesson: Lesson, address: Address | None) -> None:
        super().__init__(lesson.facts())
        self._course, self._address = course, address
        self._numbers: Mapping[str, str] = {}
        self._templates: dict[pn.pane.HTML, str] = {}

    def pane(self, template: str = "", **options: Any) -> pn.pane.HTML:
        pane = html(**options)
        self.write(pane, template)
        return pane

    def write(self, pane: pn.pane.HTML, template: str) -> None:
        self._templates.pop(pane, None)
        if "data-number" in template or "data-query" in template:
            self._templates[pane] = template
        pane.object = self.finished(template)

    def follow(self, numbers: Mapping[str, str]) -> None:
        self._numbers = numbers
        for pane, template in self._templates.items():
            pane.object = self.finished(template)

    def finished(self, template: str) -> str:
        return LINK.sub(self._link, filled(template, self._numbers))

    def _link(self, link: re.Match[str]) -> str:
        target, words = urlsplit(unescape(link[1])), link[3]
        if target.scheme:
            return f'<a href="{link[1]}" target="_blank" rel="noopener">{words}</a>'
        if target.path == "glossary" and (entry := self._course.glossary.get(target.fragment)):
            return f'<abbr title="{escape(self.unformatted(entry.meaning, {}))}">{words}</abbr>'
        if self._address and target.path in self._course.pages:
            query = self._numbers.get(link[2], "") if link[2] else target.query
            return f'<a href="{escape(self._address(target.path, query))}">{words}</a>'
        return words
