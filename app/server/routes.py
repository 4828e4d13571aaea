"""Every address that the tutor answers."""

import asyncio
from typing import Any
from urllib.parse import quote

from tornado.web import HTTPError, RequestHandler

from app.pages import assets, html
from app.pages.assets import Content
from app.pages.plots import lesson_plots
from app.server.login import Guarded
from app.server.sockets import Socket
from lessons.kit import workers
from lessons.kit.course import Course
from lessons.kit.lesson import call
from lessons.kit.links import Link

FOR_EVER = "max-age=31536000, immutable"
MOST_DOWNLOADS = 16


class Handler(Guarded):
    def initialize(self, course: Course) -> None:
        self.course = course

    def send(self, content: Content, cache_control: str = "no-cache") -> None:
        compress = "gzip" in self.request.headers.get("Accept-Encoding", "")
        self.set_header("Content-Type", content.type)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", f"{'private' if self.has_login else 'public'}, {cache_control}")
        self.set_header("Vary", "Accept-Encoding")
        self.set_header("Access-Control-Allow-Origin", "*")  # A sandboxed frame has no origin of its own.
        if compress:
            self.set_header("Content-Encoding", "gzip")
        self.write(content.compressed if compress else content.body)

    def head(self, *parts: str) -> Any:
        return self.get(*parts)

    def query(self) -> dict[str, str]:
        return {key: values[-1].decode(errors="replace") for key, values in self.request.query_arguments.items()}

    def redirect_with_query(self, address: str) -> None:
        self.redirect(f"{address}?{self.request.query}" if self.request.query else address)


class LessonPage(Handler):
    def get(self, slug: str) -> None:
        lesson = self.course.pages[slug] if slug else self.course.home
        self.send(html.lesson_page(self.course, lesson, tuple(self.query().items())))


class PlainPage(Handler):
    def get(self, name: str) -> None:
        self.send(html.plain_page(self.course, name))


class Plots(Handler):
    def get(self, slug: str) -> None:
        self.send(lesson_plots(self.course.pages[slug]))


class Asset(Handler):
    def get(self, version: str, name: str) -> None:
        if name not in assets.FILES:
            raise HTTPError(404)
        self.send(assets.asset(name), FOR_EVER if version == assets.version() else "no-cache")


class HostScript(Handler):
    """The one script that course sites load, so its address never changes."""

    def get(self) -> None:
        self.send(assets.asset("js/embed.js"), "max-age=3600")


class Download(Handler):
    seats = asyncio.Semaphore(MOST_DOWNLOADS)

    async def get(self, slug: str, name: str) -> None:
        lesson = self.course.pages[slug]
        if name not in lesson.files:
            raise HTTPError(404)
        link = Link.read(lesson, self.query())
        if link.problems or self.seats.locked():
            self.set_status(400 if link.problems else 503)
            reason = "\n".join(link.problems) or "The server is busy. Please try again in a moment."
            self.send(Content(reason.encode(), "text/plain; charset=utf-8"))
            return
        async with self.seats:
            body = await asyncio.wrap_future(workers.SLOW.submit(call, lesson.files[name], lesson.state(link.values)))
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        self.write(body)


class Health(RequestHandler):
    """The one route that needs no login."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/plain")
        self.set_header("Cache-Control", "no-store")
        self.write("ok\n")

    head = get


class AddSlash(Handler):
    """Addresses in a page are relative, so the prefix needs its last slash and a lesson must have none."""

    def get(self) -> None:
        self.redirect_with_query(f"./{quote(self.request.path.rpartition('/')[2])}/")


class DropSlash(Handler):
    def get(self, name: str) -> None:
        self.redirect_with_query(f"../{name}")


class Missing(Handler):
    def get(self, path: str) -> None:
        self.set_status(404)
        self.send(html.missing_page(self.course, root="../" * path.count("/") or "./"))


def routes(course: Course) -> list[Any]:
    """The tutor's own addresses and no others, since other apps may share the server."""
    lessons = "|".join(lesson.slug for lesson in course.lessons)
    pages = "|".join(course.pages)
    handlers = {
        rf"/({lessons}|)": LessonPage,
        r"/(glossary|teach)": PlainPage,
        rf"/socket/({pages})": Socket,
        rf"/plots/({pages})\.json": Plots,
        r"/assets/([0-9a-f]{12})/(.+)": Asset,
        r"/embed\.js": HostScript,
        rf"/files/({pages})/(.+)": Download,
        r"": AddSlash,
        rf"/({lessons}|glossary|teach)/": DropSlash,
    }
    return [(r"/health", Health), *((path, handler, {"course": course}) for path, handler in handlers.items())]
