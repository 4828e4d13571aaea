"""Charts in the browser: what they quote, what they withhold, and what they say when empty."""

import pytest

from tests.support.results import read_numbers

PLOT = """(name) => Bokeh.index.roots.find((view) => view.el?.closest(`[data-name=${name}]`))"""
X_RANGE = f"(name) => {{ const {{ start, end }} = ({PLOT})(name).model.x_range; return [start, end]; }}"
DRAWN = f"(name) => ({PLOT})(name).model.renderers.filter((each) => each.visible).map((each) => each.name)"
Y_LABELS = f"""(name) => {{
  const axis = ({PLOT})(name).axis_views.find(({{ dimension }}) => dimension === 1);
  return axis.model.formatter.doFormat([0, 0.00002, 0.00004], axis);
}}"""


def chart(page, name):
    figure = page.locator(f"figure[data-name={name}]")
    figure.scroll_into_view_if_needed()
    page.wait_for_selector(f"figure[data-name={name}].drawn")
    page.settle()
    return figure


def test_after_stop_the_sentence_is_the_charts_point(visit):
    page = visit("information-rate?users=2&size=12&realisations=2000")
    page.locator("[data-number=sir]", has_text="±").wait_for()
    page.get_by_role("button", name="Stop").click()
    chart(page, "rates").get_by_text("Table").click()
    page.wait_for_selector("[data-name=rates] table")
    sentence, row = page.evaluate(
        """() => [document.querySelector("[data-number=sir]").textContent,
          [...document.querySelector("[data-name=rates] table").rows].find((row) => row.cells[0].textContent === "0")
            .cells[1].textContent]"""
    )
    assert float(read_numbers(sentence)[0]) == pytest.approx(float(read_numbers(row)[0]), abs=1e-4)


def test_a_rule_beyond_the_points_widens_the_axis_and_ticks_are_plain(visit):
    page = visit("information-rate?snr_db=-18&size=8&realisations=10")
    page.settle(studies=True)
    chart(page, "rates"), chart(page, "close_up")
    start, end = page.evaluate(X_RANGE, "rates")
    assert -20 < start < -18 and 10 < end < 12
    assert "±" in page.number("sir") and page.get_by_text("SIR at your setting", exact=True).is_visible()
    assert page.evaluate(Y_LABELS, "close_up") == ["0", "0.00002", "0.00004"]


def test_a_hidden_setting_is_in_no_chart(visit):
    page = visit("calibration?hide=J&masks=5")
    page.settle(studies=True)
    for name in ("landscape", "tightening_J", "tightening_h", "tracker"):
        figure = chart(page, name)
        figure.get_by_text("Table").click()
        figure.locator("table").first.wait_for()
        assert ("true" in figure.text_content()) == (name in ("tightening_h", "tracker"))
        assert "true J" not in figure.text_content()
        truths = [part for part in page.evaluate(DRAWN, name) if part.startswith(("hidden", "drifting"))]
        assert truths == {"tightening_h": ["hidden_h:xy"], "tracker": ["drifting_h:xy"]}.get(name, [])
    rows = page.download("Download data (CSV)").decode().splitlines()
    assert {row.split(",")[0] for row in rows if ",true value" in row} == {"h as masks are added"}


def test_an_empty_chart_says_why_until_it_has_points(visit):
    page = visit("free-energy?alpha=0&realisations=10")
    note = page.locator("[data-name=accuracy] .chart-note")
    note.get_by_text("GBP is exact here").wait_for()
    page.slide("alpha", 0.5)
    page.wait_for_selector("[data-layer=error_3]:not([hidden])")
    assert note.is_hidden()
