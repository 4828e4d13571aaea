// The buttons under a demo: copy its link or embed code, and download its picture or data.
import { pause, plainText } from "../common.js";
import { snapshot } from "../figures/snapshot.js";
import { download, toCsv } from "../site/files.js";
import { announce, copy, embedCode, linkTo } from "../site/sharing.js";
import { finishTyping } from "./controls.js";

const BEHIND = "Nothing was saved: the figures do not show your latest values, because the server is not answering.";

const position = () => document.querySelector(".player .position")?.textContent ?? "";
const titleOf = ({ figure }) => plainText(figure.querySelector("figcaption"));
const isCurrent = ({ figure }) => figure.matches(".drawn:not(.stale)");

// What made the figures: the settings in use, and the lesson's own account of its data.
function provenance({ reported, secret }, { values, unused }) {
  const settings = Object.entries(values).map(([key, value]) => [
    key,
    [...unused, ...secret].includes(key) ? "" : value,
  ]);
  const numberOf = (name) => document.querySelector(`[data-number="${name}"]:not(.stale)`)?.textContent ?? "";
  return Object.fromEntries([...settings, ...reported.map((name) => [name, numberOf(name)])]);
}

// One row for each point and cell that is up to date. docs/formats.md describes the columns.
function dataTable(source, { streams, pictures, charts }) {
  const state = [String(streams.areDone), ...Object.values(source)];
  const rows = [
    ["figure", "series", "x_name", "x", "y_name", "y", "value", "standard_error", "complete", ...Object.keys(source)],
  ];
  for (const chart of charts.filter(({ figure }) => figure.matches(".chart:not(.stale)"))) {
    const { x_label, y_label } = chart.axes;
    for (const { label, data } of chart.curves) {
      for (const [index, x] of data.x.entries()) {
        rows.push([titleOf(chart), label, x_label, x, y_label, data.y[index], "", data.error?.[index], ...state]);
      }
    }
  }
  for (const picture of pictures.filter(isCurrent)) {
    const [title, frame, columns] = [titleOf(picture), position(), picture.shape[1]];
    picture.levels.forEach((_, index) => {
      const cell = { row: Math.floor(index / columns), column: index % columns };
      const value = Number(picture.valueAt(cell).toFixed(picture.setup.decimals));
      rows.push([
        title,
        frame,
        "column",
        cell.column + 1,
        "row",
        cell.row + 1,
        value,
        "",
        ...(index ? state.map(() => "") : state),
      ]);
    });
  }
  return toCsv(rows);
}

export function startTools(setup, page) {
  const { settings, address, connection, requests, streams, pictures, charts } = page;
  const tools = document.querySelector(".tools");

  // Whatever leaves the page waits for the answer to the last change, unless the server is silent.
  async function until(isMet) {
    finishTyping();
    while (!isMet() && !connection.trouble) await pause(20);
    return isMet();
  }
  const checked = () => until(() => settings.areAnswered);
  const copyWhenChecked = (text) =>
    copy(checked().then(text), tools, settings.usesFiles ? "A link does not hold your files." : "");
  async function saveWhenDrawn(extension, make) {
    await until(() => requests.areAnswered && !streams.arePicturesComing);
    if (!requests.areAnswered) return announce(tools, BEHIND, 10);
    await new Promise(requestAnimationFrame);
    download(`${setup.lesson}.${extension}`, await make(provenance(setup, settings)));
  }

  const actions = {
    link: () => copyWhenChecked(() => address.link().href),
    embed: () => copyWhenChecked(() => embedCode(address.link({ embed: 1 }), setup.title, document)),
    data: () => saveWhenDrawn("csv", (source) => dataTable(source, page)),
    picture: () =>
      saveWhenDrawn("png", (source) => {
        const shown = Object.entries(source).filter(
          ([key, value]) => value !== "" && !document.querySelector(`.painting[data-key="${key}"]`),
        );
        const title = [setup.title, position(), streams.areDone ? "" : "The run is not finished"]
          .filter(Boolean)
          .join(". ");
        return snapshot(
          title,
          shown.map((entry) => entry.join("=")).join(", "),
          [...pictures, ...charts].filter(isCurrent),
        );
      }),
  };
  for (const button of document.querySelectorAll("[data-tool]"))
    button.addEventListener("click", actions[button.dataset.tool]);
  window.shownKeys = () => checked().then(() => address.keys()); // For the builder on /teach.

  // A file that the server makes depends on the settings at the moment of the click.
  for (const link of document.querySelectorAll("a[href^='files/']")) {
    link.download = "";
    for (const type of ["change", "accept"])
      settings.addEventListener(type, () => (link.search = linkTo("", settings.latest).search));
  }
}
