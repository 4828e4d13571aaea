"""A course: lessons in order, with a front page and a glossary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lessons.kit.glossary import Entry
from lessons.kit.lesson import Lesson, slug_of

PLAIN_PAGES = ("glossary", "teach")
RESERVED_ROUTES = (
    *PLAIN_PAGES,
    *("assets", "files", "health", "home", "live", "login", "logout", "plots", "socket", "static"),
)


@dataclass(frozen=True, eq=False)
class Course:
    title: str
    home: Lesson
    parts: Mapping[str, Sequence[Lesson]]  # By heading.
    glossary: Mapping[str, Entry]
    id: str = ""  # Keeps its saved progress apart from other courses'. Empty for the built-in one.
    credit: str = ""  # Markdown, for the footer.

    @cached_property
    def lessons(self) -> list[Lesson]:
        return [lesson for part in self.parts.values() for lesson in part]

    @cached_property
    def pages(self) -> dict[str, Lesson]:
        """The lessons and the front page, by slug."""
        return {lesson.slug: lesson for lesson in (self.home, *self.lessons)}

    def progress_key(self, lesson: Lesson) -> str:
        return f"{self.id}/{lesson.slug}" if self.id else lesson.slug

    def lesson(self, route: str) -> Lesson:
        """A route as it stands in a link, or as its folder is named."""
        try:
            return self.pages[slug_of(route.strip().strip("/"))]
        except KeyError:
            routes = ", ".join(lesson.slug for lesson in self.lessons)
            raise ValueError(f"There is no lesson {route!r}. The lessons are {routes}.") from None
