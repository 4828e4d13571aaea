// What every page does, with or without a session.
import { reportHeight } from "./host.js";
import { startQuestions } from "./questions.js";
import { loadAnswers, save } from "./storage.js";

function startThemeSwitch(button) {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const announce = () => {
    button?.setAttribute("aria-pressed", isDark());
    document.dispatchEvent(new Event("themechange"));
  };
  button?.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    save("theme", root.dataset.theme);
    announce();
  });
  system.addEventListener("change", announce);
  announce();
}

function closeWhenLeft(menu) {
  document.addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)));
  document.addEventListener("keydown", (event) => (menu.open &&= event.key !== "Escape"));
}

function showProgress(badge) {
  const answers = loadAnswers(badge.dataset.progress);
  const questions = badge.dataset.questions.split(" ");
  const right = questions.filter((question) => answers[question]?.correct).length;
  const done = right === questions.length ? " ✓" : "";
  badge.textContent = right ? ` · ${right} of ${questions.length} questions right${done}` : "";
}

startThemeSwitch(document.querySelector("#theme"));
document.querySelectorAll("details.menu").forEach(closeWhenLeft);
addEventListener("pageshow", () => document.querySelectorAll("[data-progress]").forEach(showProgress));
if (document.querySelector(".question")) startQuestions(JSON.parse(document.querySelector("#setup").textContent));
reportHeight();
