// The message box for values that were refused and runs that failed.
const box = document.querySelector("#problems");

export function showProblems(problems) {
  const items = problems.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  box.querySelector("ul").replaceChildren(...items);
  box.hidden = !problems.length;
}

box.querySelector("button").addEventListener("click", () => showProblems([]));
