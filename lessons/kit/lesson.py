"""What a lesson is made of.

Every function of a lesson names the settings that it needs as its arguments. It therefore cannot read
any other, and runs again only when one of those changes.
"""

import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import param

from lessons.kit.charts import Chart, Layer
from lessons.kit.controls import Coded, Upload
from lessons.kit.notes import Notes
from lessons.kit.pictures import Picture
from lessons.kit.updates import Steps

Result = TypeVar("Result")
Stream = Callable[..., Steps]
Figure = Picture | Chart

PLACED = re.compile(r"^::: +(demo|question) +([\w-]+) *\n(.*?)^::: *$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Demo:
    """Controls and figures, placed in the text by `::: demo NAME`."""

    stage: Sequence[Figure]  # Beside the controls, and on a phone kept in view above them.
    charts: Sequence[Chart] = ()
    controls: Sequence[str] = ()  # The main demo gets all that no other demo names.
    player: bool = False
    progress: bool = False
    beside: Mapping[str, Figure] = field(default_factory=dict)  # A small figure next to the control with this key.

    @property
    def figures(self) -> list[Figure]:
        return [*self.stage, *self.charts, *self.beside.values()]


@dataclass(frozen=True, eq=False)
class Lesson:
    module: str  # The lesson's `__file__`; `text.md` and `notes.toml` lie beside it.
    settings: type[param.Parameterized]
    demos: Mapping[str, Demo]
    streams: Sequence[Stream]  # Quick: they follow the finger.
    code: Callable[..., str] = lambda: ""  # Python that reproduces the demo's state.
    studies: Sequence[Stream] = ()  # Slow: they wait until the finger rests, and give way to everything else.
    facts: Callable[[], Mapping[str, str]] = dict  # The {{numbers}} that no control changes.
    unused: Callable[..., Collection[str]] = lambda: ()  # Controls with no effect in this state.
    files: Mapping[str, Callable[..., bytes]] = field(default_factory=dict)  # Downloads, by file name.
    derived: Sequence[Callable[..., Any]] = ()  # Each adds a setting, under its own name, made from the params.
    reported: Sequence[str] = ()  # Live numbers that go into the picture and the CSV, beside the settings.
    warm_with: Sequence[Mapping[str, Any]] = ()  # Settings that reach kernels which no default or menu does.
    # A course fills these in as it loads the lesson, so two courses can word one lesson differently.
    text: str = field(default="", repr=False)
    notes: Notes = field(default=Notes("", ""), repr=False)

    @property
    def folder(self) -> Path:
        return Path(self.module).parent

    @cached_property
    def slug(self) -> str:
        return slug_of(self.folder.name)

    @cached_property
    def blocks(self) -> list[tuple[str, str, str]]:
        """The text as (kind, name, Markdown), where the kind is text, demo or question."""
        first, *rest = PLACED.split(self.text)
        blocks = [("text", "", first)]
        for kind, name, inside, after in zip(*[iter(rest)] * 4, strict=True):
            blocks += [(kind, name, inside), ("text", "", after)]
        return [block for block in blocks if block[0] != "text" or block[2].strip()]

    @cached_property
    def parameters(self) -> dict[str, param.Parameter]:
        return {key: parameter for key, parameter in self.settings.param.objects().items() if key != "name"}

    @cached_property
    def linkable(self) -> dict[str, param.Parameter]:
        """The settings that a link can hold."""
        return {key: parameter for key, parameter in self.parameters.items() if not isinstance(parameter, Upload)}

    @property
    def defaults(self) -> dict[str, Any]:
        return {key: parameter.default for key, parameter in self.linkable.items()}

    @property
    def samples(self) -> list[Mapping[str, Any]]:
        """Values that reach all of the lesson's code: the defaults, each other choice of a menu, and `warm_with`."""
        menus = {key: each for key, each in self.parameters.items() if isinstance(each, param.Selector)}
        choices = [{key: choice} for key, menu in menus.items() for choice in menu.objects if choice != menu.default]
        return [{}, *choices, *self.warm_with]

    def stand_ins(self, state: Mapping[str, Any]) -> dict[str, str]:
        """What some controls show while their settings are empty."""
        coded = {key: each for key, each in self.parameters.items() if isinstance(each, Coded)}
        return {key: call(each.stand_in, state) for key, each in coded.items() if each.stand_in}

    def secrets(self, hidden: Collection[str]) -> list[str]:
        """The hidden settings that a chart would give away. Listings and downloads withhold them too."""
        return [key for key in hidden if any(key in layer.reveals for layer in self.layers)]

    def controls_of(self, demo: str) -> Sequence[str]:
        placed = {key for each in self.demos.values() for key in each.controls}
        return self.demos[demo].controls if demo != "main" else [key for key in self.parameters if key not in placed]

    def state(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """All that the lesson's functions can ask for: these values, the other defaults, and what is derived."""
        state = {key: values.get(key, parameter.default) for key, parameter in self.parameters.items()}
        return state | {function.__name__: call(function, state) for function in self.derived}

    @cached_property
    def figures(self) -> list[Figure]:
        return [figure for demo in self.demos.values() for figure in demo.figures]

    def figure(self, name: str) -> Figure:
        if found := next((figure for figure in self.figures if figure.name == name), None):
            return found
        names = ", ".join(figure.name for figure in self.figures)
        raise ValueError(f"The lesson {self.slug} has no figure {name!r}. Its figures are {names}.")

    @property
    def layers(self) -> list[Layer]:
        return [layer for figure in self.figures if isinstance(figure, Chart) for layer in figure.layers]


def slug_of(name: str) -> str:
    """A folder's name as it stands in an address."""
    return name.lower().replace("_", "-")


@cache
def needs(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def call(function: Callable[..., Result], values: Mapping[str, Any]) -> Result:
    return function(**{key: values[key] for key in needs(function)})
