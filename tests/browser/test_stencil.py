"""The stencil that the student edits."""

import engine
from tests.support.pages import CLIPBOARD


def weights(page):
    return [box.input_value() for box in page.locator("[data-key=stencil] input").all()]


def test_the_boxes_follow_alpha_until_the_student_types_or_pastes(visit):
    page = visit("free-energy?realisations=10&topology=isi", **CLIPBOARD)
    page.slide("alpha", 0.25)
    assert weights(page) == ["0", "0.25", "0", "0.25", "1", "0.25", "0", "0.25", "0"]
    box = page.get_by_label("Row 1, column 3")
    box.fill("-0,3")
    assert "stencil=0+0.25+-0.3%3B+0.25+1" in page.clipboard("Copy link") and page.locator("[name=alpha]").is_hidden()

    for pasted, cause in (("[1 1/2; 1/2 1/4]", None), ("1 2 3 4 5", "was not used"), ("1 0.5j", "real weights")):
        page.evaluate("(text) => navigator.clipboard.writeText(text)", pasted)
        box.press("Control+v")
        page.settle()
        assert weights(page) == ["0", "0", "0", "0", "1", "0.5", "0", "0.5", "0.25"]
        assert cause in page.get_by_role("alert").inner_text() if cause else page.get_by_role("alert").is_hidden()
    channel = engine.Channel(stencil=[[1, 0.5], [0.5, 0.25]])
    expected = engine.gbp(channel, channel.transmit((8, 8), 1).received).log_density
    assert page.number("log_density") == f"{expected:.3f}".replace("-", "−") and page.number("peak_gain") == "2.25"

    page.get_by_role("button", name="Back to topology").click()
    page.settle()
    assert weights(page)[:3] == ["0", "0.25", "0"] and "stencil" not in page.query()
