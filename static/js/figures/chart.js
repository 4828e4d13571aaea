// A chart: keeps each layer's points, fits the axes to them, and marks the frame that the player shows.
import { plainText } from "../common.js";
import { embedPlot, setImage } from "./plots.js";
import { describeChart, readNearest, showTable } from "./tables.js";

const NO_RESULTS = "No results to show yet.";
const FEWEST_DECADES = 2.1; // A shorter logarithmic axis gets ticks that are not powers of ten.

// Every layer of the page by its name, for the live numbers that quote one.
export const layers = new Map();

class Layer {
  data = null;

  constructor(chart, name) {
    Object.assign(this, { chart, name, elements: [chart.figure] });
    this.legend = chart.figure.querySelector(`[data-layer="${name}"]`);
    layers.set(name, this);
  }

  get hasPoints() {
    return Boolean(this.data?.y?.some(Number.isFinite));
  }

  get label() {
    return this.legend && plainText(this.legend);
  }

  apply(update, isFirst) {
    if (update.appends) {
      const y = [...(isFirst ? [] : this.data.y), ...update.y];
      this.data = { x: y.map((_, frame) => frame), y };
    } else {
      this.data = update;
    }
    this.chart.isChanged = true;
  }

  clear() {
    this.apply({});
  }

  draw(plot) {
    const { x = [], y = [], error, at, bytes, shape, box } = this.data ?? {};
    if (this.legend) this.legend.hidden = !this.hasPoints && at === undefined && !bytes;
    for (const part of [...plot.renderers, ...plot.center].filter(({ name }) => name?.startsWith(`${this.name}:`))) {
      const role = part.name.split(":")[1];
      part.visible = { xy: x.length > 0, bars: Boolean(error), rule: at !== undefined, image: Boolean(bytes) }[role];
      if (!part.visible) continue;
      if (role === "xy") part.data_source.data = { x, y };
      if (role === "rule") part.location = at;
      if (role === "image") setImage(part, bytes, shape, box);
      if (role === "bars") {
        const [lower, upper] = [-1, 1].map((sign) => y.map((value, index) => value + sign * error[index]));
        // A bar that reaches zero would vanish from a logarithmic axis.
        part.source.data = { base: x, lower: lower.map((value) => Math.max(value, plot.y_range.start)), upper };
      }
    }
  }
}

function fit([low, high], values, { log, margin }) {
  const [forward, back] = log ? [Math.log10, (value) => 10 ** value] : [Number, Number];
  const finite = values.map(forward).filter(Number.isFinite);
  const [least, most] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  const start = low === null ? least : forward(low);
  const end = high === null ? Math.max(most, start) : forward(high);
  const room = Math.max(end > start ? margin * (end - start) : 1, log ? (FEWEST_DECADES - (end - start)) / 2 : 0);
  return { start: low ?? back(start - room), end: high ?? back(end + room) };
}

function widen({ start, end }, rules) {
  const room = 0.03 * (Math.max(end, ...rules) - Math.min(start, ...rules));
  return {
    start: Math.min(start, ...rules.filter((at) => at <= start).map((at) => at - room)),
    end: Math.max(end, ...rules.filter((at) => at >= end).map((at) => at + room)),
  };
}

export class Chart {
  isChanged = true;
  #axes = {};
  #note = "";
  #lastFrame = 0;

  constructor(figure, item, redraw) {
    Object.assign(this, { figure, name: figure.dataset.name, setup: JSON.parse(figure.dataset.setup) });
    this.layers = this.setup.layers.map((name) => new Layer(this, name));
    const setAxes = (axes) => ([this.#axes, this.isChanged] = [axes, true]);
    const setNote = ({ text }) => ([this.#note, this.isChanged] = [text, true]);
    // A layer that would give away a hidden setting is no target, so it stays empty.
    const shown = this.layers.filter(({ name }) => !this.setup.withheld.includes(name));
    this.targets = Object.fromEntries(shown.map((layer) => [layer.name, layer]));
    this.targets[`${this.name}.note`] = { apply: setNote, clear: () => setNote({ text: "" }) };
    this.targets[this.name] = { apply: setAxes, clear: () => setAxes({}) };

    embedPlot(item, figure.querySelector(".canvas")).then((view) => {
      [this.view, this.plot] = [view, view.model];
      this.draw(); // Hides the points that the plot was rendered with.
      // The cursor is laid over the plot, so it must follow each change of layout.
      this.view.repainted.connect(() => this.setup.byFrame && this.#placeCursor());
      redraw();
    });
    // Painting a chart takes milliseconds, so one that is off the screen waits.
    new IntersectionObserver(
      (entries) => {
        this.isInView = entries.at(-1).isIntersecting;
        redraw();
      },
      { rootMargin: "100px" },
    ).observe(figure);

    const table = figure.querySelector("details");
    if (!table) return;
    table.addEventListener("toggle", () => showTable(this));
    for (const type of ["pointermove", "pointerdown", "pointerleave"]) {
      figure.querySelector(".plot").addEventListener(type, (event) => readNearest(this, event));
    }
  }

  get axes() {
    return { ...this.setup, ...this.#axes };
  }

  get note() {
    return this.#note || (this.layers.some((layer) => layer.hasPoints || layer.data?.bytes) ? "" : NO_RESULTS);
  }

  get curves() {
    return this.layers.filter((layer) => layer.legend && layer.hasPoints);
  }

  show(frame, lastFrame) {
    this.frame = frame;
    this.isChanged ||= this.setup.byFrame && lastFrame !== this.#lastFrame;
    this.#lastFrame = lastFrame;
    if (!this.plot) return;
    if (this.isChanged) {
      clearTimeout(this.later);
      if (this.isInView) this.draw();
      else this.later = setTimeout(() => this.draw(), 250);
    }
    if (this.setup.byFrame) this.#placeCursor();
  }

  draw() {
    this.isChanged = false;
    const { x_label, x_span, y_span, log, byFrame } = this.axes;
    const drawn = this.layers.map(({ data }) => data).filter((data) => data?.x);
    const xs = drawn.flatMap(({ x }) => [...x]);
    const ys = drawn.flatMap(({ y, error }) =>
      [...y].flatMap((value, index) => [-1, 1].map((sign) => value + sign * (error?.[index] || 0))),
    );
    const rules = this.layers.flatMap(({ data }) => data?.at ?? []);
    this.plot.x_range.setv(widen(fit(byFrame ? [0, this.#lastFrame || 1] : x_span, xs, { margin: 0.03 }), rules));
    this.plot.y_range.setv(fit(y_span, ys, { log, margin: 0.06 }));
    for (const layer of this.layers) layer.draw(this.plot);
    this.figure.classList.toggle(
      "drawn",
      this.layers.some(({ data }) => data),
    );
    if (!this.figure.querySelector("details")) return;
    this.plot.below[0].axis_label = x_label;
    Object.assign(this.figure.querySelector(".chart-note"), { textContent: this.note, hidden: !this.note });
    describeChart(this);
    showTable(this);
  }

  #placeCursor() {
    const { bbox } = this.view.frame;
    const left = bbox.left + (bbox.width * this.frame) / (this.#lastFrame || 1);
    const cursor = Object.assign(this.figure.querySelector(".cursor"), { hidden: false });
    Object.assign(cursor.style, { left: `${left}px`, top: `${bbox.top}px`, height: `${bbox.height}px` });
  }
}
