"""Every lesson in Chromium: opening it, and each control from the event to the painted canvas."""

import random
from itertools import pairwise
from statistics import median

import param

from lessons.kit.lesson import needs
from tests.benchmarks.load import conventional
from tests.benchmarks.timing import report
from tests.support import servers
from tests.support.course import COURSE
from tests.support.pages import LessonPage

# Bokeh clears a canvas as it starts to paint it, and is done when that task ends.
WATCH_PAINTS = """
  paints = [];
  const clear = CanvasRenderingContext2D.prototype.clearRect;
  CanvasRenderingContext2D.prototype.clearRect = function (...box) {
    let node = this.canvas;
    while (node.getRootNode().host) node = node.getRootNode().host;
    const figure = node.closest("figure");
    if (!figure || figure.matches("#demo-main .stage .drawn")) {
      queueMicrotask(() => paints.push({ time: performance.now(), name: figure?.dataset.name }));
    }
    return clear.apply(this, box);
  };
  timeToPaint = async (act) => {
    paints = [];
    const start = performance.now();
    act();
    while (!paints.length && performance.now() - start < 5000) await new Promise((go) => setTimeout(go, 4));
    return paints[0]?.time - start;
  };
"""
SET = """([key, value]) => timeToPaint(() => {
  const field = document.querySelector(`[data-key=${key}] :is(select, [type=text])`);
  field.value = value;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
})"""
SET_CONVENTIONAL = """(value) => timeToPaint(() => {
  const slider = [...Bokeh.documents[0].all_models].find((model) => model.title === "J");
  slider.setv({ value, value_throttled: value });
})"""
AWKWARD = [(1, 256), (255, 3), (97, 131)]
# A curve's name and link, the error bar to reach, and the seconds allowed for a first curve and for that error bar.
RATE_CURVES = [
    ("figure 4", "information-rate?realisations=1000&topology=isi", 0.001, 0.5, 3),
    ("figure 5", "information-rate?realisations=1000&against=alpha-three&lattice=finite", 0.001, 0.5, 3),
    ("figure 6", "information-rate?realisations=1000&lattice=finite", 0.001, 0.5, 3),
    ("/shaping", "shaping?realisations=200", 0.002, 1, 5),  # Enough to get there with any seed.
]


def other_value(parameter, value):
    if isinstance(parameter, param.Selector):
        return next(choice for choice in parameter.objects if choice != value)
    step = 1 if isinstance(parameter, param.Integer) else 5 * parameter.step  # Enough to change the picture.
    step = max(step, parameter.step or 1)
    return round(value - step if value - step >= parameter.bounds[0] else value + step, 6)


def time_controls(page, lesson, values):
    """Milliseconds for each control that a quick stream follows: the median of three fresh draws."""
    derived = {function.__name__: needs(function) for function in lesson.derived}
    followed = {key for stream in lesson.streams for name in needs(stream) for key in derived.get(name, [name])}
    state, times = lesson.state(values), {}
    page.open(f"{lesson.slug}?" + "&".join(f"{key}={value}" for key, value in values.items()))
    page.wait_for_timeout(600)
    for key in lesson.controls_of("main"):
        if key not in followed or not isinstance(parameter := lesson.parameters[key], param.Number | param.Selector):
            continue
        samples = []
        for _ in range(3):
            # A new seed each time keeps the server's cache out of it.
            for reset in [(key, state[key])] + [("seed", random.randrange(10**6))] * ("seed" in state):
                page.evaluate(SET.replace("timeToPaint", "((act) => act())"), reset)
                page.settle()
            page.wait_for_timeout(120)
            samples.append(page.evaluate(SET, [key, other_value(parameter, state[key])]))
            page.settle()
        page.evaluate(SET.replace("timeToPaint", "((act) => act())"), [key, state[key]])
        times[key] = median(samples)
    return times


def sizes_of(lesson):
    largest = {key: lesson.parameters[key].bounds[1] for key in ("n1", "n2", "size") if key in lesson.parameters}
    yield "default", {}, 100
    if largest:
        yield "largest", largest, 300
    for n1, n2 in AWKWARD if "n1" in largest else []:
        shape = min(n1, largest["n1"]), min(n2, largest["n2"])
        yield f"{shape[0]}×{shape[1]}", dict(zip(largest, shape, strict=True)), 300


