// A lattice picture: keeps its packed frames, and draws the one that the player asks for.
import { embedPlot, setImage } from "./plots.js";

const THINNEST = 8; // Pixels. Cells are square unless that would leave a thinner strip than this.
const ROOM_FOR_CROSSES = 3; // Pixels a cell.

class Frames {
  list = [];
  shape = [1, 1];

  apply({ shape, bits, bytes, appends }, isFirst) {
    if (isFirst || !appends) this.list = [];
    Object.assign(this, { shape, arePacked: Boolean(bits) });
    const data = bits ?? bytes;
    const length = bits ? Math.ceil((shape[0] * shape[1]) / 8) : shape[0] * shape[1];
    for (let start = 0; start < data.length; start += length) this.list.push(data.subarray(start, start + length));
  }

  clear() {
    this.list = [];
  }

  at(frame) {
    return this.list[frame] ?? this.list.at(-1);
  }

  // One level from 0 to 255 for each cell.
  levels(packed) {
    if (!this.arePacked) return packed;
    const levels = new Uint8Array(this.shape[0] * this.shape[1]);
    for (let cell = 0; cell < levels.length; cell++) levels[cell] = 255 * ((packed[cell >> 3] >> (7 - (cell & 7))) & 1);
    return levels;
  }
}

export class Picture extends EventTarget {
  isLoading = true;
  levels = null;
  crossed = null;
  #frames = new Frames();
  #crosses = new Frames();
  #outlined = null;
  #drawn = [];
  #isResized = false;

  constructor(figure, item, redraw) {
    super();
    this.figure = figure;
    this.#frames.elements = [figure];
    this.name = figure.dataset.name;
    this.setup = JSON.parse(figure.dataset.setup);
    this.box = figure.querySelector(".plot");
    const outline = { apply: (cell) => (this.#outlined = cell), clear: () => (this.#outlined = null) };
    this.targets = {
      [this.name]: this.#frames,
      [`${this.name}.crosses`]: this.#crosses,
      [`${this.name}.outline`]: outline,
    };
    embedPlot(item, figure.querySelector(".canvas")).then((view) => {
      this.view = view;
      this.renderers = Object.fromEntries(view.model.renderers.map((renderer) => [renderer.name, renderer]));
      this.isLoading = false;
      redraw();
    });
    new ResizeObserver(() => {
      this.#isResized = true;
      redraw();
    }).observe(this.box);
  }

  get shape() {
    return this.#frames.shape;
  }

  // A picture with one frame is a still, and never holds the player back.
  get lastFrame() {
    return this.#frames.list.length > 1 ? this.#frames.list.length - 1 : undefined;
  }

  show(frame) {
    const wanted = [this.#frames.at(frame), this.#crosses.at(frame), this.#outlined];
    const isChanged = this.#isResized || wanted.some((each, index) => each !== this.#drawn[index]);
    if (this.isLoading || !isChanged) return;
    [this.#drawn, this.#isResized] = [wanted, false];
    this.draw();
  }

  draw() {
    const [packed, crosses] = this.#drawn;
    this.figure.classList.toggle("drawn", Boolean(packed));
    if (!packed) return;
    const side = Math.max(...this.shape);
    [this.box.style.height, this.box.style.width] = this.shape.map(
      (count) => `max(${THINNEST}px, ${(100 * count) / side}%)`,
    );
    this.levels = this.#frames.levels(packed);
    setImage(this.renderers.image, this.levels, this.shape);
    if (this.renderers.crosses) this.#drawCrosses(crosses);
    this.place(this.figure.querySelector(".outline"), this.#outlined);
    // Left to itself, Bokeh waits for a screen refresh of its own, and so drops every other frame.
    setTimeout(() => this.view.paint());
    this.dispatchEvent(new Event("draw"));
  }

  // Lays a marker over one cell.
  place(marker, cell) {
    marker.hidden = !cell;
    if (!cell) return;
    const [rows, columns] = this.shape;
    const percent = (part, whole) => `${(100 * part) / whole}%`;
    Object.assign(marker.style, { top: percent(cell.row, rows), left: percent(cell.column, columns) });
    Object.assign(marker.style, { height: percent(1, rows), width: percent(1, columns) });
  }

  valueAt({ row, column }) {
    const { low, high } = this.setup;
    return low + ((high - low) * this.levels[row * this.shape[1] + column]) / 255;
  }

  #drawCrosses(packed) {
    const [rows, columns] = this.shape;
    const cell = Math.max(this.box.clientWidth, this.box.clientHeight) / Math.max(rows, columns);
    const data = { x: [], y: [] };
    this.crossed = packed && this.#crosses.levels(packed);
    const hasRoom = cell >= ROOM_FOR_CROSSES;
    this.figure.classList.toggle("crowded", !hasRoom);
    for (let index = 0; hasRoom && index < this.crossed?.length; index++) {
      if (!this.crossed[index]) continue;
      data.x.push(((index % columns) + 0.5) / columns);
      data.y.push((Math.floor(index / columns) + 0.5) / rows);
    }
    for (const [renderer, width] of [
      [this.renderers.halo, 0.34],
      [this.renderers.crosses, 0.17],
    ]) {
      renderer.glyph.setv({ size: Math.min(0.85 * cell, 22), line_width: Math.min(width * cell, 14 * width) });
      renderer.data_source.data = data;
    }
  }
}
