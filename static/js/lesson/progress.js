// The progress bar of a long run, with its stop button.
export class Progress {
  constructor(element, toggleStop) {
    [this.bar, this.text, this.button] = element.children;
    this.button.addEventListener("click", toggleStop);
  }

  apply({ fraction, text }) {
    this.bar.value = fraction;
    this.text.textContent = text;
  }

  clear() {
    this.apply({ fraction: 0, text: "" });
  }

  showRun(run) {
    this.button.disabled = !run || run.done;
    this.button.textContent = run?.stopped && !run.done ? "Resume" : "Stop";
  }
}
