// Makes a lesson fit to print. A browser lays out the paper without running scripts, so a plot cannot follow it there.
// Each plot is therefore drawn once more beforehand, and that copy is printed. print.css does the rest.

// Left to itself, Bokeh would take up new points, line widths and sizes too late.
function refit({ view }) {
  for (const renderer of [...view.renderer_views.values()].filter(({ glyph }) => glyph)) {
    renderer.glyph.index_data();
    renderer.set_visuals();
  }
  view.after_resize();
}

// Cells are enlarged here, since a PDF reader would blur an image of one pixel a cell.
function asPixels(view) {
  const { canvas, ctx } = view.export("png");
  const pixels = ctx.getImageData(1, 1, canvas.width - 1, canvas.height - 1); // Bokeh leaves the first edge empty.
  const copy = Object.assign(document.createElement("canvas"), { width: pixels.width, height: pixels.height });
  copy.getContext("2d").putImageData(pixels, 0, 0); // After drawImage, Chromium would print it 3 % too small.
  return copy;
}

function asLines(view) {
  const { canvas: copy } = view.export("svg");
  copy.setAttribute("viewBox", `0 0 ${view.bbox.width} ${view.bbox.height}`);
  copy.removeAttribute("style");
  return copy;
}

function addCopy(each) {
  each.draw();
  refit(each);
  const copy = (each.figure.matches(".picture") ? asPixels : asLines)(each.view);
  copy.classList.add("paper-copy");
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
    const built = figures.filter((each) => each.view?.is_displayed);
    const folds = [...document.querySelectorAll("details:is(.fold, .code):not([open])")];
    for (const fold of folds) fold.open = true;
    setPrinting(true);
    const copies = built.map(addCopy);
    setPrinting(false);
    built.forEach(refit);

    addEventListener(
      "afterprint",
      () => {
        for (const fold of folds) fold.open = false;
        for (const copy of copies) copy.remove();
        requestAnimationFrame(() => {
          for (const each of built) each.draw();
        });
      },
      { once: true },
    );
  });
}
