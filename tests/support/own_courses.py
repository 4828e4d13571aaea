"""Course folders for tests."""

import re

from app.commands import new
from tests.support.servers import ROOT


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def starter(folder, files=()):
    new.run(folder)
    return write(folder, dict(files))


def plan(*names):
    return {"course.toml": f'title = "Mine"\n[parts]\nAll = {list(names)}\n'}


def listings(page):
    """The files that a page of the docs prints, each under its name."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return dict(re.findall(r"^(?:## )?`([\w/]+\.\w+)`\n\n```\w+\n(.*?)```", text, re.DOTALL | re.MULTILINE))
