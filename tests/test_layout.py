"""Imports go app → lessons → engine, and the light parts stay light."""

import ast
import subprocess
import sys

import pytest

from tests.support.servers import ROOT

WEB = {"panel", "tornado", "jinja2"}
PLOTTING = {"bokeh", "holoviews", "matplotlib", "param", "pandas"}


def imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield node.module.split(".")[0]


def loaded_by(statement):
    script = f"{statement}; import sys; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    return {name.split(".")[0] for name in modules.split()}


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("engine", {"app", "lessons", "static", "tests"} | WEB | PLOTTING),
        ("lessons", {"app", "static", "tests", "tornado"}),
        ("app", {"tests"}),
    ],
)
def test_imports_go_one_way(folder, forbidden):
    imports = set(imported_by(folder))
    assert "engine" in imports
    assert not imports & forbidden


def test_the_engine_loads_no_web_or_plotting_library():
    assert not loaded_by("import engine") & (WEB | PLOTTING | {"distributed"})


def test_the_command_line_loads_nothing_heavy_before_it_has_a_job():
    assert not loaded_by("import app.cli; app.cli.build_parser()") & (WEB | PLOTTING | {"numpy", "numba"})


def test_the_kit_loads_no_lesson_and_nothing_of_the_server():
    modules = "print(*(name for name in sys.modules if name.split('.')[0] in ('app', 'lessons', 'static')))"
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, lessons.kit; {modules}"], text=True).split()
    assert {name for name in loaded if not name.startswith("lessons.kit")} == {"lessons"}
