// What every page does, with or without a session.
import { isRightAnywhere } from "./site/answers.js";
import { reportHeight } from "./site/host.js";
import { startQuestions } from "./site/questions.js";
import { save } from "./site/storage.js";

// prose.py marks the text's own formulas, code and numbers. These are the ones that the scripts write.
const NOT_TO_TRANSLATE = "pre, textarea, output, .position, .progress span, .table > div";

// theme.js applies the choice.
function startThemeSwitch(button) {
  const { dataset } = document.documentElement;
  const showTheme = () => button.setAttribute("aria-pressed", dataset.theme === "dark");
  button.addEventListener("click", () => {
    dataset.chosenTheme = dataset.theme === "dark" ? "light" : "dark";
    save("theme", dataset.chosenTheme);
    document.dispatchEvent(new Event("themechoice"));
  });
  document.addEventListener("themechange", showTheme);
  showTheme();
}

function closeWhenLeft(menu) {
  document.addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)));
  document.addEventListener("keydown", (event) => (menu.open &&= event.key !== "Escape"));
}

function showProgress(badge) {
  const questions = badge.dataset.questions.split(" ");
  const right = questions.filter((question) => isRightAnywhere(badge.dataset.progress, question)).length;
  const done = right === questions.length ? " ✓" : "";
  const dot = badge.previousSibling ? " · " : "";
  badge.textContent = right ? `${dot}${right} of ${questions.length} questions right${done}` : "";
}

document.querySelectorAll("#theme").forEach(startThemeSwitch);
for (const element of document.querySelectorAll(NOT_TO_TRANSLATE)) element.translate = false;
document.querySelectorAll("details.menu").forEach(closeWhenLeft);
addEventListener("pageshow", () => document.querySelectorAll("[data-progress]").forEach(showProgress));
if (document.querySelector(".question")) startQuestions(JSON.parse(document.querySelector("#setup").textContent));
reportHeight();
