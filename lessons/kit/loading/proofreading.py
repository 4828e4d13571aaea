"""Finds the mistakes in one piece of Markdown: its maths, its boxes and its links."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from pkgutil import resolve_name
from urllib.parse import parse_qsl, unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lessons.kit.course import PLAIN_PAGES, Course
from lessons.kit.links import Link
from lessons.kit.loading.mistakes import unknown
from lessons.kit.maths import NUMBER, typeset
from lessons.kit.validation import BOXES

BOX = re.compile(r"^:{3,} *(\w*) *(.*?) *$", re.MULTILINE)
LOST_BACKSLASH = "a backslash was lost between double quotes; put LaTeX between single quotes"

_parser = MarkdownIt("commonmark", {"html": False}).use(dollarmath_plugin, allow_labels=False)


def mistakes_in_markdown(text: str, course: Course) -> Iterator[str]:
    if re.search(r"[\b\f\r]", text):  # What TOML makes of "\beta", "\frac" and "\rho".
        yield LOST_BACKSLASH
        return
    for token in _tokens(text):
        if token.type.startswith("math"):
            yield from _formula(token.content, is_displayed=token.type != "math_inline")
    for address in addresses(text):
        yield from (f"the link {address!r}: {cause}" for cause in _link(address, course))
    yield from _boxes(text)


def addresses(text: str) -> list[str]:
    """Where the links and the images of a text point."""
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in _tokens(text))
    return [unquote(str(target)) for target in targets if target]


@cache
def _tokens(text: str) -> list[Token]:
    return [token for block in _parser.parse(text) for token in block.children or [block]]


def _formula(latex: str, is_displayed: bool) -> Iterator[str]:
    bare = re.sub(r"\\.", "", latex)
    cause = ""
    if not is_displayed and re.search(r"\t[a-z]|^\n[a-z]", latex):
        cause = LOST_BACKSLASH
    elif bare.count("{") != bare.count("}"):
        cause = "its braces do not pair up"
    else:
        try:
            if command := re.search(r"\\[a-zA-Z]+", typeset(latex, {"display_mode": is_displayed})):
                cause = f"there is no command {command[0]}"
        except Exception as error:  # The converter's exceptions have no base class and no message.
            cause = re.sub(r"(?<=.)([A-Z])", r" \1", type(error).__name__.removesuffix("Error")).lower()
    if cause:
        yield f"bad LaTeX in ${latex.strip()}$: {cause}"


def _link(address: str, course: Course) -> Iterator[str]:
    if re.match(r"[\w+-]+:|[/.#?]", address):  # It leaves the course, or stays on the page.
        return
    parts = urlsplit(address)
    route, _, rest = parts.path.removeprefix("files/").partition("/")
    lessons = {lesson.slug: lesson for lesson in course.lessons}
    if parts.path.startswith("files/") and route in lessons:
        yield from unknown("download", [rest], lessons[route].files)
    else:
        yield from unknown("page", [parts.path.rstrip("/")], [*lessons, *PLAIN_PAGES])
    if route == "glossary" and parts.fragment:
        yield from unknown("term", [parts.fragment], course.glossary)
    if route in lessons and not NUMBER.search(parts.query):
        yield from Link.read(lessons[route], dict(parse_qsl(parts.query, keep_blank_values=True))).problems


def _boxes(text: str) -> Iterator[str]:
    lines = BOX.findall(re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL))
    kinds = [kind for kind, _ in lines if kind]
    yield from unknown("box ':::'", kinds, (*BOXES, "demo", "question"))
    if 2 * len(kinds) != len(lines):
        yield "each '::: KIND' needs one closing line ':::'"
    for name in (title for kind, title in lines if kind == "source"):
        try:
            inspect.getsource(resolve_name(name))
        except Exception as error:  # Importing the module may raise anything.
            advice = "name a module or a function, such as engine.IsingPrior, or .NAME for a file of this lesson"
            yield f"'::: source {name}' cannot be shown ({error}); {advice}"
