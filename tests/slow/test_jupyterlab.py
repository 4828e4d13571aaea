"""`show`, `plot` and `play` in a real JupyterLab, with no network."""

import os
import re
import secrets

import nbformat

from tests.support import servers, views

CELLS = (
    'import lessons\nlessons.show("cleaning")',
    'run = lessons.run("cleaning")\nlessons.play(mine=run.frames("belief").round(1), engine=run.frames("belief"))',
    'run.plot("errors")',
)
RUN_CELL = "jupyterapp.commands.execute('notebook:run-cell-and-select-next').then(() => {})"


def test_a_slider_changes_the_picture(visit, tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "lesson.ipynb")
    port, token = servers.free_port(), secrets.token_hex()
    command = [servers.BIN / "jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    environment = os.environ | folders | {"JUPYTER_TOKEN": token, "IPYTHONDIR": str(tmp_path / "ipython")}
    with servers.Server(command, f"http://127.0.0.1:{port}/", "api", cwd=tmp_path, env=environment) as lab:
        page = visit(f"lab/tree/lesson.ipynb?token={token}", lab.url, False, viewport={"width": 1500, "height": 2600})
        page.get_by_text("| Idle").wait_for(timeout=120_000)
        page.route(lambda url: not url.startswith(lab.url), lambda request: request.abort())
        for _ in CELLS:
            page.evaluate(RUN_CELL)
        page.get_by_text("mine and engine first differ").wait_for(timeout=120_000)
        views.wait_until(page, lambda: page.locator(".bk-Figure").count() == 9)
        page.wait_for_timeout(1000)
        before = views.pixels(page, 2)
        views.slide(page, "SNR (dB)", 0.9)
        views.wait_until(page, lambda: views.pixels(page, 2) != before)
        # In a notebook, Panel names its own host for every widget's styles. Nothing else may be asked for.
        page.faults[:] = [fault for fault in page.faults if not re.search(r"origin: \S+/panel/\S+\.css", fault)]