def time_lessons(browser, url, lessons):
    for lesson in lessons:
        openings = []
        for _ in range(3):
            page = LessonPage(browser, url, WATCH_PAINTS).open(lesson.slug)
            openings.append(page.evaluate("paints[0].time") / 1000)
            page.context.close()
        report(f"/{lesson.slug}: first picture", f"{median(openings):.2f} s", "1.5 s", median(openings) <= 1.5)
        page = LessonPage(browser, url, WATCH_PAINTS)
        for label, values, limit in sizes_of(lesson):
            times = time_controls(page, lesson, values)
            slowest = max(times, key=times.get)
            measured = f"median {median(times.values()):.0f} ms; slowest {times[slowest]:.0f} ms ({slowest})"
            report(
                f"/{lesson.slug}: controls, {label}",
                measured,
                f"{limit} ms",
                all(each <= limit for each in times.values()),
            )
        page.context.close()


def weigh_first_visit(browser, url):
    page = LessonPage(browser, url).open("prior")
    megabytes = page.bytes_transferred() / 1e6
    report("a first visit to /prior", f"{megabytes:.2f} MB", "1.2 MB", megabytes <= 1.2)
    page.context.close()


def time_playback(browser, url):
    for path, name in (("prior?n1=256&n2=256&sweeps=300", "ising"), ("cleaning?n1=256&n2=256&sweeps=200", "belief")):
        page = LessonPage(browser, url, WATCH_PAINTS).open(path)
        page.settle(studies=True)
        page.wait_for_timeout(600)
        page.select_option("[name=speed]", "4")
        page.evaluate("paints = []")
        page.get_by_role("button", name="Play", exact=True).click()
        page.wait_for_timeout(3000)
        times = sorted({round(each["time"] / 2) for each in page.evaluate("paints") if each["name"] == name})
        frames = 1 + sum(later - earlier > 2 for earlier, later in pairwise(times))
        rate = 500 * (frames - 1) / (times[-1] - times[0])
        report(f"/{path.split('?')[0]}: playback at 256×256", f"{rate:.0f} frames a second", "50", rate >= 50)
        page.context.close()


def time_rate_curves(browser, url):
    text = "document.querySelector('.progress span').textContent"
    wait = f"""async (limit) => {{
      // The page repeats the stopped run's text until the new run has its own.
      while (stopped.endsWith({text}) || !({text}.split("±")[1] <= limit)) await new Promise((go) => setTimeout(go, 5));
      return (performance.now() - started) / 1000;
    }}"""
    for name, link, error, first_limit, sharp_limit in RATE_CURVES:
        page = LessonPage(browser, url).open(link)
        page.wait_for_function(f"{text} !== ''")
        page.get_by_role("button", name="Stop").click()
        page.wait_for_timeout(2000)
        page.evaluate(f"stopped = {text}; started = performance.now(); document.querySelector('.seed button').click()")
        first, sharp = page.evaluate(wait, 1), page.evaluate(wait, error)
        report(
            f"{name}: first curve, then ±{error} bit",
            f"{first:.2f} s, {sharp:.2f} s",
            f"{first_limit} s, {sharp_limit} s",
            first <= first_limit and sharp <= sharp_limit,
        )
        page.context.close()


def against_conventional(browser, url):
    with conventional() as server:
        theirs = LessonPage(browser, server.url, WATCH_PAINTS).open("conventional_page", wait=False)
        ours = LessonPage(browser, url, WATCH_PAINTS).open("prior")
        theirs.wait_for_timeout(3000)
        theirs.evaluate("[...Bokeh.documents[0].all_models].find((model) => model.title === 'sweeps').setv({value: 3})")
        pairs = []
        for _ in range(16):
            value = round(random.uniform(0.2, 0.6), 5)
            pairs.append([])
            for page, script, argument in ((ours, SET, ["J", value]), (theirs, SET_CONVENTIONAL, value)):
                pairs[-1].append(page.evaluate(script, argument))
                page.wait_for_timeout(600)
        our_time, their_time = (median(times) for times in zip(*pairs[1:], strict=True))
        report(
            "slider to new picture",
            f"{our_time:.0f} ms; conventional {their_time:.0f} ms",
            "half",
            our_time <= their_time / 2,
        )


def main(*slugs):
    with servers.tutor() as server, servers.chromium() as browser:
        time_lessons(browser, server.url, [lesson for lesson in COURSE if lesson.slug in slugs or not slugs])
        if not slugs:
            for trial in (weigh_first_visit, time_playback, time_rate_curves, against_conventional):
                trial(browser, server.url)


if __name__ == "__main__":
    import sys

    main(*sys.argv[1:])
