"""The host names, ports and processors that `serve` is given."""

import os
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from app import cli
from app.server.origins import allows, host_pattern
from tests.support.servers import BIN, ROOT, Server, free_port


@pytest.mark.parametrize(
    ("given", "allowed", "refused"),
    [
        (
            "tutor.test",
            "http://tutor.test:5006 http://tutor.test https://tutor.test",
            "http://tutor.test.other.test null",
        ),
        ("Tutor.TEST:8080", "http://tutor.test:8080", "http://tutor.test:5006 http://tutor.test"),
        ("https://tutor.test:443/", "https://tutor.test", "https://tutor.test:8443"),
        ("https://tutor.test/course/tutor/prior?J=1", "https://tutor.test", "https://a.tutor.test"),
        ("tutor.test:80", "http://tutor.test", "http://tutor.test:8080"),
        ("*.school.test", "https://tutor.school.test:8443", "https://school.test"),
        ("*", "http://any.test:1 http://[::2]", ""),
        ("bücher.test", "http://xn--bcher-kva.test:5006", "http://bucher.test:5006"),
        ("192.0.2.7", "http://192.0.2.7:5006", "http://192.0.2.70:5006"),
        ("2001:DB8:0::1", "http://[2001:db8::1] http://[2001:db8::1]:5006", "http://[2001:db8::2] http://["),
        ("http://[2001:db8::1]:5006/", "http://[2001:db8::1]:5006", "http://[2001:db8::1]"),
        ("tutor.test", "http://[::1]:7000", "http://[::1]:7001 http://localhost:7000"),
    ],
)
def test_a_host_allows_its_own_pages_and_no_others(given, allowed, refused):
    server = SimpleNamespace(settings={"allowed_hosts": [host_pattern(given)]})
    origins = f"{allowed} {refused}".split()
    assert [origin for origin in origins if allows(server, origin, "[::1]:7000")] == allowed.split()


@pytest.mark.parametrize(
    "given", ["", "https://", ":5006", "tutor.test:http", "tutor.test:99999", "[::1", "a b", "a..b"]
)
def test_what_is_no_host_is_refused_by_name(given, capsys):
    assert cli.main(["serve", "--allow-websocket-origin", given]) == 2
    assert f"{given!r} is not a host" in capsys.readouterr().err


def test_the_documented_class_command_admits_the_class_on_the_port_of_the_environment(visit, tmp_path):
    [line] = re.findall(r"^lattice-tutor (serve .*)$", (ROOT / "docs/deployment.md").read_text("utf-8"), re.MULTILINE)
    words = shlex.split(line.replace("0.0.0.0", "127.0.0.1").replace("tutor.example.edu", "tutor.test"))
    port = free_port()
    command = [BIN / "lattice-tutor", *words, "--url-file", tmp_path / "url"]
    with Server(command, f"http://127.0.0.1:{port}/", env=os.environ | {"PORT": str(port)}) as server:
        assert visit("prior", url=f"http://tutor.test:{port}/").mask("ising", (32, 32)).any()
        stranger = visit("prior", url=f"http://other.test:{port}/", wait=False)
        stranger.get_by_text("--allow-websocket-origin other.test").wait_for()
        assert (tmp_path / "url").read_text() == server.url.replace("127.0.0.1", "localhost")


def test_a_bad_port_in_the_environment_is_named(monkeypatch, capsys):
    monkeypatch.setenv("PORT", "web")
    with pytest.raises(SystemExit):
        cli.main([])
    assert re.search("'web' is not a whole number.*PORT", capsys.readouterr().err)


@pytest.mark.parametrize("count", ["0", "2"])
def test_several_processes_are_refused_where_there_is_no_fork(monkeypatch, capsys, count):
    monkeypatch.delattr(os, "fork")
    assert cli.main(["serve", "--num-procs", count]) == 2
    assert "--num-procs must be 1 on Windows" in capsys.readouterr().err


COUNT_THREADS = """
import threading, time
import engine
from lessons.kit import workers

def count_threads(name):
    return sum(thread.name.startswith(name) for thread in threading.enumerate())

for queue in (workers.QUICK, workers.SLOW):
    list(queue.map(time.sleep, [0.05] * 8))
rounds = engine.refine_rates([engine.Channel("hex", 0.5, snr) for snr in range(8)], 10, 1000)
next(rounds)
print(*map(count_threads, ("quick", "slow", "ThreadPoolExecutor")))
"""
ONE_OF_64_CORES = "import os; os.cpu_count = lambda: 64; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process choose its cores")
def test_pools_are_sized_by_the_cores_that_the_process_may_use():
    output = subprocess.check_output([sys.executable, "-c", ONE_OF_64_CORES + COUNT_THREADS], text=True)
    assert output.split() == ["2", "1", "1"]
