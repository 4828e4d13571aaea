// The message box. Each source, such as the student's input or one stream, keeps its own messages in it.
import { stickToScreen } from "../site/host.js";

const box = document.querySelector("#problems");
const bySource = new Map([["input", [...box.querySelectorAll("li")].map((item) => item.textContent)]]);

export function showProblems(source, problems) {
  if (!problems.length && !bySource.get(source)?.length) return;
  bySource.set(source, problems);
  const all = [...bySource.values()].flat();
  box
    .querySelector("ul")
    .replaceChildren(...all.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  box.hidden = !all.length;
}

stickToScreen(box.closest(".alerts"));
box.querySelector("button").addEventListener("click", () => {
  for (const source of bySource.keys()) showProblems(source, []);
});
