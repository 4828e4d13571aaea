"""The Panel view against the conventional page, in Chromium: a slider, the CPU for each figure, and a drag."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.load import conventional, cpu_seconds
from tests.benchmarks.pages import SET_CONVENTIONAL, WATCH_PAINTS
from tests.benchmarks.timing import report
from tests.support import servers
from tests.support.pages import LessonPage
from tests.support.views import panel_serve

FIGURES, FRAMES = 4, 80  # Of the main demo of /prior.
MODEL = "[...Bokeh.documents[0].all_models].find"
SET = SET_CONVENTIONAL.replace('=== "J"', '=== "Coupling J"')
DRAG = f"""async () => {{
  const slider = {MODEL}((model) => model.title === "Coupling J");
  for (let step = 0; step < 100; step++) {{
    slider.value = 0.2 + step / 400;
    await new Promise((go) => setTimeout(go, 16));
  }}
  const end = performance.now();
  await new Promise((go) => setTimeout(go, 3000));
  return paints.at(-1).time - end;
}}"""


def cpu_while(server, page, act, seconds):
    before = cpu_seconds(server)
    act()
    page.wait_for_timeout(1000 * seconds)
    return 1000 * (cpu_seconds(server) - before)


def compare(browser, ours, theirs):
    view = LessonPage(browser, ours.url, WATCH_PAINTS).open("app", wait=False)
    view.get_by_text("Sweep 80 of 80").wait_for(timeout=90_000)
    rival = LessonPage(browser, theirs.url, WATCH_PAINTS).open("conventional_page", wait=False)
    time.sleep(3)
    cpu_while(theirs, rival, lambda: rival.evaluate(SET_CONVENTIONAL, 0.3), 5)  # Compiles its kernel.

    their_cost = cpu_while(theirs, rival, lambda: rival.evaluate(SET_CONVENTIONAL, 0.5), 5) / FRAMES
    our_cost = cpu_while(ours, view, view.locator("button.play").click, 7) / FRAMES
    view.get_by_text("Sweep 80 of 80").wait_for(timeout=100)
    measured = f"{our_cost / FIGURES:.1f} ms ({our_cost:.1f} for all {FIGURES}); conventional {their_cost:.1f} ms"
    report("server CPU for each frame and figure", measured, "no more", our_cost / FIGURES <= their_cost)

    rival.evaluate(f"{MODEL}((model) => model.title === 'sweeps').setv({{value: 3}})")
    pairs = []
    for value in (round(random.uniform(0.2, 0.6), 5) for _ in range(12)):
        pairs.append([])
        for page, script in ((view, SET), (rival, SET_CONVENTIONAL)):
            pairs[-1].append(page.evaluate(script, value))
            page.wait_for_timeout(600)
    our_time, their_time = (median(times) for times in zip(*pairs, strict=True))
    report(
        "slider to new picture", f"{our_time:.0f} ms for {FIGURES} figures; conventional {their_time:.0f} ms for one"
    )
    lag = view.evaluate(DRAG)
    report("last paint after a drag of 100 steps", f"{lag:.0f} ms later", "no queue", lag < 3 * our_time)


def main():
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "app.py").write_text("import lessons\nlessons.show('prior').servable()")
        with panel_serve("app.py", cwd=folder) as ours, conventional() as theirs, servers.chromium() as browser:
            compare(browser, ours, theirs)


if __name__ == "__main__":
    main()
