"""A lecture hall on loopback. The students are a second process on the same cores, speaking the real protocol."""

import asyncio
import json
import random
import re
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient

from tests.benchmarks.bokeh_client import BokehClient
from tests.benchmarks.timing import report
from tests.support import servers
from tests.support.students import Student

# The slider that each lesson's students move, and its range.
SLIDERS = {
    "prior": ("J", 0.2, 0.7),
    "llr": ("T", 0, 12),
    "cleaning": ("snr_db", -5, 10),
    "critical": ("J", 0.3, 0.6),
    "estimation": ("snr_db", -5, 10),
    "calibration": ("J", 0.2, 0.42),
    "channel": ("snr_db", 0, 10),
    "free-energy": ("snr_db", -5, 8),
}
RATE_SLIDER = ("alpha", 0.2, 0.8)
SECONDS, INTERVAL = 30, 5


def conventional():
    port = servers.free_port()
    script = Path(__file__).with_name("conventional_page.py")
    origin = f"127.0.0.1:{port}"
    command = [
        servers.BIN / "panel",
        "serve",
        script,
        "--address",
        "127.0.0.1",
        "--port",
        port,
        "--allow-websocket-origin",
        origin,
    ]
    return servers.Server(command, f"http://{origin}/", probe="conventional_page")


class ConventionalStudent(BokehClient):
    frames = 0

    async def open(self, url):
        page = await AsyncHTTPClient().fetch(f"{url}conventional_page", request_timeout=120)
        token = re.search(r'"token":"([^"]+)"', page.body.decode())[1]
        await self.connect(f"{url}conventional_page/ws", token, url.rstrip("/"))
        self.slider = re.search(r'"name": "Slider", "id": "([^"]+)"', json.dumps(self.document))[1]
        self.listener = asyncio.create_task(self._count_frames())

    def slide(self, value):
        change = {"kind": "ModelChanged", "model": {"id": self.slider}, "new": value}
        self.write("PATCH-DOC", {"events": [change | {"attr": "value"}, change | {"attr": "value_throttled"}]})

    async def _count_frames(self):
        with suppress(ConnectionError):
            while True:
                _, content, _ = await self.read()
                self.frames += any(event["kind"] == "ColumnDataChanged" for event in content.get("events", []))


