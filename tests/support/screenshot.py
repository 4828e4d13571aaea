"""`python -m tests.support.screenshot` makes the README's picture."""

from tests.support import servers
from tests.support.pages import LessonPage

if __name__ == "__main__":
    with servers.tutor() as server, servers.chromium() as browser:
        page = LessonPage(browser, server.url, viewport={"width": 1200, "height": 508}).open(
            "cleaning?n1=48&n2=48&region=clusters&snr_db=2"
        )
        page.screenshot(path=servers.ROOT / "docs" / "cleaning.png")
