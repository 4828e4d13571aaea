"""Course sites and networks as they are in the field."""

from tests.support.cables import Cable
from tests.support.hosts import frame

# Like H5P's resizer, this greets no frame of ours, and answers a hello.
LATE_RESIZER = """() => addEventListener("message", ({ data, source }) => {
  if (data.action === "hello") source.postMessage({ context: "h5p", action: "hello" }, "*");
  if (data.action === "resize") document.querySelector("iframe").height = data.scrollHeight;
})"""


def test_a_resizer_that_loads_late_still_gets_the_height(server, course_page):
    page = course_page(frame(server.url + "llr?embed=1"))
    body = page.frame_locator("iframe").locator("body[data-streaming=false]")
    body.wait_for()
    page.wait_for_timeout(1000)
    page.evaluate(LATE_RESIZER)
    page.wait_for_function(f"document.querySelector('iframe').height >= {body.evaluate('(body) => body.offsetHeight')}")


def test_a_step_asks_the_host_to_scroll(server, course_page):
    page = course_page(frame(server.url + "llr?embed=1&parts=demo,text"), host="canvas")
    page.frame_locator("iframe").locator("body[data-busy=false]").wait_for()
    page.frame_locator("iframe").get_by_role("button", name="Lower the SNR").click()
    page.wait_for_function("messages.some((each) => each.subject === 'lti.scrollToTop') && scrollY < 200")


def test_in_a_fitted_frame_messages_stay_on_the_screen(server, course_page):
    cable = Cable(server.url)
    page = course_page(frame(cable.url + "llr?embed=1&parts=demo,text"), host="canvas", url=cable.url)
    lesson = page.frame_locator("iframe")
    lesson.locator("body[data-busy=false]").wait_for()
    lesson.locator("#demo-neighbours").scroll_into_view_if_needed()
    cable.hang_up(stay_down=True)
    banner = lesson.get_by_text("Reconnecting")
    banner.wait_for()
    page.wait_for_timeout(800)
    assert page.evaluate("scrollY") > 700 and 0 <= banner.bounding_box()["y"] < 200


def test_a_sandboxed_frame_says_what_it_must_allow_and_its_questions_work(server, course_page):
    page = course_page(frame(server.url + "llr?embed=1&parts=demo,questions", 2500, 'sandbox="allow-scripts"'))
    lesson = page.frame_locator("iframe")
    lesson.get_by_text("must include allow-same-origin").wait_for()
    lesson.get_by_label("Your answer").fill("1.31")
    lesson.get_by_role("button", name="Check").first.click()
    lesson.locator(".feedback.right:visible").wait_for()


def test_a_blocked_socket_is_not_called_a_lost_connection(server, visit):
    cable = Cable(server.url)
    cable.blocks_sockets = True
    page = visit("llr", url=cable.url, wait=False)
    page.wait_for_selector("#connection")
    assert "blocks its WebSocket" in page.inner_text("#connection")
    cable.blocks_sockets = False
    page.wait_for_selector("#connection", state="hidden")


def test_a_long_drag_stays_within_safaris_limit_on_addresses(visit):
    count = "writes = []; history.replaceState = () => writes.push(performance.now())"
    page = visit("prior", script=count)
    for step in range(40):
        page.locator("input[name=J]").fill(f"{step / 50:g}")
        page.locator("input[name=frame]").fill(str(step))
    writes = page.evaluate("writes")
    assert len(writes) > 2 and (writes[-1] - writes[0]) / (len(writes) - 1) > 30_000 / 100
