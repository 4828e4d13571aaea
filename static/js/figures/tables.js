// A chart's numbers as text: its table, its description, and the point under the pointer.
const NEAR = 30; // Pixels.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function format(value, digits = 4) {
  if (!Number.isFinite(value)) return "";
  const rounded = Number(value.toPrecision(digits));
  // Nearly certain is not certain, and nearly all is not all.
  if ([1, 100].includes(rounded) && value < rounded && digits < 10) return format(value, digits + 1);
  const [mantissa, exponent] = String(rounded).split("e");
  const power =
    exponent &&
    String(Number(exponent))
      .replace("-", "⁻")
      .replace(/\d/g, (digit) => SUPERSCRIPTS[digit]);
  return mantissa.replace("-", "−") + (power ? ` × 10${power}` : "");
}

function reading({ y, error }, index) {
  return format(y[index]) + (Number.isFinite(error?.[index]) ? ` ± ${format(error[index], 2)}` : "");
}

function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showTable(chart) {
  const details = chart.figure.querySelector("details");
  if (!details.open) return;
  const tables = chart.curves.map(({ label, data }) => {
    const head = [chart.axes.x_label, chart.axes.y_label].map((text) => element("th", [text], { scope: "col" }));
    const rows = [...data.x].flatMap((x, index) => {
      const cells = [format(x), reading(data, index)].map((text) => element("td", [text]));
      return Number.isFinite(data.y[index]) ? [element("tr", cells)] : [];
    });
    return element("table", [element("caption", [label]), element("tr", head), ...rows]);
  });
  details.querySelector("div").replaceChildren(...tables);
}

export function describeChart(chart) {
  const sentences = chart.curves.map(({ label, data: { x, y } }) => {
    const ends = [y.findIndex(Number.isFinite), y.findLastIndex(Number.isFinite)];
    return `${label}: ${[...new Set(ends)].map((index) => `${format(y[index])} at ${format(x[index])}`).join(" to ")}.`;
  });
  const { x_label, y_label } = chart.axes;
  chart.figure.querySelector(".unseen").textContent =
    `${y_label} against ${x_label}. ${[...sentences, chart.note].join(" ").trim()}`;
}

export function readNearest(chart, event) {
  const output = chart.figure.querySelector(".reading");
  if (event.type === "pointerleave" && event.pointerType !== "mouse")
    return void setTimeout(() => (output.hidden = true), 3000);
  let best = { distance: NEAR };
  for (const { label, data } of chart.view && event.type !== "pointerleave" ? chart.curves : []) {
    const { x_scale, y_scale } = chart.view.frame;
    data.x.forEach((x, index) => {
      const distance = Math.hypot(x_scale.compute(x) - event.offsetX, y_scale.compute(data.y[index]) - event.offsetY);
      if (distance < best.distance) best = { distance, text: `${label}: ${reading(data, index)} at ${format(x)}` };
    });
  }
  Object.assign(output, { hidden: !best.text, textContent: best.text ?? "" });
}
