// The embed builder on /teach.
import { copy, embedCode } from "./sharing.js";

const form = document.querySelector("#builder");
const preview = document.querySelector("#preview");
const tools = form.querySelector(".tools");
const box = document.querySelector("#embed-code");
const menu = form.elements.lesson;
let values = {};

function address() {
  const ticked = (selector) => [...form.querySelectorAll(`${selector}:checked`)].map((input) => input.value).join();
  const layout = { embed: 1, parts: ticked("[name=parts]"), hide: ticked(`[data-lesson="${menu.value}"] input`) };
  const entries = Object.entries({ ...values, ...layout }).filter(([, value]) => value !== "");
  return new URL(`${menu.value}?${new URLSearchParams(entries)}`.replaceAll("%2C", ","), location.href);
}

function showCode() {
  const script = `\n<script src="${new URL("embed.js", location.href)}"></script>`;
  const frame = embedCode(address(), menu.selectedOptions[0].text, preview.clientHeight);
  box.value = form.elements.script.checked ? frame + script : frame;
}

function showPreview() {
  for (const group of form.querySelectorAll("[data-lesson]")) group.hidden = group.dataset.lesson !== menu.value;
  preview.src = address();
  showCode();
}

form.addEventListener("change", ({ target }) => {
  if (target === menu) values = {};
  if (!form.querySelector("[name=parts]:checked")) target.checked = true;
  (target.name === "script" ? showCode : showPreview)();
});
addEventListener("message", ({ data, source }) => {
  if (source !== preview.contentWindow || data.subject !== "lattice-tutor.state" || data.lesson !== menu.value) return;
  values = data.values;
  showCode();
});
new ResizeObserver(showCode).observe(preview);
tools.querySelector("[data-tool=link]").addEventListener("click", () => copy(address().href, tools));
tools.querySelector("[data-tool=embed]").addEventListener("click", () => {
  showCode();
  copy(box.value, tools);
});
document.querySelector("#loopback").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
showPreview();
