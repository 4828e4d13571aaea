// Presets, "try this" steps and reset. Each sets the controls, and a note by the demo says what to look for.
import { stillness } from "../common.js";
import { tellHost } from "../site/host.js";

const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
const paintingKeys = [...document.querySelectorAll(".control.painting")].map(({ dataset }) => dataset.key);

function hideGuides() {
  for (const guide of document.querySelectorAll(".guide")) guide.hidden = true;
  for (const demo of document.querySelectorAll(".guided")) demo.classList.remove("guided");
}

function showGuide(demo, button, caveat) {
  const guide = demo.querySelector(".guide");
  const text = document.createElement("p");
  text.append(made("strong", { textContent: `${button.textContent}. ` }));
  text.append(...document.getElementById(button.getAttribute("aria-describedby")).cloneNode(true).childNodes);
  if (caveat) text.append(" ", made("em", { textContent: caveat }));
  const back = made("button", { type: "button", textContent: button.dataset.step ? "Back to the steps" : "Close" });
  back.addEventListener("click", () => {
    hideGuides();
    button.focus();
  });
  guide.replaceChildren(text, back);
  guide.classList.remove("outdated");
  guide.hidden = false;
}

// A note was written for the lesson's defaults, with the preset's changes.
function caveatFor(settings, changes) {
  if (settings.usesFiles) return "This note is about the simulation. Your files may give another result.";
  const meant = Object.entries({ ...settings.defaults, ...changes }).filter(([key]) => !paintingKeys.includes(key));
  const others = meant.filter(([key, value]) => settings.latest[key] !== value).map(([key]) => key);
  return others.length
    ? `This page has other values than the note assumes (${others.join(", ")}), so your result may differ.`
    : "";
}

function scrollTo(demo) {
  // Safari does not pass scrollIntoView out of a frame, but it does follow the focus.
  demo.focus({ preventScroll: parent === window });
  demo.scrollIntoView({ behavior: stillness.matches ? "auto" : "smooth" });
  if (demo.id === "demo-main") tellHost({ subject: "lti.scrollToTop" });
}

export function startPresets(settings, onReset) {
  // A painting is the student's work: only the instructor's own painting replaces it, and only on reset.
  const startWithout = (isKept) => Object.fromEntries(Object.entries(settings.start).filter(isKept));
  const apply = (values) => {
    hideGuides();
    settings.change(values, { replay: true });
  };
  settings.addEventListener("change", () => {
    for (const guide of document.querySelectorAll(".guide")) guide.classList.add("outdated");
  });
  document.querySelector("#reset")?.addEventListener("click", () => {
    apply(startWithout(([key, value]) => !paintingKeys.includes(key) || value));
    onReset();
  });

  for (const button of document.querySelectorAll("[data-set]")) {
    const changes = JSON.parse(button.dataset.set);
    const demo = document.querySelector(`#demo-${button.dataset.demo}`);
    button.addEventListener("click", () => {
      apply({ ...startWithout(([key]) => !paintingKeys.includes(key)), ...changes });
      showGuide(demo, button, caveatFor(settings, changes));
      demo.classList.toggle("guided", Boolean(button.dataset.step));
      if (button.dataset.step) scrollTo(demo);
      else demo.querySelector(".guide").scrollIntoView({ block: "nearest" });
    });
    settings.addEventListener("accept", () => {
      button.disabled = settings.usesFiles && settings.unused.some((key) => key in changes);
      button.title = button.disabled ? "This changes the simulation. Remove your files to try it." : "";
    });
  }
  let usedFiles = false;
  settings.addEventListener("accept", () => {
    if (settings.usesFiles !== usedFiles) hideGuides();
    usedFiles = settings.usesFiles;
  });
}
