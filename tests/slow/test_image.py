"""The Dockerfile, built and run by buildah. BASE_IMAGE may name a stand-in for its base."""

import json
import os
import signal
import subprocess

import psutil
import pytest

import engine
from tests.support.servers import ROOT, Server, fetch, free_port, require


def buildah(*words):
    return subprocess.run([require("buildah"), *words], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class Container:
    """Runs the image's own entry point and health check, as Docker would: both see the same variables and /dev/shm."""

    def __init__(self, name, shared_memory):
        self.config = json.loads(buildah("inspect", name))["Docker"]["config"]
        self.name, self.shared_memory = name, shared_memory

    def command(self, *words, **variables):
        flags = [f"--env={key}={value}" for key, value in variables.items()]
        return ["buildah", "run", f"--volume={self.shared_memory}:/dev/shm", *flags, self.name, "--", *words]

    def serve(self, url, *flags, **variables):
        # buildah shares the host's network, so the test keeps to loopback.
        return Server(self.command(*self.config["Entrypoint"], "--address", "127.0.0.1", *flags, **variables), url)

    def is_healthy(self, **variables):
        form, script = self.config["Healthcheck"]["Test"]
        assert form == "CMD-SHELL"
        return subprocess.run(self.command("sh", "-c", script, **variables), capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def container_name():
    base = ["--pull-never", "--from", os.environ["BASE_IMAGE"]] if "BASE_IMAGE" in os.environ else []
    image = buildah("bud", "--quiet", "--format", "docker", *base, ROOT).splitlines()[-1]
    name = buildah("from", image)
    yield name
    buildah("rm", name)
    buildah("rmi", image)


@pytest.fixture
def container(container_name, tmp_path):
    tmp_path.chmod(0o1777)
    return Container(container_name, tmp_path)


@pytest.mark.parametrize(
    ("flags", "prefix"), [("", ""), ("--port {port} --prefix /course/tutor", "/course/tutor")], ids=["PORT", "flags"]
)
def test_the_image_serves_as_non_root_reports_its_health_and_stops_cleanly(container, visit, flags, prefix):
    port = free_port()
    variables = {"PORT": free_port() if flags else port}  # The flag wins.
    assert not container.is_healthy(**variables)

    with container.serve(f"http://127.0.0.1:{port}{prefix}/", *flags.format(port=port).split(), **variables) as server:
        [tutor] = [each for each in psutil.Process(server.process.pid).children(True) if each.name() == "lattice-tutor"]
        try:
            assert set(tutor.uids()) == set(tutor.gids()) == {10001}
            assert container.is_healthy(**variables, http_proxy=f"http://127.0.0.1:{free_port()}")
            assert b"What you will learn" in fetch(server.url + "channel").read()
            page = visit("prior?seed=9", url=server.url)
            page.slide("J", 0.3)
            expected = engine.sample_prior(engine.IsingPrior(0.3, -0.01), (32, 32), 80, 9)[-1]
            assert (page.mask("ising", (32, 32)) == expected).all()
        finally:
            tutor.send_signal(signal.SIGTERM)
        assert server.process.wait(10) == 0  # Docker waits as long, and then kills.

    assert "Traceback" not in server.output()
    assert not container.is_healthy(**variables)


def test_the_image_starts_without_compiling(container):
    script = "from app.server.warming import warm_up; warm_up()"
    command = container.command("python", "-c", script, NUMBA_DEBUG_CACHE=1)
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "data loaded" in log and "data saved" not in log
