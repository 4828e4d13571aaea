"""Runs a lesson with no server, and keeps what a page would show at the end."""

import re
from collections import defaultdict
from decimal import MAX_PREC, Decimal, localcontext

import numpy as np

from lessons import LESSONS
from lessons.kit.lesson import call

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
    def __init__(self, slug, studies=(), **values):
        """`studies` names the slow streams to run as well."""
        self.lesson = LESSONS[slug]
        self.state = self.lesson.state(values)
        self.updates = defaultdict(list)
        for stream in (*self.lesson.streams, *(each for each in self.lesson.studies if each.__name__ in studies)):
            for step in call(stream, self.state):
                for update in step:
                    kept = self.updates[update.target] if update.appends else []
                    self.updates[update.target] = [*kept, update.content]

    def texts(self, name):
        """One for each frame, or the one that is quoted from a chart."""
        contents = self.updates[f"number:{name}"]
        if layer := contents[-1].get("layer"):
            return [self.updates[layer][-1]["quotes"][contents[-1]["index"]]]
        return [text for content in contents for text in content["texts"]]

    def text(self, name):
        return self.texts(name)[-1]

    def numbers(self, name):
        return [float(each) for each in read_numbers(self.text(name))]

    def note(self, chart):
        return "".join(content["text"] for content in self.updates[f"{chart}.note"])

    def number(self, name):
        return self.numbers(name)[0]

    def column(self, layer, name="y"):
        return np.concatenate([content[name] for content in self.updates[layer]])

    def at(self, layer, x, name="y"):
        return self.column(layer, name)[np.isclose(self.column(layer, "x"), x)].item()
