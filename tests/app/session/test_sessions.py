"""Sessions over the real protocol, on a server in this process so that its memory can be searched."""

import asyncio
import gc
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

import numpy as np
import pytest
from tornado.httpclient import AsyncHTTPClient, HTTPClientError

import engine
import lessons
from app.commands.serve import make_server
from app.server import seats
from app.server.sockets import Socket
from app.session import batches
from app.session.visit import Visit
from lessons.kit import numbers
from lessons.kit.charts import Rule
from tests.support.course import LESSONS
from tests.support.students import Student


@asynccontextmanager
async def serving():
    server = make_server(lessons.course(), port=0, address="127.0.0.1")
    server.start()
    try:
        yield f"http://127.0.0.1:{server.port}/"
    finally:
        server.stop()


def with_server(scenario):
    """Runs in a thread, because Playwright may own this one's event loop."""

    async def run():
        async with serving() as url:
            await asyncio.wait_for(scenario(url), 90)

    def test():
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, run()).result()

    return test


async def opened(url, lesson):
    student = Student(url, lesson)
    await student.open()
    return student


async def upload(student, name, content, number=1):
    send = partial(student.send, kind="upload", key="upload", number=number)
    send(files=[[name, len(content)]])
    while "received" in (answer := await student.inbox.get()):
        send(offset=answer["received"], payload=content[answer["received"] :][:50_000])
    return answer


@with_server
async def test_values_are_checked_on_the_socket_too(url):
    student = await opened(url, "prior")
    await student.set(n1=100_000, J="0,3", h=[1], method=None, upload="x")
    assert student.state["values"] == {"J": 0.3} and len(student.problems) == 4
    student.send(kind="set", values="nonsense")
    student.send(kind="more", stream="absent", request=1)
    student.send(kind="resume", values={"J": None}, runs={"sampling": [], "absent": {}})
    for garbage in (b"", b"[1]\n", b"\xff", "text"):
        student.socket.write_message(garbage, binary=isinstance(garbage, bytes))
    await student.set(n1=3)
    assert "(3, 32)" in student.state["code"]


@with_server
async def test_only_the_streams_that_need_a_value_run_again(url):
    student = await opened(url, "information-rate")
    await student.set(snr_db=3)
    assert set(student.state["restarted"]) == {"setting", "one_point"}


@with_server
async def test_a_finished_run_is_not_computed_again(url):
    counts = []
    for _ in range(2):
        student = await opened(url, "free-energy")
        await student.set(realisations=10, seed=4243)
        student.batches = 0
        await student.finish()
        counts.append(student.batches)
    assert counts[0] > 1 >= counts[1]


@with_server
async def test_an_upload_stays_in_its_own_session(url):
    owner, other = await opened(url, "calibration"), await opened(url, "calibration")
    await asyncio.gather(owner.finish(), other.finish())
    before = len(batches._finished)
    await other.set(seed=4242)
    await other.finish()
    cached = len(batches._finished)
    assert cached == before + 2  # The fit and the tracker of a simulation are shared.
    content = engine.write_masks(engine.draw_masks(engine.IsingPrior(0.2, 0), (64, 64), 200, 1), "npz")
    assert await upload(owner, "mine.npz", content) == {"kind": "upload", "number": 1, "done": True, "payload": b""}
    await owner.set()
    await owner.finish()
    assert "J" in owner.state["unused"] and len(batches._finished) == cached
    await other.set()
    assert other.state["unused"] == []

    owner.send(kind="upload", key="upload", number=2, files=[["huge.npy", 10**10]])
    assert "the limit is" in (await owner.inbox.get())["problem"]


@with_server
async def test_a_piece_of_an_abandoned_upload_is_ignored_and_a_garbled_one_is_answered(url):
    student = await opened(url, "calibration")
    send = partial(student.send, kind="upload", key="upload")
    content = engine.write_masks(engine.draw_masks(engine.IsingPrior(0.2, 0), (16, 16), 5, 1), "npz")
    send(number=1, files=[["old.npz", 1000]])
    send(number=2, files=[["new.npz", len(content)]])
    send(number=1, offset=0, payload=bytes(100))
    send(number=2, offset=0, payload=content)
    assert [await student.inbox.get() for _ in range(3)][-1] == {
        "kind": "upload",
        "number": 2,
        "done": True,
        "payload": b"",
    }
    send(number=3, files=[["odd.npy", None]])
    assert (await student.inbox.get())["problem"]


@pytest.mark.parametrize("step", [[Rule("rule", "").at(float("nan"))], [numbers(a="1")], None])
def test_a_lessons_bug_is_logged_and_ends_the_run_with_a_message(step, caplog):
    def stream():
        yield step or [np.ones(3) + np.ones(4)]

    batch = batches.Batches(LESSONS["prior"], stream, {}, None).advance()
    assert batch.done and "could not compute" in batch.problem and "Traceback" in caplog.text


def test_a_full_server_says_that_it_is_busy(monkeypatch):
    async def scenario(url):
        first, _ = await opened(url, "llr"), await opened(url, "llr")
        with pytest.raises(HTTPClientError) as refusal:
            await opened(url, "llr")
        reason = await AsyncHTTPClient().fetch(f"{url}socket/llr", raise_error=False)
        assert refusal.value.code == reason.code == 503 and b"busy" in reason.body
        first.close()
        await asyncio.sleep(0.2)
        await opened(url, "llr")

    monkeypatch.setattr(seats, "MOST", 2)
    with_server(scenario)()


@with_server
async def test_sessions_closed_in_mid_run_are_collected_and_leave_the_cpu_idle(url):
    def alive():
        gc.collect()
        return sum(type(each) in (Visit, Socket, batches.Batches) for each in gc.get_objects())

    before = alive()
    for group in range(10):
        students = await asyncio.gather(*(opened(url, lesson) for lesson in ["estimation", "information-rate"] * 15))
        await asyncio.gather(*(student.set(seed=100 + group) for student in students))
        assert all(student.running for student in students)
        for student in students:
            student.close()
    for _ in range(30):
        await asyncio.sleep(0.5)
        if alive() <= before:
            break
    assert alive() <= before
    cpu = time.process_time()
    await asyncio.sleep(1)
    assert time.process_time() - cpu < 0.5
