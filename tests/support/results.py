"""Runs a lesson with no server, and keeps what a page would show at the end."""

import re
from collections import defaultdict

import numpy as np

from lessons import LESSONS
from lessons.kit.lesson import call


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

    def text(self, name):
        return self.updates[f"number:{name}"][-1]["texts"][-1]

    def numbers(self, name):
        return [float(each) for each in re.findall(r"-?\d+\.?\d*", self.text(name).replace("−", "-").replace(",", ""))]

    def number(self, name):
        return self.numbers(name)[0]

    def column(self, layer, name="y"):
        return np.concatenate([content[name] for content in self.updates[layer]])

    def at(self, layer, x, name="y"):
        return self.column(layer, name)[np.isclose(self.column(layer, "x"), x)].item()
