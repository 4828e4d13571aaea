"""Runs a lesson with no server, and keeps what a page would show at the end."""

import re
from decimal import MAX_PREC, Decimal, localcontext

import numpy as np

from lessons.kit.results import Run
from tests.support.course import LESSONS

NUMBER = re.compile(r"(1 - )?(-?\d+\.?\d*)(?: × 10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?")
EXPONENT = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def read_numbers(text):
    """Each number in a text as a Decimal, which keeps the place of its last digit. "1 − 2.0 × 10⁻⁵" is one number."""
    plain = text.replace("−", "-").replace(",", "").replace("\N{NO-BREAK SPACE}", " ")
    found = [
        (rest, Decimal(f"{digits}e{power.translate(EXPONENT) or 0}")) for rest, digits, power in NUMBER.findall(plain)
    ]
    with localcontext(prec=MAX_PREC):
        return [1 - value if rest else value for rest, value in found]


def last_place(number):
    return Decimal(1).scaleb(number.as_tuple().exponent)


class Shown:
    """A `Run`, with its texts read back as numbers."""

    def __init__(self, slug, studies=(), **values):
        """`studies` names the slow streams to run as well."""
        self.lesson = LESSONS[slug]
        self.state = self.lesson.state(values)
        self.run = Run(self.lesson, self.state)
        self.texts, self.note = self.run.texts, self.run.note
        chosen = [study for study in self.lesson.studies if study.__name__ in studies]
        list(self.run.follow([*self.lesson.streams, *chosen]))

    def text(self, name):
        return self.texts(name)[-1]

    def numbers(self, name):
        return [float(each) for each in read_numbers(self.text(name))]

    def number(self, name):
        return self.numbers(name)[0]

    def column(self, layer, name="y"):
        return getattr(self.run.layer(layer), name)

    def at(self, layer, x, name="y"):
        return self.column(layer, name)[np.isclose(self.column(layer, "x"), x)].item()
