// Checks answers, shows each option's own feedback, and remembers progress.
import { plainText } from "./common.js";
import { download, toCsv } from "./files.js";
import { tellHost } from "./host.js";
import { loadAnswers, saveAnswers } from "./storage.js";

function toNumber(text) {
  const plain = text.replace(/[−–]/g, "-").replace(",", ".").trim();
  return plain === "" ? NaN : Number(plain);
}

function feedbackFor(form, answer) {
  const options = [...form.querySelectorAll("[data-answer]")];
  if (!form.dataset.tolerance) return options.find((option) => option.dataset.answer === answer);
  const value = toNumber(answer);
  if (!Number.isFinite(value)) return form.querySelector("[data-unreadable]");
  const isNear = (option) => Math.abs(toNumber(option.dataset.answer) - value) <= Number(form.dataset.tolerance);
  return options.find(isNear) ?? form.querySelector("[data-otherwise]");
}

function reveal(form, answer) {
  const feedback = feedbackFor(form, answer);
  for (const each of form.querySelectorAll(".feedback")) each.hidden = each !== feedback;
  return feedback;
}

function summary(lesson, forms) {
  const answers = loadAnswers(lesson);
  const rows = forms.map((form) => {
    const saved = answers[form.dataset.question];
    const chosen = form.querySelectorAll(".option")[saved?.answer - 1];
    const answer = !saved ? "" : chosen ? plainText(chosen) : toNumber(saved.answer);
    const result = !saved ? "not answered" : saved.correct ? "right" : "wrong";
    return [lesson, plainText(form.querySelector("legend")), answer, result, saved?.attempts ?? 0];
  });
  return toCsv([["lesson", "question", "answer", "result", "attempts"], ...rows]);
}

export function startQuestions({ lesson }) {
  const forms = [...document.querySelectorAll(".question")];
  for (const form of forms) {
    const { question } = form.dataset;
    const saved = loadAnswers(lesson)[question];
    if (saved) {
      form.elements.answer.value = saved.answer;
      reveal(form, saved.answer);
    }
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const answer = form.elements.answer.value;
      const feedback = reveal(form, answer);
      if ("unreadable" in feedback.dataset) return;
      const answers = loadAnswers(lesson);
      const correct = feedback.classList.contains("right");
      const attempts = (answers[question]?.attempts ?? 0) + 1;
      saveAnswers(lesson, { ...answers, [question]: { answer, correct, attempts } });
      tellHost({ subject: "lattice-tutor.answer", version: 1, lesson, question, correct, attempts });
    });
  }
  document.querySelector("#download-answers").addEventListener("click", () => {
    download(`${lesson}-answers.csv`, summary(lesson, forms));
  });
}
