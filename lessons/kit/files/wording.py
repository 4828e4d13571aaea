"""A title or label, which is Markdown with $maths$ and {{numbers}}, as plain text and as matplotlib's."""

import html
import re
from collections.abc import Callable
from functools import lru_cache

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from matplotlib.mathtext import MathTextParser
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lessons.kit.maths import NUMBER

Numbers = Callable[[str], str]  # From a number's name to its text.

_markdown = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable("smartquotes").use(dollarmath_plugin)


def plain(text: str, numbers: Numbers) -> str:
    """
    >>> plain(r"*weight* $\\alpha$, {{method}}", {"method": "BP"}.get)
    'weight α, BP'
    """
    return "".join(_spelt(piece) if is_maths else piece for is_maths, piece in _filled(text, numbers))


def typeset(text: str, numbers: Numbers) -> str:
    return "".join(_mathtext(piece) if is_maths else literal(piece) for is_maths, piece in _filled(text, numbers))


def literal(text: str) -> str:
    """Text in which matplotlib finds no maths."""
    return text.replace("$", r"\$")


def _filled(text: str, numbers: Numbers) -> list[tuple[bool, str]]:
    """The numbers go in after parsing, since they may hold a user's text."""

    def fill(piece: str, form: str) -> str:
        return NUMBER.sub(lambda match: form % numbers(match[1]), piece)

    return [(is_maths, fill(piece, r"\text{%s}" if is_maths else "%s")) for is_maths, piece in _pieces(text)]


@lru_cache(256)
def _pieces(text: str) -> list[tuple[bool, str]]:
    tokens = _markdown.parseInline(text)[0].children or []
    return [(token.type == "math_inline", " " if token.type == "softbreak" else token.content) for token in tokens]


@lru_cache(256)
def _mathtext(latex: str) -> str:
    formula = "$" + re.sub(r"(?<!\\)%", r"\\%", latex) + "$"
    try:
        MathTextParser("path").parse(formula)
    except ValueError:  # matplotlib knows less LaTeX than the page does.
        return literal(_spelt(latex))
    return formula


def _spelt(latex: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", convert(latex)))
