// One stroke on a painting. lessons/kit/painting.py describes the code that it reads and writes.
const nearest = (index, from, to) => Math.floor(((index + 0.5) * to) / from);

function decode(code, [rows, columns]) {
  const cells = new Uint8Array(rows * columns);
  if (!code) return cells;
  const [size, bits] = code.split(".");
  const [oldRows, oldColumns] = size.split("x").map(Number);
  const bytes = atob(bits.replaceAll("-", "+").replaceAll("_", "/"));
  return cells.map((_, index) => {
    const row = nearest(Math.floor(index / columns), rows, oldRows);
    const old = row * oldColumns + nearest(index % columns, columns, oldColumns);
    return (bytes.charCodeAt(old >> 3) >> (7 - (old & 7))) & 1;
  });
}

function encode(cells, shape) {
  const bytes = new Uint8Array(Math.ceil(cells.length / 8));
  for (const [index, cell] of cells.entries()) bytes[index >> 3] |= cell << (7 - (index & 7));
  const bits = btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  return `${shape.join("x")}.${bits}`;
}

export class Brush {
  // A stroke that starts on the region erases; any other paints.
  constructor(picture, code, start, { wide }) {
    this.lattice = picture.shape;
    this.shape = picture.shape.map((count) => Math.min(count, picture.setup.paintingSide));
    this.cells = decode(code, this.shape);
    this.radius = wide ? Math.max(...this.shape) / 20 : 0;
    this.at = this.#onCanvas(start);
    this.ink = 1 - this.cells[this.at[0] * this.shape[1] + this.at[1]];
  }

  strokeTo(cell) {
    const [from, to] = [this.at, this.#onCanvas(cell)];
    const steps = Math.max(1, Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]));
    for (let step = 0; step <= steps; step++) {
      this.#dab(from.map((start, axis) => Math.round(start + ((to[axis] - start) * step) / steps)));
    }
    this.at = to;
    return encode(this.cells, this.shape);
  }

  #onCanvas({ row, column }) {
    return [row, column].map((index, axis) => nearest(index, this.lattice[axis], this.shape[axis]));
  }

  #dab([row, column]) {
    const columns = this.shape[1];
    for (let index = 0; index < this.cells.length; index++) {
      const distance = Math.hypot(Math.floor(index / columns) - row, (index % columns) - column);
      if (distance <= this.radius) this.cells[index] = this.ink;
    }
  }
}
