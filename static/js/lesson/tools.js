// The buttons under a demo: copy its link or embed code, and download its picture or data.
import { plainText } from "../common.js";
import { download, toCsv } from "../files.js";
import { copy, embedCode } from "../sharing.js";
import { snapshot } from "./snapshot.js";

const position = () => document.querySelector(".player .position")?.textContent ?? "";
const titleOf = ({ figure }) => plainText(figure.querySelector("figcaption"));

// One row for each point and cell that is up to date. docs/formats.md describes the columns.
function dataTable({ settings, streams, pictures, charts }) {
  const state = [String(streams.areDone), ...Object.values(settings.values)];
  const rows = [["figure", "series", "x_name", "x", "y_name", "y", "value", "standard_error", "complete", ...Object.keys(settings.values)]];
  for (const chart of charts.filter(({ figure }) => figure.matches(".chart:not(.stale)"))) {
    const { x_label, y_label } = chart.axes;
    for (const { label, data } of chart.curves) {
      data.x.forEach((x, index) => rows.push([titleOf(chart), label, x_label, x, y_label, data.y[index], "", data.error?.[index], ...state]));
    }
  }
  for (const picture of pictures.filter(({ figure }) => figure.matches(".drawn:not(.stale)"))) {
    const [title, frame, columns] = [titleOf(picture), position(), picture.shape[1]];
    picture.levels.forEach((_, index) => {
      const cell = { row: Math.floor(index / columns), column: index % columns };
      const value = Number(picture.valueAt(cell).toFixed(picture.setup.decimals));
      rows.push([title, frame, "column", cell.column + 1, "row", cell.row + 1, value, "", ...(index ? state.map(() => "") : state)]);
    });
  }
  return toCsv(rows);
}

export function startTools({ lesson, title }, page) {
  const { settings, pictures, charts } = page;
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
    async picture() {
      const state = Object.entries(settings.values).filter(([, value]) => value !== "" && String(value).length < 20);
      const footer = state.map((entry) => entry.join("=")).join(", ");
      download(`${lesson}.png`, await snapshot(`${title}. ${position()}`, footer, [...pictures, ...charts]));
    },
    data: () => download(`${lesson}.csv`, dataTable(page)),
  };
  for (const button of document.querySelectorAll("[data-tool]")) button.addEventListener("click", actions[button.dataset.tool]);
}
