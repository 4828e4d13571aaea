// Links and embed codes, for a lesson's own buttons and for the builder on /teach.
const COLUMN_WIDTHS = [650, 800, 1100]; // Pixels: a blog, Moodle and Canvas on a laptop.
const ROOM_FOR_A_NOTE = 80; // Pixels. A preset adds its note to the demo.

const escaped = (text) => text.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);

export function linkTo(page, keys) {
  const entries = Object.entries(keys).filter(([, value]) => (value ?? "") !== "");
  return new URL(`${page}?${new URLSearchParams(entries)}`.replaceAll("%2C", ","), location.href);
}

// Lays out a copy of the lesson as an embed would show it, in each width, with no scripts and no server.
async function neededHeight(url, lesson) {
  const copy = lesson.documentElement.cloneNode(true);
  const unwanted = "script, noscript, link:not([rel=stylesheet]), .site, .skip, .pager, .alerts, .guide";
  for (const part of copy.querySelectorAll(url.searchParams.has("parts") ? unwanted : `${unwanted}, .text`))
    part.remove();
  copy.classList.add("embedded");
  const frame = Object.assign(document.createElement("iframe"), { srcdoc: `<!doctype html>${copy.outerHTML}` });
  frame.style.cssText = "position: fixed; top: 0; right: 100%; border: 0; visibility: hidden";
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
  const heights = COLUMN_WIDTHS.map((width) => {
    frame.style.width = `${width}px`;
    return frame.offsetWidth && frame.contentDocument.body.offsetHeight;
  });
  frame.remove();
  return Math.max(...heights) + ROOM_FOR_A_NOTE;
}

export async function embedCode(url, title, lesson) {
  const source = escaped(url.href).replaceAll("&#38;", "&amp;");
  const size = `width="100%" height="${await neededHeight(url, lesson)}"`;
  return `<iframe src="${source}" title="${escaped(title)}" ${size} style="border: 0" allow="clipboard-write"></iframe>`;
}

export function announce(tools, text, seconds = 4) {
  const status = tools.querySelector("[role=status]");
  status.textContent = text;
  clearTimeout(status.timer);
  status.timer = setTimeout(() => (status.textContent = ""), 1000 * seconds);
}

// The text comes as a promise, because Safari lets a page write only while it handles the click.
export async function copy(coming, tools, remark = "") {
  try {
    const blob = coming.then((text) => new Blob([text], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    announce(tools, `Copied. ${remark}`.trim());
  } catch {
    // Plain HTTP and many frames have no clipboard.
    Object.assign(tools.querySelector("textarea"), { hidden: false, value: await coming }).select();
    announce(tools, `Copy the selected text. ${remark}`.trim());
  }
}
