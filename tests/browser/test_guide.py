"""The example in the guide to writing a lesson works as printed."""

import re
import sys

from tests.support.servers import ROOT, Server, free_port

# Serves a course of one lesson, found in the given folder.
SERVE = """
import sys, lessons, app.cli
lessons.__path__.append(sys.argv[1])
from lessons.agreement.lesson import LESSON
lessons.COURSE[:] = [LESSON]
lessons.LESSONS.clear()
lessons.LESSONS.update(home=lessons.HOME, agreement=LESSON)
lessons.PARTS_OF_COURSE.clear()
app.cli.main(["--port", sys.argv[2]])
"""


def test_the_guides_lesson_runs(visit, tmp_path):
    guide = (ROOT / "docs/writing-a-lesson.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"## `lessons/agreement/([\w.]+)`\n\n```\w+\n(.*?)```", guide, re.DOTALL))
    assert len(files["lesson.py"].splitlines()) < 60
    (tmp_path / "agreement").mkdir()
    for name, content in files.items():
        (tmp_path / "agreement" / name).write_text(content, encoding="utf-8")

    port = free_port()
    with Server([sys.executable, "-c", SERVE, tmp_path, port], f"http://127.0.0.1:{port}/") as server:
        page = visit("agreement", url=server.url)
        assert float(page.number("agree")[:4]) > 62
        page.get_by_role("button", name="Switch the coupling off").click()
        page.settle()
        assert 47 < float(page.number("agree")[:4]) < 53
        page.get_by_label("Your answer").fill("0.73")
        page.get_by_role("button", name="Check").click()
        assert "Right." in page.inner_text(".feedback:visible")
