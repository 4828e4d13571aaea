"""`lessons.show`, without a browser."""

import asyncio
import re
import time
from importlib import import_module

import holoviews as hv
import numpy as np
import panel as pn
import param

import lessons
from lessons.kit import Demo, Lesson, controls, numbers
from lessons.kit.pictures import MASK, Picture
from lessons.kit.results import Run
from tests.support.servers import ROOT
from tests.support.views import in_a_loop, settled


def widget(view, label):
    return next(each for each in view.__panel__().select(pn.widgets.Widget) if each.label == label)


def words(view):
    return " ".join(pane.object for pane in view.__panel__().select(pn.pane.HTML))


@in_a_loop
async def test_questions_give_each_answer_its_feedback():
    view = lessons.show(import_module("lessons.cleaning.lesson").LESSON, text=True, n1=4, n2=4)
    for typed, feedback in (("≈ 0,43", "✓ Right."), ("3/5", "the limit for a sender"), ("much", "type one number")):
        widget(view, "Your answer").value = typed
        widget(view, "Check").clicks += 1
        assert feedback in words(view)
    widget(view, "A").clicks += 1
    assert "It costs more" in words(view)


@in_a_loop
async def test_uploaded_masks_are_fitted_and_bad_files_are_named():
    view = await settled(lessons.show("calibration", masks=3))
    [chooser] = view.__panel__().select(pn.widgets.FileInput)
    for name, content in (("notes.npz", b"no masks"), ("mine.csv", view.run.lesson.files["sample.csv"]())):
        chooser.param.update(filename=[name], value=[content])
        while name not in words(view):
            await asyncio.sleep(0.01)
        assert bool((await settled(view)).problems) == (name == "notes.npz")
    assert "mine.csv" in view.run.numbers["trace"]


@in_a_loop
async def test_a_drag_builds_no_queue_and_the_last_value_wins():
    seen = []

    class Settings(param.Parameterized):
        J = controls.coupling(0.0)

    def stream(J):
        seen.append(J)
        time.sleep(0.05)  # Slower than the finger.
        yield numbers(J=f"{J}")

    view = await settled(lessons.show(Lesson("drag/lesson.py", Settings, {"main": Demo([])}, [stream])))
    for step in range(1, 200):
        widget(view, "Coupling J").value = step / 100
        await asyncio.sleep(0 if step % 50 else 0.05)
    await settled(view)
    assert view.run.numbers == {"J": "1.99"} and 2 <= len(seen) < 30


@in_a_loop
async def test_studies_stop_resume_and_end_with_the_view():
    view = lessons.show("free-energy", realisations=500)
    while not view.run.progress.fraction:
        await asyncio.sleep(0.02)
    for halt in (lambda: widget(view, "Stop").param.trigger("clicks"), view.close):
        halt()
        await asyncio.sleep(1)
        reached = view.run.progress.fraction
        await asyncio.sleep(0.5)
        assert view.run.progress.fraction == reached < 1
        if halt != view.close:
            widget(view, "Resume").param.trigger("clicks")
            while view.run.progress.fraction == reached:
                await asyncio.sleep(0.02)


@in_a_loop
async def test_a_refusal_and_a_bad_value_are_messages():
    view = await settled(lessons.show("cleaning", method="exact"))
    assert "at most 12" in view.problems[0]
    widget(view, "Picked antenna").value = "nowhere"
    assert "“nowhere” was not used" in view.problems[0] and view.settings.antenna == ""


@in_a_loop
async def test_a_preset_starts_from_the_defaults_and_keeps_a_painting():
    view = await settled(lessons.show("cleaning", snr_db=-10, painting="2x2.kA"))
    widget(view, "Ferkans values").param.trigger("clicks")
    assert (view.settings.snr_db, view.settings.J, view.settings.painting) == (0, 0.9, "2x2.kA")


@in_a_loop
async def test_the_stencil_shows_its_stand_in_until_it_is_edited():
    view = await settled(lessons.show("free-energy", realisations=10, topology="isi"))
    assert widget(view, "Stencil").value == "0 0.5 0\n0.5 1 0.5\n0 0.5 0" and view.settings.stencil == ""
    widget(view, "Stencil").value = "1 0,5\n0,5 0,25"
    assert (await settled(view)).run.settings["stencil"] == "0 0 0; 0 1 0.5; 0 0.5 0.25"


def test_a_run_keeps_what_its_link_hides_and_where_it_is_paused(tmp_path):
    run = lessons.run("calibration?hide=J,h&J=0.3125", studies=False)
    assert "hidden_point" not in run.curves("landscape")
    assert "0.3125," not in run.save("landscape", tmp_path / "exam.csv").read_text("utf-8")
    paused = lessons.run("cleaning?frame=0")
    assert paused.numbers["wrong"] == paused.numbers["raw"] != lessons.run("cleaning").numbers["wrong"]


def test_a_lesson_may_change_its_array_after_yielding_it():
    picture, mask = Picture("mask", "", MASK, ""), np.zeros((2, 2))

    def stream():
        for cell in range(3):
            mask.flat[cell] = 1
            yield [picture.frames(mask)]

    run = Run(Lesson("own/lesson.py", param.Parameterized, {"main": Demo([picture])}, [stream]), {})
    list(run.follow([stream]))
    assert run.frames("mask").sum(axis=(1, 2)).tolist() == [1, 2, 3]


def test_plots_are_holoviews_objects_with_the_runs_numbers():
    run = lessons.run("cleaning", n1=5, n2=7)
    picture, chart = run.plot("belief"), run.plot("errors")
    assert isinstance(picture, hv.HoloMap) and isinstance(chart, hv.Overlay) and len(picture) == 9
    assert np.array_equal(picture[3].get(0).dimension_values(2, flat=False), run.frames("belief")[3])
    assert np.array_equal(chart.get(0).dimension_values(1), run.curves("errors")["wrong"].y)
    assert hv.render(picture).renderers and hv.render(chart).renderers


def test_every_figure_of_the_channel_plots_and_its_bits_have_two_colours():
    run = lessons.run("channel", n1=6, n2=6, studies=False)
    assert all(hv.render(run.plot(figure.name)).renderers for figure in run.lesson.figures)
    assert set(run.plot("sent")[0].get(0).dimension_values(2)) == {-1, 1}


@in_a_loop
async def test_the_examples_in_the_docs_run():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/notebooks.md").read_text("utf-8"), re.DOTALL):
        exec(example, names)
    assert (await settled(names["view"])).run.settings["snr_db"] == 3 and names["beliefs"].shape == (9, 32, 32)
