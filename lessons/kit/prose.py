"""A lesson's Markdown as HTML, with maths as MathML and {{numbers}} filled in or left for the page to fill."""

import inspect
import re
from collections.abc import Mapping, Sequence
from html import escape
from pkgutil import resolve_name
from typing import Any
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lessons.kit.formats import true_minus
from lessons.kit.maths import NUMBER, typeset
from lessons.kit.validation import BOXES

LIVE_LINK = re.compile(r'href="([\w-]+)\?%7B%7B(\w+)%7D%7D"')
BLANK = re.compile(r'(data-number="(\w+)">)…')
MATHS_OR_CODE = re.compile(r'<(?:span|div) class="math \w+"|<code\b')


def _container(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    kind = tokens[index].type.split("_")[1]
    if tokens[index].nesting < 0:
        return "</details>" if kind in ("fold", "source") else "</div>"
    title = tokens[index].info.strip().removeprefix(kind).strip()
    if kind == "source":
        name = escape(re.sub(r"^course_[0-9a-f]{8}\.", "", title))  # A course's package has a made-up name.
        return f'<details class="fold source"><summary>The code: <code>{name}</code></summary>{_listing(title)}'
    if kind == "fold":
        return f'<details class="fold"><summary>{_markdown.renderInline(title)}</summary>'
    return f'<div class="box {kind}"><h3>{_markdown.renderInline(title)}</h3>'


def _listing(name: str) -> str:
    """The source of a module or a function, as it stands in its file."""
    html = highlight(inspect.getsource(resolve_name(name)), PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre tabindex="0"><code>{html.replace("{", "&#123;")}</code></pre>'  # No braces are taken for a number.


_markdown = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
_markdown.use(dollarmath_plugin, renderer=typeset, allow_labels=False)
for _kind in BOXES:
    _markdown.use(container_plugin, _kind, render=_container)


def filled(html: str, numbers: Mapping[str, str]) -> str:
    """What `Prose` has rendered, with its live numbers in their places."""
    return BLANK.sub(lambda blank: blank[1] + escape(numbers.get(blank[2], "…")), str(html))


def _spelled(maths: ElementTree.Element) -> str:
    parts = [_spelled(child) for child in maths]
    if sign := {"msup": "^", "mfrac": "/"}.get(maths.tag):
        return sign.join(part if part.isalnum() else f"({part})" for part in parts)
    if maths.tag == "msqrt":
        return f"√({''.join(parts)})"
    return f" {maths.text} " if maths.text in ("=", "<", ">") else (maths.text or "") + "".join(parts)


class Prose:
    """Renders with one lesson's facts."""

    def __init__(self, facts: Mapping[str, str]) -> None:
        self._facts = facts

    def block(self, text: str) -> Markup:
        return self._finish(_markdown.render(text))

    def line(self, text: str) -> Markup:
        return self._finish(_markdown.renderInline(text))

    def plain(self, text: str) -> str:
        return NUMBER.sub(lambda match: self._facts[match[1]], text)

    def unformatted(self, text: str, numbers: Mapping[str, str]) -> str:
        r"""For a place that takes no HTML, such as a plot's title.

        >>> Prose({}).unformatted(r"{{method}} at $\alpha^2$", {"method": "BP"})
        'BP at α^2'
        """
        html = filled(self.line(text), numbers)
        html = re.sub(r"<math.*?</math>", lambda maths: escape(_spelled(ElementTree.fromstring(maths[0]))), html)
        return Markup(html).striptags()

    def _finish(self, html: str) -> Markup:
        def in_maths(match: re.Match[str]) -> str:
            return self._number("mn", match[1])

        html = re.sub(r"</math></span>([.,:;?)]+)", r"</math>\1</span>", html)  # No line starts with a comma.
        html = re.sub(rf"<mn>{NUMBER.pattern}</mn>", in_maths, html)
        html = NUMBER.sub(lambda match: self._number("span", match[1]), html)
        html = MATHS_OR_CODE.sub(r'\g<0> translate="no"', html)
        return Markup(LIVE_LINK.sub(r'href="\1" data-query="\2"', html))

    def _number(self, tag: str, name: str) -> str:
        if name in self._facts:
            return f'<{tag} translate="no">{escape(true_minus(self._facts[name]))}</{tag}>'
        return f'<{tag} translate="no" data-number="{name}">…</{tag}>'
