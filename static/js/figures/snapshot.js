// The main demo's figures as one image, under the lesson's title and above its settings.
const GAP = 16;
const LINE = 22;
const SCALE = 2;
const FONT = "13px system-ui, sans-serif";

const boxOf = (node) => node.getBoundingClientRect();

function drawText(pen, element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const { color, font } = getComputedStyle(node.parentElement);
    Object.assign(pen, { fillStyle: color, font });
    // Word by word, so that the text wraps where it does on the page.
    for (const { index, 0: word } of node.data.matchAll(/\S+/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const { x, y, width, height } = boxOf(range);
      if (width) pen.fillText(word, x, y + height / 2);
    }
  }
}

async function drawKey(pen, key) {
  const { x, y, width, height } = boxOf(key);
  if (!width) return;
  if (key.matches("svg")) {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(key))}`;
    await image.decode();
    return pen.drawImage(image, x, y, width, height);
  }
  const colours = key.style.background.match(/rgb\([^)]*\)/g);
  pen.fillStyle = pen.createLinearGradient(x, 0, x + width, 0);
  for (const [index, colour] of colours.entries()) {
    pen.fillStyle.addColorStop(index / (colours.length - 1 || 1), colour);
  }
  pen.fillRect(x, y, width, height);
}

function wrap(pen, text, width) {
  const lines = [];
  pen.font = FONT;
  for (const word of text.split(" ")) {
    const fits = lines.length && pen.measureText(`${lines.at(-1)} ${word}`).width <= width;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines;
}

export async function snapshot(title, footer, views) {
  const rows = [...document.querySelectorAll("#demo-main .figures")];
  const { left, width } = boxOf(rows[0]);
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  const [above, below] = [title, footer].map((text) => wrap(pen, text, width));
  const height = rows.reduce(
    (sum, row) => sum + boxOf(row).height + GAP,
    LINE * (above.length + below.length) + 2 * GAP,
  );
  Object.assign(canvas, { width: SCALE * (width + 2 * GAP), height: SCALE * height });
  const { color, backgroundColor } = getComputedStyle(document.body);
  pen.fillStyle = backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SCALE, SCALE);
  Object.assign(pen, { fillStyle: color, font: FONT, textBaseline: "middle" });
  for (const [index, line] of above.entries()) {
    pen.fillText(line, GAP, LINE * (index + 1), width);
  }
  for (const [index, line] of below.entries()) {
    pen.fillText(line, GAP, height - LINE * (below.length - index), width);
  }

  let top = LINE * above.length + GAP;
  for (const row of rows) {
    pen.setTransform(SCALE, 0, 0, SCALE, SCALE * (GAP - left), SCALE * (top - boxOf(row).top));
    for (const { view, figure } of views.filter((each) => each.view && row.contains(each.figure))) {
      const plot = boxOf(figure.querySelector(".plot"));
      pen.imageSmoothingEnabled = !figure.matches(".picture");
      pen.drawImage(view.export().canvas, plot.x, plot.y, plot.width, plot.height);
      for (const label of figure.querySelectorAll("figcaption, .legend")) drawText(pen, label);
      for (const key of figure.querySelectorAll(".legend :is(svg, i)")) await drawKey(pen, key);
    }
    top += boxOf(row).height + GAP;
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}
