"""A lesson in JupyterLab, in Chromium."""

import json
import os

import lessons
from tests.support.servers import BIN, Server, free_port
from tests.support.views import pixels, slide, wait_until

CELL = {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "execution_count": None}
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}


def test_a_slider_changes_the_picture(browser, tmp_path):
    cells = [CELL | {"source": "import lessons\nlessons.show('prior')"}]
    notebook = {"cells": cells, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5}
    (tmp_path / "lesson.ipynb").write_text(json.dumps(notebook))
    port = free_port()
    command = [BIN / "jupyter-lab", "--ip", "127.0.0.1", "--port", port, "--no-browser", "--allow-root"]
    command += ["--IdentityProvider.token=test", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    with Server(command, f"http://127.0.0.1:{port}/", "api", cwd=tmp_path, env=os.environ | folders) as server:
        page = browser.new_page(viewport={"width": 1400, "height": 1100})
        page.set_default_timeout(120_000)
        page.goto(f"{server.url}lab/tree/lesson.ipynb?token=test")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").first.press("Control+Enter")
        page.get_by_text("Sweep 80 of 80").wait_for()
        page.wait_for_timeout(1000)
        before = pixels(page, 0)
        slide(page, "Coupling J", 0.05)
        J = float(page.locator(".bk-slider-value").first.inner_text())
        page.locator("[data-number=clusters]", has_text=lessons.run("prior", J=J).numbers["clusters"]).first.wait_for()
        wait_until(page, lambda: pixels(page, 0) != before)
        assert J < 0.2
        page.close()
