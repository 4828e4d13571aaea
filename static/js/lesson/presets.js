// Presets, "try this" steps and reset. Each sets every control, and a note by the demo says what to look for.
import { stillness } from "../common.js";

function hideGuides() {
  for (const guide of document.querySelectorAll(".guide")) guide.hidden = true;
  for (const demo of document.querySelectorAll(".guided")) demo.classList.remove("guided");
}

function showGuide(demo, button) {
  const guide = demo.querySelector(".guide");
  const text = document.createElement("p");
  text.append(Object.assign(document.createElement("strong"), { textContent: `${button.textContent}. ` }));
  text.append(...document.getElementById(button.getAttribute("aria-describedby")).cloneNode(true).childNodes);
  const back = Object.assign(document.createElement("button"), { type: "button" });
  back.textContent = button.dataset.step ? "Back to the steps" : "Close";
  back.addEventListener("click", () => {
    hideGuides();
    button.focus();
  });
  guide.replaceChildren(text, back);
  guide.classList.remove("outdated");
  guide.hidden = false;
}

export function startPresets(settings) {
  const apply = (changes) => {
    hideGuides();
    settings.change({ ...settings.start, ...changes }, { replay: true });
  };
  settings.addEventListener("change", () => {
    for (const guide of document.querySelectorAll(".guide")) guide.classList.add("outdated");
  });
  document.querySelector("#reset")?.addEventListener("click", () => apply({}));
  for (const button of document.querySelectorAll("[data-set]")) {
    button.addEventListener("click", () => {
      const demo = document.querySelector(`#demo-${button.dataset.demo}`);
      apply(JSON.parse(button.dataset.set));
      showGuide(demo, button);
      demo.classList.toggle("guided", Boolean(button.dataset.step));
      if (!button.dataset.step) return demo.querySelector(".guide").scrollIntoView({ block: "nearest" });
      demo.focus({ preventScroll: true });
      demo.scrollIntoView({ behavior: stillness.matches ? "auto" : "smooth" });
    });
  }
}
