// Puts the plots that HoloViews rendered on the server into the page, in the page's colours.
import { pause } from "../common.js";
import { showProblems } from "../controls/problems.js";

let queue = Promise.resolve();

export async function fetchPlots(lesson) {
  for (;;) {
    try {
      const plots = await (await fetch(`plots/${lesson}.json`)).json();
      showProblems("plots", []);
      return plots;
    } catch {
      showProblems("plots", ["The figures could not be loaded. Trying again…"]);
      await pause(2000);
    }
  }
}

// What the student sees first is built first. The rest follows one at a time, so input is never held up.
export function embedPlot(item, element) {
  const build = async () => {
    const [view] = (await Bokeh.embed.embed_item(await item, element)).roots;
    applyTheme(view.model, element);
    document.addEventListener("themechange", () => applyTheme(view.model, element));
    return view;
  };
  if (element.closest("#demo-main .stage")) return build();
  return (queue = queue.then(() => pause(60)).then(build));
}

function applyTheme(plot, element) {
  // The style sheet gives these two properties the colours of labels and grid lines.
  const { color: label, outlineColor: faint } = getComputedStyle(element);
  for (const axis of [...plot.left, ...plot.below]) {
    axis.setv({
      axis_line_color: label,
      major_tick_line_color: label,
      axis_label_text_color: label,
      major_label_text_color: label,
    });
  }
  for (const grid of plot.center.filter((each) => each.grid_line_color)) grid.grid_line_color = faint;
}

export function setImage(renderer, levels, shape, box = {}) {
  const { data } = renderer.data_source;
  const image = new data.image[0].constructor(levels, shape);
  const columns = Object.entries({ ...box, image }).map(([name, value]) => [name, [value]]);
  renderer.data_source.data = { ...data, ...Object.fromEntries(columns) };
}
