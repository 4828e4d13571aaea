"""A question, with each option's own feedback."""

import math
import re
from functools import partial
from html import escape
from string import ascii_uppercase
from unicodedata import normalize

import panel as pn

from lessons.kit.notes import Option, Question
from lessons.kit.view.layout import button, column, problems, row
from lessons.kit.view.wording import Wording
from lessons.typed_numbers import parse_number


def question_view(question: Question, words: Wording) -> pn.Column:
    feedback = words.pane()

    def respond(option: Option) -> None:
        kind, verdict = ("right", "✓ Right.") if option.correct else ("wrong", "✗ Not quite.")
        text = f"<strong>{verdict}</strong> {words.line(option.feedback)}"
        words.write(feedback, f'<p class="message {kind}" role="status">{text}</p>')

    def check() -> None:
        try:
            respond(_nearest(question, _read(box.value_input or box.value or "", question.unit), words))
        except (ValueError, ZeroDivisionError):
            unit = f", in {question.unit}" if question.unit else ""
            words.write(feedback, problems([f"Please type one number{unit}, such as 0.25, 1/4 or −3."]))

    if question.tolerance is None:
        answers = [
            row(
                button(letter, partial(respond, option), width=36),
                words.pane(words.line(option.text), styles={"flex": "1 1 0"}),
                margin=(3, 0),
            )
            for letter, option in zip(ascii_uppercase, question.options, strict=False)
        ]
    else:
        label = f"Your answer ({question.unit})" if question.unit else "Your answer"
        box = pn.widgets.TextInput(label=escape(label), width=200, margin=0)
        box.param.watch(lambda _: check(), "enter_pressed")
        answers = [row(box, button("Check", check, align="end"))]
    frame = {"border": "1px solid #8884", "border-radius": "8px", "padding": "6px 14px 10px"}
    ask = words.pane(f"<p><strong>{words.line(question.ask)}</strong></p>")
    return column(ask, *answers, feedback, styles=frame, margin=(8, 0), name=question.id)


def _read(text: str, unit: str) -> float:
    """A decimal, a fraction or a percentage, with or without the question's unit."""
    text = normalize("NFKC", re.sub("[⁰¹²³⁴-⁹¼-¾]", "?", text))  # Else 10² would become 102.
    text = re.sub(rf"(?i)^[≈~=]|{re.escape(unit)}$| (?=e)", "", text.strip())
    if unit and text.endswith("%"):
        raise ValueError(text)
    top, is_fraction, bottom = text.removesuffix("%").partition("/")
    value = parse_number(top) / (parse_number(bottom) if is_fraction else 1) / (100 if text.endswith("%") else 1)
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def _nearest(question: Question, value: float, words: Wording) -> Option:
    """The edge of the tolerance counts on both sides, although binary fractions put one of the two just outside."""
    reach = (question.tolerance or 0) * (1 + 1e-9) + 1e-12 * abs(value)
    near = (each for each in question.options if abs(_read(words.plain(each.text), question.unit) - value) <= reach)
    return next(near, Option("", question.hint))
