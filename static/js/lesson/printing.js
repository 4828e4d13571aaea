// Makes a lesson fit to print. A browser lays out the paper without running scripts, so a plot cannot follow it there.
// Each plot is therefore drawn once more beforehand, and that copy is printed. print.css does the rest.

function refit({ view }) {
  view.after_resize(); // Bokeh's own observer would notice the new size too late.
}

function copyOf(each) {
  each.draw();
  refit(each);
  // Lines and text stay sharp as SVG. Cells stay sharp as pixels, where a PDF reader would blur a tiny image.
  const { canvas: copy } = each.view.export(each.figure.matches(".picture") ? "png" : "svg");
  const { width, height } = each.view.bbox;
  copy.setAttribute("viewBox", `0 0 ${width} ${height}`);
  copy.setAttribute("class", "paper-copy");
  copy.removeAttribute("style");
  each.figure.querySelector(".canvas").before(copy);
  return copy;
}

// This class gives the plots their size and their colours for paper.
function setPrinting(isOn) {
  document.documentElement.classList.toggle("printing", isOn);
  document.dispatchEvent(new Event("themechange"));
}

export function startPrinting(figures) {
  addEventListener("beforeprint", () => {
    const built = figures.filter((each) => each.view);
    const folds = [...document.querySelectorAll("details:is(.fold, .code):not([open])")];
    for (const fold of folds) fold.open = true;
    setPrinting(true);
    const copies = built.map(copyOf);
    setPrinting(false);
    built.forEach(refit);

    addEventListener("afterprint", () => {
      for (const fold of folds) fold.open = false;
      for (const copy of copies) copy.remove();
      requestAnimationFrame(() => built.forEach((each) => each.draw()));
    }, { once: true });
  });
}
