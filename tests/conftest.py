import pytest

from tests.support import servers


@pytest.fixture(scope="session")
def server():
    with servers.tutor() as running:
        yield running
    assert "Traceback" not in running.output(), running.output()


@pytest.fixture(scope="session")
def browser():
    with servers.chromium() as running:
        yield running


@pytest.fixture
def visit(browser, request):
    """Opens pages. A script error or a request to another origin fails the test."""
    from tests.support.pages import LessonPage

    pages = []

    def open_page(path, url=None, wait=True, **options):
        pages.append(LessonPage(browser, url or request.getfixturevalue("server").url, **options))
        return pages[-1].open(path, wait)

    yield open_page
    for page in pages:
        page.context.close()
    assert [fault for page in pages for fault in page.faults] == []
