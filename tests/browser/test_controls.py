import numpy as np
import param
import pytest

import engine
from lessons.kit import controls
from lessons.kit.stencils import Weights
from tests.support.course import LESSONS
from tests.support.pages import PHONE

# Few realisations, so that each change settles quickly.
QUICK = {
    "free-energy": "?realisations=10",
    "information-rate": "?realisations=10&size=10",
    "shaping": "?realisations=10",
    "estimation": "?n1=12&n2=12&paths=2&mismatch_db=5",
}


def last_mask(J=0.44, h=-0.01, shape=(32, 32), seed=1, frame=80):
    return engine.sample_prior(engine.IsingPrior(J, h), shape, 80, seed)[frame]


def change(page, key, parameter):
    control = page.locator(f"[data-key={key}]")
    if isinstance(parameter, controls.Seed | controls.Neighbours):
        control.locator("button").first.click()
    elif isinstance(parameter, controls.Cell):
        page.type_in(key, "3,4")
    elif isinstance(parameter, Weights):
        control.locator("input").first.fill("0.4")
        control.locator("input").first.press("Enter")
    elif isinstance(parameter, param.Selector):
        control.locator("select").select_option(index=1)
    else:
        slider = control.locator("[type=range]")
        for _ in range(1 if key in ("users", "realisations", "rounds") else 3):
            slider.press("ArrowLeft" if key == "rounds" else "ArrowRight")


def everything_shown(page):
    """The pixels of each picture, every row of each chart's table, and the live numbers."""
    page.evaluate("document.querySelectorAll('details.table').forEach((table) => (table.open = true))")
    page.settle()
    texts = page.locator("details.table td, [data-number]").all_text_contents()
    assert texts and "…" not in texts
    return page.drawing(".picture .canvas"), texts


@pytest.mark.parametrize("slug", LESSONS)
def test_each_control_changes_what_is_drawn_and_survives_a_reload(visit, slug):
    page = visit(("" if slug == "home" else slug) + QUICK.get(slug, ""), viewport={"width": 1300, "height": 7000})
    page.wait_for_selector("figure:not(.drawn)", state="detached")
    page.settle(studies=True)
    keys = [key for key in LESSONS[slug].linkable if key != "painting"]  # Painting has a test of its own.
    for key in sorted(keys, key=lambda key: (key == "stencil", key in ("users", "fading"))):
        before = page.drawing()
        change(page, key, LESSONS[slug].parameters[key])
        page.settle(studies=True)
        assert page.drawing() != before, key
    drawn, address = everything_shown(page), page.query()
    assert set(address) == set(keys)
    page.open(page.evaluate("location.href"))
    page.wait_for_selector("figure:not(.drawn)", state="detached")
    page.settle(studies=True)
    assert everything_shown(page) == drawn and page.query() == address
    for key in keys:
        fields = page.locator(f"[data-key={key}] :is(select, [type=text])").all()
        assert [field.input_value() for field in fields] in ([], address[key].replace(";", "").split())


def test_the_picture_follows_a_drag_before_it_ends(visit):
    page = visit("prior")
    box = page.locator("input[name=J]").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.22, box["y"] + box["height"] / 2)
    page.mouse.down()
    for place in (0.1, 0.3):
        page.mouse.move(box["x"] + box["width"] * place, box["y"] + box["height"] / 2, steps=5)
        page.settle()
        assert (page.mask("ising", (32, 32)) == last_mask(float(page.input_value("input[name=J]")))).all()


def test_the_last_of_200_quick_events_wins(visit):
    page = visit("prior")
    page.evaluate(
        """async () => {
          const slider = document.querySelector("input[name=J]");
          for (let step = 0; step < 200; step++) {
            slider.value = step === 199 ? 0.37 : (step % 90) / 100;
            slider.dispatchEvent(new Event("input"));
            await new Promise((resolve) => setTimeout(resolve, 1));
          }
        }"""
    )
    page.settle()
    assert (page.mask("ising", (32, 32)) == last_mask(0.37)).all() and page.query()["J"] == "0.37"


@pytest.mark.parametrize(
    ("shape", "h"), [((1, 40), 0), ((40, 1), 0), ((1, 1), 1), ((16, 48), 0), ((8, 8), 1), ((8, 8), -1), ((97, 131), 0)]
)
def test_any_lattice_is_drawn_cell_for_cell_after_a_resize(visit, shape, h):
    page = visit(f"prior?h={h}&J={2 * abs(h)}")
    page.slide("n1", shape[0])
    page.slide("n2", shape[1])
    page.settle(studies=True)
    assert (page.mask("ising", shape) == last_mask(2 * abs(h), h, shape)).all()
    box = page.locator("[data-name=ising] .plot").bounding_box()
    assert box["height"] / shape[0] == pytest.approx(box["width"] / shape[1], rel=0.02)


