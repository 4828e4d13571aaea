// The buttons under a demo: copy its link or embed code, and download its picture or data.
import { download, toCsv } from "../files.js";
import { copy, embedCode } from "../sharing.js";

const GAP = 16;
const LINE = 20;

const titleOf = ({ figure }) => figure.querySelector("figcaption").textContent.normalize("NFKC");

// One row per point or cell. The settings are columns, so that any row can be reproduced.
function dataTable(settings, pictures, charts) {
  const state = Object.values(settings.values);
  const rows = [["figure", "series", "x_name", "x", "y_name", "y", "value", "standard_error", ...Object.keys(settings.values)]];
  for (const chart of charts.filter(({ figure }) => figure.matches(".chart"))) {
    const { x_label, y_label } = chart.axes;
    for (const { label, data } of chart.curves) {
      data.x.forEach((x, index) => rows.push([titleOf(chart), label, x_label, x, y_label, data.y[index], "", data.error?.[index], ...state]));
    }
  }
  const position = document.querySelector(".player .position")?.textContent ?? "";
  for (const picture of pictures.filter(({ levels }) => levels)) {
    const [title, columns] = [titleOf(picture), picture.shape[1]];
    picture.levels.forEach((_, index) => {
      const cell = { row: Math.floor(index / columns), column: index % columns };
      const value = Number(picture.valueAt(cell).toFixed(picture.setup.decimals));
      rows.push([title, position, "column", cell.column + 1, "row", cell.row + 1, value, "", ...(rows.length === 1 ? state : [])]);
    });
  }
  return toCsv(rows);
}

// The figures as they lie on the page, under the lesson's title and above its settings.
async function snapshot(title, settings, views) {
  const shown = views.filter(({ view, figure }) => view && figure.closest("#demo-main"));
  const boxes = shown.map(({ figure }) => figure.getBoundingClientRect());
  const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])) - GAP);
  const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])) + GAP);
  const canvas = new OffscreenCanvas(2 * (right - left), 2 * (bottom - top + 3 * LINE));
  const pen = canvas.getContext("2d");
  const { color, backgroundColor } = getComputedStyle(document.body);
  pen.fillStyle = backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(2, 0, 0, 2, -2 * left, -2 * (top - LINE));
  Object.assign(pen, { font: "13px system-ui, sans-serif", textBaseline: "top", imageSmoothingEnabled: false });
  const write = (text, { x, y, width }, colour = color) => {
    pen.fillStyle = colour;
    pen.fillText(text.normalize("NFKC").replace(/\s+/g, " ").trim(), x, y, width);
  };

  const position = document.querySelector(".player .position")?.textContent;
  const line = { x: left + GAP, width: right - left - 2 * GAP };
  write(position ? `${title} · ${position}` : title, { ...line, y: top - LINE / 2 });
  const state = Object.entries(settings.values).filter(([, value]) => value !== "" && String(value).length < 20);
  write(state.map((entry) => entry.join("=")).join(", "), { ...line, y: bottom });
  for (const { view, figure } of shown) {
    const { x, y, width, height } = figure.querySelector(".plot").getBoundingClientRect();
    pen.drawImage(view.export().canvas, x, y, width, height);
    for (const label of figure.querySelectorAll("figcaption, .legend > :not([hidden])")) {
      const box = label.getBoundingClientRect();
      const swatch = label.querySelector("svg");
      if (swatch) write(swatch.getAttribute("stroke-dasharray") === "none" ? "━━" : "╍╍", box, swatch.getAttribute("fill"));
      write(label.textContent, (swatch?.nextElementSibling ?? label).getBoundingClientRect());
    }
  }
  return canvas.convertToBlob();
}

export function startTools({ lesson, title }, settings, pictures, charts) {
  // A file that the server makes depends on the settings at the moment of the click.
  for (const link of document.querySelectorAll("a[href^='files/']")) {
    link.download = "";
    settings.addEventListener("accept", () => (link.search = settings.address().search));
  }
  const tools = document.querySelector(".tools");
  const actions = {
    link: () => copy(settings.address().href, tools),
    embed() {
      const height = document.querySelector("#demo-main").getBoundingClientRect().height + 140;
      copy(embedCode(settings.address({ embed: 1 }), title, Math.max(height, 720)), tools);
    },
    picture: async () => download(`${lesson}.png`, await snapshot(title, settings, [...pictures, ...charts])),
    data: () => download(`${lesson}.csv`, dataTable(settings, pictures, charts)),
  };
  for (const button of document.querySelectorAll("[data-tool]")) button.addEventListener("click", actions[button.dataset.tool]);
}
