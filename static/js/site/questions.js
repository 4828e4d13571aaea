// Checks answers, shows each option's own feedback, and remembers progress.

import { plainText } from "../common.js";
import { loadAnswers, placeOf, saveAnswer } from "./answers.js";
import { download, toCsv } from "./files.js";
import { tellHost } from "./host.js";
import { isWithin, readNumber } from "./typed-answers.js";

// Both kinds of question give {value, feedback} for an answer, or {problem} if it cannot be marked.
function markChoice(form, answer) {
  const option = form.querySelectorAll(".option")[answer - 1];
  if (!option) return { problem: "Please choose an answer." };
  return { value: plainText(option), feedback: form.querySelectorAll("[data-answer]")[answer - 1] };
}

function markNumber(form, answer) {
  const { unit, tolerance } = form.dataset;
  const options = [...form.querySelectorAll("[data-answer]")];
  const targets = options.map(({ dataset }) => readNumber(dataset.answer, { unit }).value);
  const { value, problem } = readNumber(answer, {
    unit,
    hasThousands: targets.some((target) => Math.abs(target) >= 1000),
  });
  if (problem) return { problem };
  const near = options.find((_, index) => isWithin(value, targets[index], Number(tolerance)));
  return { value, feedback: near ?? form.querySelector("[data-otherwise]") };
}

function mark(form, answer) {
  const marked = (form.dataset.tolerance ? markNumber : markChoice)(form, answer);
  return { ...marked, correct: marked.feedback?.matches(".right") };
}

function show(form, { feedback, problem = "" }) {
  for (const each of form.querySelectorAll(".feedback")) each.hidden = each !== feedback;
  Object.assign(form.querySelector("[data-problem]"), { hidden: !problem, textContent: problem });
}

function check(form, { lesson, progress }, place) {
  const { question, savedAs } = form.dataset;
  const answer = form.elements.answer.value;
  const marked = mark(form, answer);
  show(form, marked);
  const { value, correct, problem } = marked;
  const saved = loadAnswers(progress, place)[savedAs];
  const isRepeat = saved && mark(form, saved.answer).value === value && saved.correct === correct;
  if (problem || isRepeat) return;
  const attempts = (saved?.attempts ?? 0) + 1;
  saveAnswer(progress, place, savedAs, { answer, correct, attempts, first: saved ? saved.first : answer });
  tellHost({ subject: "lattice-tutor.answer", version: 1, lesson, question, correct, attempts });
}

function summary(forms, { lesson, progress }, place) {
  const answers = loadAnswers(progress, place);
  const rows = forms.map((form) => {
    const describe = (answer) => {
      if (answer === undefined) return ["", "not answered"];
      if (answer === null) return ["", "not recorded"];
      const { value, correct } = mark(form, answer);
      return [value ?? answer, correct ? "right" : "wrong"];
    };
    const { answer, attempts = 0, first } = answers[form.dataset.savedAs] ?? {};
    return [lesson, plainText(form.querySelector("legend")), ...describe(answer), attempts, ...describe(first)];
  });
  return toCsv([["lesson", "question", "answer", "result", "attempts", "first_answer", "first_result"], ...rows]);
}

export function startQuestions(setup) {
  const place = placeOf(setup);
  const forms = [...document.querySelectorAll(".question")];
  const answers = loadAnswers(setup.progress, place);
  for (const form of forms) {
    const saved = answers[form.dataset.savedAs];
    if (saved) {
      form.elements.answer.value = saved.answer;
      show(form, mark(form, saved.answer));
    }
    form.addEventListener("input", () => show(form, {}));
    // Enter clicks this button too. A sandbox without allow-forms lets the click through, but no "submit".
    form.querySelector("[type=submit]").addEventListener("click", (event) => {
      event.preventDefault();
      check(form, setup, place);
    });
  }
  document.querySelector("#download-answers").addEventListener("click", () => {
    download(`${setup.lesson}-answers.csv`, summary(forms, setup, place));
  });
}
