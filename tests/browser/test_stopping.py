"""Stop, Resume and reconnection keep what has been computed."""

import psutil

from tests.support.cables import Cable

DONE = "document.querySelector('progress').value"


def shown(page):
    return page.evaluate(DONE), page.locator(".chart .unseen, [data-number]").all_text_contents()


def stop(page):
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Resume").wait_for()


def wait_until_idle(server, page):
    process = psutil.Process(server.process.pid)
    for _ in range(60):
        before = sum(process.cpu_times()[:2])
        page.wait_for_timeout(1000)
        if sum(process.cpu_times()[:2]) - before < 0.1:
            return
    raise AssertionError("the server is still computing")


def test_stop_ends_all_of_the_pages_work(server, visit):
    page = visit("information-rate?users=2&snr_db=3&size=12&realisations=2000&seed=78")
    page.wait_for_function(f"{DONE} > 0")
    stop(page)
    wait_until_idle(server, page)
    stopped_at = page.evaluate(DONE)
    assert stopped_at < 1 and page.inner_text(".progress span").startswith("Stopped")
    page.get_by_role("button", name="Resume").click()
    page.wait_for_function(f"{DONE} > {stopped_at}")


def test_a_run_stopped_before_its_first_result_can_be_resumed(server, visit):
    page = visit("estimation?n1=100&n2=100&seed=79", url=Cable(server.url, delay=0.15).url, wait=False)
    stop(page)
    assert page.inner_text(".progress span") == "Stopped before any result"
    page.get_by_role("button", name="Resume").click()
    page.wait_for_function(f"{DONE} > 0")


def test_a_stopped_run_survives_a_reconnection_and_ends_on_the_same_numbers(server, visit):
    cable, link = Cable(server.url, delay=0.02), "free-energy?realisations=20&seed=80"
    page = visit(link, url=cable.url)
    page.wait_for_function(f"{DONE} > 0.1")
    stop(page)
    wait_until_idle(server, page)
    stopped = shown(page)
    cable.hang_up()
    page.get_by_text("Reconnecting").wait_for()
    page.wait_for_selector("#connection", state="hidden")
    page.wait_for_timeout(500)
    assert shown(page) == stopped and stopped[0] < 1

    page.evaluate(f"lowest = 1; setInterval(() => (lowest = Math.min(lowest, {DONE})), 5)")
    page.get_by_role("button", name="Resume").click()
    page.settle(studies=True)
    uncut = visit(link)
    uncut.settle(studies=True)
    assert page.evaluate("lowest") == stopped[0] and shown(page) == shown(uncut)
