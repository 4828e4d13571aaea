"""What a lesson is made of.

Every function of a lesson names the settings that it needs as its arguments. It therefore cannot read
any other, and runs again only when one of those changes.
"""

import inspect
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import param

from lessons.kit.charts import Chart
from lessons.kit.notes import Notes
from lessons.kit.pictures import Picture
from lessons.kit.updates import Steps

Result = TypeVar("Result")
Stream = Callable[..., Steps]
Figure = Picture | Chart


@dataclass(frozen=True)
class Demo:
    """Controls and figures, placed in the text by `::: demo NAME`."""

    controls: Sequence[str]
    stage: Sequence[Figure]  # Beside the controls, and on a phone kept in view above them.
    charts: Sequence[Chart] = ()
    player: bool = False
    progress: bool = False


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
    derived: Sequence[Callable[..., Any]] = ()  # Each adds a setting, under its own name, made from the others.

    @property
    def folder(self) -> Path:
        return Path(self.module).parent

    @cached_property
    def slug(self) -> str:
        return self.folder.name.replace("_", "-")

    @cached_property
    def text(self) -> str:
        return (self.folder / "text.md").read_text(encoding="utf-8")

    @cached_property
    def notes(self) -> Notes:
        return Notes.from_table(tomllib.loads((self.folder / "notes.toml").read_text(encoding="utf-8")))

    @cached_property
    def parameters(self) -> dict[str, param.Parameter]:
        return {key: parameter for key, parameter in self.settings.param.objects().items() if key != "name"}

    def state(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """All that the lesson's functions can ask for: these values, the other defaults, and what is derived."""
        state = {key: values.get(key, parameter.default) for key, parameter in self.parameters.items()}
        return state | {function.__name__: call(function, state) for function in self.derived}

    @property
    def figures(self) -> list[Figure]:
        return [figure for demo in self.demos.values() for figure in (*demo.stage, *demo.charts)]


@cache
def needs(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def call(function: Callable[..., Result], values: Mapping[str, Any]) -> Result:
    return function(**{key: values[key] for key in needs(function)})
