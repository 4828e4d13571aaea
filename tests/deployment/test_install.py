"""The built wheel, away from the checkout, read-only, and with no home folder."""

import asyncio
import os
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.course import LESSONS
from tests.support.servers import ROOT, Server, fetch, free_port
from tests.support.students import Student

# Root can write anywhere, so the server becomes "nobody", keeping only the right to read this interpreter.
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
MAY_READ = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]


async def open_every_lesson(url):
    students = [Student(url, slug) for slug in LESSONS]
    await asyncio.gather(*(student.open() for student in students))
    return [problem for student in students for problem in student.problems]


def test_the_wheel_serves_every_lesson_from_a_read_only_install():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
        [wheel] = Path(folder).glob("*.whl")
        zipfile.ZipFile(wheel).extractall(folder)
        subprocess.run(["chmod", "-R", "a=rX", folder], check=True)

        port = free_port()
        script = f"import app.cli; assert app.cli.__file__.startswith({folder!r}); app.cli.main(['--port', '{port}'])"
        command = [*(AS_NOBODY + MAY_READ) * (os.geteuid() == 0), sys.executable, "-c", script]
        environment = {"PATH": os.environ["PATH"], "PYTHONPATH": folder, "XDG_CACHE_HOME": folder}
        with (
            Server(command, f"http://127.0.0.1:{port}/", cwd="/", env=environment) as server,
            ThreadPoolExecutor(1) as thread,
        ):
            assert thread.submit(asyncio.run, open_every_lesson(server.url)).result() == []
            assert fetch(server.url + "assets/0123456789ab/fonts/maths.woff2").status == 200
        assert "Traceback" not in server.output() and not list(Path(folder).rglob("*.nbi"))