def cpu_seconds(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def megabytes(server):
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def any_value(slider):
    """Never the same twice, so that the server's cache of results cannot help."""
    key, low, high = slider
    return {key: round(random.uniform(low, high), 6)}


async def open_all(url, lessons):
    students = [Student(url, lesson) for lesson in lessons]
    for start in range(0, len(students), 20):
        await asyncio.gather(*(student.open() for student in students[start : start + 20]))
    return students


async def lecture_hall(server):
    before = megabytes(server)
    lessons = [list(SLIDERS)[index % len(SLIDERS)] for index in range(195)] + ["information-rate"] * 5
    students = await open_all(server.url, lessons)
    waits = []

    async def study(student):
        await asyncio.sleep(random.uniform(0, INTERVAL))
        for _ in range(SECONDS // INTERVAL):
            waits.append(await student.set(**any_value(SLIDERS.get(student.lesson, RATE_SLIDER))))
            await asyncio.sleep(INTERVAL - waits[-1])

    rounds_before = sum(student.batches for student in students[-5:])
    outcomes = await asyncio.gather(*map(study, students), return_exceptions=True)
    failed = sum(bool(outcome or student.problems) for outcome, student in zip(outcomes, students, strict=True))
    median, most, worst = 1000 * np.percentile(waits, [50, 95, 100])
    measured = f"95 % within {most:.0f} ms (median {median:.0f}, worst {worst:.0f}); {failed} failed"
    report("200 students, a slider every 5 s", measured, "250 ms; none fails", most <= 250 and not failed)
    rounds = sum(student.batches for student in students[-5:]) - rounds_before
    report("meanwhile, messages to each of the 5 on information rates", f"{rounds / 5 / SECONDS:.1f} a second")
    each = (megabytes(server) - before) / len(students)
    report("memory per open session", f"{each:.2f} MB", "10 MB", each <= 10)
    for student in students:
        student.close()


async def stampede(server):
    async def arrive(student):
        await asyncio.sleep(random.random())
        client = AsyncHTTPClient()
        page = (await client.fetch(f"{server.url}prior?seed=7")).body.decode()
        wanted = {*re.findall(r'(?:src|href)="((?:assets|plots)/[^"]+)"', page)}
        await asyncio.gather(
            *(
                client.fetch(server.url + path, decompress_response=False, headers={"Accept-Encoding": "gzip"})
                for path in wanted
            )
        )
        await student.open()

    students = [Student(server.url, "prior") for _ in range(60)]
    start = time.perf_counter()
    await asyncio.gather(*map(arrive, students))
    seconds = time.perf_counter() - start
    report(
        "60 students open one link in a second, with empty caches",
        f"all have frames after {seconds:.1f} s",
        "10 s",
        seconds <= 10,
    )
    for student in students:
        student.close()


async def turnover(server):
    sizes = []
    for _ in range(6):
        for _ in range(10):
            for student in await open_all(
                server.url, [*SLIDERS, *SLIDERS, "prior", "prior", "llr", "information-rate"]
            ):
                student.close()
        await asyncio.sleep(2)
        sizes.append(megabytes(server))
    growth = sizes[-1] - sizes[0]
    report(
        "memory over 1,000 sessions opened and closed",
        f"{sizes[0]:.0f} MB, then {sizes[-1]:.0f} MB",
        "flat (under 2 %)",
        growth < 0.02 * sizes[0],
    )


async def against_conventional(ours, theirs):
    start = time.perf_counter()
    crowd = [ConventionalStudent() for _ in range(30)]
    await asyncio.gather(*(student.open(theirs.url) for student in crowd))
    their_opening, start = time.perf_counter() - start, time.perf_counter()
    students = await open_all(ours.url, ["prior"] * 30)
    report("30 students open a page", f"{time.perf_counter() - start:.2f} s; conventional {their_opening:.1f} s")

    crowd[0].slide(0.3)  # Compiles its kernel.
    await asyncio.sleep(6)
    cpu, crowd[0].frames = cpu_seconds(theirs), 0
    for student in crowd:
        student.slide(0.5)
    await asyncio.sleep(8)
    frames = sum(student.frames for student in crowd)
    their_cost = (cpu_seconds(theirs) - cpu) / frames
    theirs.stop()

    cpu, start, moves = cpu_seconds(ours), time.perf_counter(), 10
    for _ in range(moves):
        await asyncio.gather(*(student.set(**any_value(SLIDERS["prior"])) for student in students))
        await asyncio.gather(*(student.finish() for student in students))
    seconds, our_cost = (time.perf_counter() - start) / moves, (cpu_seconds(ours) - cpu) / (moves * 30 * 81)
    report(
        "30 students move a slider at once",
        f"all 81 frames in {seconds:.2f} s; conventional {frames / 30 / 8:.1f} frames a second",
    )
    measured = f"{1000 * our_cost:.3f} ms; conventional {1000 * their_cost:.1f} ms; 1/{their_cost / our_cost:.0f}"
    report("server CPU per frame", measured, "1/50", their_cost >= 50 * our_cost)
    for student in students:
        student.close()


def main():
    random.seed(1)
    AsyncHTTPClient.configure(None, max_clients=360)
    with servers.tutor() as ours:
        for trial in (stampede, lecture_hall, turnover):
            asyncio.run(trial(ours))
        with conventional() as theirs:
            asyncio.run(against_conventional(ours, theirs))
        assert "Traceback" not in ours.output(), ours.output()


if __name__ == "__main__":
    main()
