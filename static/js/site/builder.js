// The embed builder on /teach. The build lives in the history entry, so Back and reload return to it.
import { copy, embedCode, linkTo } from "./sharing.js";

const form = document.querySelector("#builder");
const tools = form.querySelector(".tools");
const box = document.querySelector("#embed-code");
const menu = form.elements.lesson;
const boxes = [...form.querySelectorAll("[type=checkbox]")];
const nameOf = (input) => [input.closest("[data-lesson]")?.dataset.lesson, input.name, input.value].join();
let preview = document.querySelector("#preview");
let shown = {}; // The preview's settings and frame.

function address() {
  const ticked = (selector) => [...form.querySelectorAll(`${selector}:checked`)].map((input) => input.value).join();
  const hide = ticked(`[data-lesson="${menu.value}"] input`);
  return linkTo(menu.value, {
    ...shown,
    embed: 1,
    parts: ticked("[name=parts]"),
    hide,
    theme: form.elements.theme.value,
  });
}

async function currentAddress() {
  const asked = preview;
  const keys = await asked.contentWindow.shownKeys?.();
  if (keys && asked === preview) shown = keys;
  return address();
}

async function showCode() {
  const url = address();
  const frame = await embedCode(url, menu.selectedOptions[0].text, preview.contentDocument);
  const script = `\n<script src="${new URL("embed.js", location.href)}"></script>`;
  const code = form.elements.script.checked ? frame + script : frame;
  if (url.href === address().href) box.value = code;
  return code;
}

function remember() {
  const ticked = boxes.filter((input) => input.checked).map(nameOf);
  history.replaceState({ lesson: menu.value, theme: form.elements.theme.value, ticked, shown }, "");
}

function restore(build) {
  if (![...menu.options].some(({ value }) => value === build?.lesson)) return;
  [menu.value, form.elements.theme.value, shown] = [build.lesson, build.theme, build.shown];
  for (const input of boxes) input.checked = build.ticked.includes(nameOf(input));
}

// A new frame adds nothing to the browser's history; a new address in the old one would.
function showPreview() {
  for (const group of form.querySelectorAll("[data-lesson]")) group.hidden = group.dataset.lesson !== menu.value;
  const fresh = Object.assign(preview.cloneNode(), { src: address() });
  preview.replaceWith(fresh);
  preview = fresh;
  box.value = "";
  const follow = () => currentAddress().then(remember).then(showCode);
  preview.addEventListener("load", () => {
    fresh.contentWindow.addEventListener("lessonchange", follow);
    showCode().then(follow);
  });
}

form.addEventListener("change", async ({ target }) => {
  if (!form.querySelector("[name=parts]:checked")) target.checked = true;
  if (target === menu) shown = {};
  else await currentAddress();
  remember();
  (target.name === "script" ? showCode : showPreview)();
});
tools.querySelector("[data-tool=link]").addEventListener("click", () => copy(currentAddress().then(String), tools));
tools.querySelector("[data-tool=embed]").addEventListener("click", () => copy(currentAddress().then(showCode), tools));
document.querySelector("#loopback").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
restore(history.state);
showPreview();
