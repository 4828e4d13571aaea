"""Panel views, on a server and in Chromium."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

from tests.support import servers


def in_a_loop(scenario):
    """Runs in a thread, because Playwright may own this one's event loop."""

    def test():
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, asyncio.wait_for(scenario(), 120)).result()

    return test


async def settled(view):
    while view.busy:
        await asyncio.sleep(0.01)
    return view


def panel_serve(script, *flags, cwd=servers.ROOT, **environment):
    port = servers.free_port()
    command = [servers.BIN / "panel", "serve", script, "--address", "127.0.0.1", "--port", port, "--liveness", *flags]
    command += ["--allow-websocket-origin", f"127.0.0.1:{port}"]
    return servers.Server(command, f"http://127.0.0.1:{port}/", "liveness", cwd=cwd, env=os.environ | environment)


def canvas(page, index):
    return page.locator(".bk-Figure").nth(index).locator("canvas").first


def pixels(page, index):
    return canvas(page, index).evaluate("(canvas) => canvas.toDataURL()")


def wait_until(page, condition, seconds=60):
    for _ in range(10 * seconds):
        if condition():
            return
        page.wait_for_timeout(100)
    raise AssertionError("It never happened.")


def slide(page, label, share, index=0):
    """Click a slider's track, at this share of its length."""
    slider = page.locator(".bk-Slider").filter(has_text=label).nth(index).locator(".noUi-base")
    slider.click(position={"x": share * slider.bounding_box()["width"], "y": 3})