def test_bad_values_get_a_message_and_the_good_ones_apply(visit):
    page = visit("prior?n1=100000&J=0,2")
    assert "from 1 to 256" in page.get_by_role("alert").inner_text()
    assert (page.mask("ising", (32, 32)) == last_mask(0.2)).all()
    page.type_in("J", "lots")
    assert "“lots”" in page.get_by_role("alert").inner_text() and page.input_value("[data-key=J] [type=text]") == "0.2"
    page.type_in("J", "0,4407")
    assert page.get_by_role("alert").is_hidden() and page.query()["J"] == "0.4407"


def test_presets_steps_and_reset(visit):
    page = visit("prior")
    page.get_by_role("button", name="Ferkans values").click()
    page.settle()
    assert page.mask("ising", (32, 32)).mean() < 0.01 and "The mask empties" in page.inner_text("#demo-main .guide")
    page.get_by_role("button", name="Add a small field").click()
    page.settle()
    assert page.query()["h"] == "0.1" and page.locator("#demo-main .stage").bounding_box()["y"] >= 0
    page.get_by_role("button", name="Reset").click()
    page.settle()
    assert (page.mask("ising", (32, 32)) == last_mask()).all()


def test_the_player_needs_no_server(visit):
    page = visit("prior", wait=False, reduced_motion="no-preference")
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda payload: sent.append(payload)))
    page.reload()
    page.wait_for_function("document.querySelector('[name=frame]').value > 3")
    page.get_by_role("button", name="Pause").click()
    page.settle(studies=True)
    count = len(sent)
    page.slide("frame", 10)
    cursor = page.locator("[data-name=area] .cursor").bounding_box()["x"]
    page.get_by_role("button", name="One step forward").click()
    page.settle()
    assert (page.mask("ising", (32, 32)) == last_mask(frame=11)).all()
    assert page.locator("[data-name=area] .cursor").bounding_box()["x"] > cursor
    assert page.number("share").startswith(f"{100 * last_mask(frame=11).mean():.1f}")
    page.select_option("[name=speed]", "4")
    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_text("Sweep 80 of 80").wait_for()
    assert count > 0 and not [payload for payload in sent[count:] if '"set"' in payload or '"more"' in payload]


def test_reduced_motion_opens_on_the_last_frame(visit):
    assert visit("prior").input_value("[name=frame]") == "80"


def test_a_cell_is_read_and_picked_by_pointer_and_by_keyboard(visit):
    page = visit("cleaning")
    plot = page.locator("[data-name=belief] .plot")
    cell = plot.bounding_box()["width"] / 32
    plot.click(position={"x": 20.5 * cell, "y": 9.5 * cell})
    page.settle()
    label, value = page.inner_text("[data-name=belief] .reading").split(": ")
    assert label == "Row 10, column 21" and float(value[:4]) == pytest.approx(float(page.number("belief")), abs=0.01)
    plot.press("ArrowDown")
    plot.press("Enter")
    page.settle()
    assert page.query()["antenna"] == "11,21" and page.number("row") == "11"


@pytest.mark.parametrize("tool", ["mouse", "touch", "keyboard"])
def test_a_painting_is_drawn_and_goes_into_the_link(visit, tool):
    page = visit("cleaning?region=painted", viewport=PHONE, has_touch=True)
    plot = page.locator("[data-name=truth] .plot")
    box = plot.bounding_box()
    stroke = [
        (box["x"] + 0.515 * box["width"], box["y"] + place * box["height"]) for place in np.linspace(0.515, 0.2, 6)
    ]
    if tool == "mouse":
        page.mouse.move(*stroke[0])
        page.mouse.down()
        page.mouse.move(*stroke[-1])
        page.mouse.up()
    elif tool == "touch":
        page.swipe(stroke, rest=400)
    else:
        for _ in range(10):
            plot.press("Shift+ArrowUp")
    page.settle()
    painted = page.mask("truth", (32, 32))
    assert painted[7:17, 16].all() and not painted[22:].any() and page.evaluate("scrollY") == 0
    assert (
        visit(f"cleaning?region=painted&painting={page.query()['painting']}").mask("truth", (32, 32)) == painted
    ).all()


@pytest.mark.parametrize("slug", ["prior", "llr"])
def test_wheel_and_swipe_over_a_plot_scroll_the_page(visit, slug):
    page = visit(slug, viewport=PHONE, has_touch=True)
    box = page.locator(".stage .plot").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] - 10
    page.mouse.move(x, y)
    page.mouse.wheel(0, 20)
    page.wait_for_function("scrollY >= 20")
    page.swipe([(x, y - 30 - step) for step in range(0, 100, 10)])
    page.wait_for_function("scrollY > 60")
