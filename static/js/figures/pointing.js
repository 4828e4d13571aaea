// Reading, picking and painting the cells of a picture, by mouse, touch or keyboard.
import { Brush } from "./brush.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const SLOP = 5; // Pixels that a pointer may move and still be picking.
const REST = 300; // Milliseconds that a finger must rest before it paints up or down; a quicker swipe scrolls.
const within = (index, count) => Math.min(Math.max(Math.floor(index), 0), count - 1);

function describe(picture, cell) {
  const { binary, ends, clips, decimals, low, high, crossesMean } = picture.setup;
  const value = picture.valueAt(cell);
  const bound = !clips ? "" : value === high ? "≥ " : value === low ? "≤ " : "";
  const text = binary ? ends[Number(value === high)] : bound + value.toFixed(decimals).replace("-", "−");
  const isCrossed = picture.crossed?.[cell.row * picture.shape[1] + cell.column];
  return `Row ${cell.row + 1}, column ${cell.column + 1}: ${text}${isCrossed ? `, ${crossesMean}` : ""}`;
}

export function startPointing(picture, settings) {
  const { box, figure, setup } = picture;
  const reading = figure.querySelector(".reading");
  const isPainting = () => figure.classList.contains("paintable");
  let cell = null;
  let brush = null;
  let press = null; // A press on a painting, until it proves to be a click, a scroll or a stroke.
  let hasPainted = false;

  const pointAt = (row, column) => {
    cell = picture.levels && { row: within(row, picture.shape[0]), column: within(column, picture.shape[1]) };
    showReading();
  };
  const follow = ({ clientX, clientY }) => {
    const { left, top, width, height } = box.getBoundingClientRect();
    pointAt(((clientY - top) / height) * picture.shape[0], ((clientX - left) / width) * picture.shape[1]);
  };
  const showReading = () => {
    reading.hidden = !cell;
    picture.place(figure.querySelector(".pointer"), cell);
    if (cell) reading.textContent = describe(picture, cell);
  };
  const leave = () => {
    cell = brush = null;
    showReading();
  };
  const paint = (start, options) => {
    const continues = Boolean(brush);
    brush ??= new Brush(picture, settings.latest[setup.paints], start, options);
    settings.change({ [setup.paints]: brush.strokeTo(cell) }, { continues });
  };
  const startsStroke = ({ clientX, clientY, timeStamp, pointerType }) => {
    const [across, down] = [clientX - press.event.clientX, clientY - press.event.clientY].map(Math.abs);
    if (Math.max(across, down) < SLOP) return false;
    if (pointerType === "mouse" || across > down || timeStamp - press.event.timeStamp > REST) return true;
    press = null;
    return false;
  };
  const pick = () => setup.picks && settings.change({ [setup.picks]: `${cell.row + 1},${cell.column + 1}` });

  picture.addEventListener("draw", () => cell && pointAt(cell.row, cell.column));
  box.addEventListener("blur", leave);
  box.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && leave());
  box.addEventListener("pointerdown", (event) => {
    follow(event);
    [brush, hasPainted] = [null, false];
    press = cell && isPainting() && !event.button ? { event, cell } : null;
    if (press) box.setPointerCapture(event.pointerId);
  });
  box.addEventListener("pointermove", (event) => {
    follow(event);
    hasPainted ||= Boolean(press) && startsStroke(event);
    if (press && hasPainted) paint(press.cell, { wide: true });
  });
  box.addEventListener("touchmove", (event) => press && hasPainted && event.preventDefault(), { passive: false });
  for (const type of ["pointerup", "pointercancel"]) box.addEventListener(type, () => (press = brush = null));
  box.addEventListener("click", () => cell && !hasPainted && pick());

  box.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!picture.levels || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!cell) pointAt(picture.shape[0] / 2, picture.shape[1] / 2);
    const paints = isPainting() && (!step || event.shiftKey);
    if (!paints || !step) brush = null;
    const start = cell;
    if (step) pointAt(cell.row + step[0], cell.column + step[1]);
    if (paints) paint(start, { wide: Boolean(step) });
    else if (!step) pick();
    if (!step) brush = null;
  });
}
