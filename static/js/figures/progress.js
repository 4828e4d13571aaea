// The progress bar of a long run, with the button that stops all of the page's work.
export class Progress {
  #text = "";

  constructor(element, toggleStop) {
    [this.bar, this.label, this.button] = element.children;
    this.button.addEventListener("click", toggleStop);
  }

  apply({ fraction, text }) {
    this.bar.value = fraction;
    this.#text = text;
  }

  clear() {
    this.apply({ fraction: 0, text: "" });
  }

  showWork({ areDone, isStopped, isCatchingUp }) {
    const canResume = isStopped && !areDone;
    this.button.disabled = areDone;
    this.button.textContent = canResume ? "Resume" : "Stop";
    if (canResume) this.label.textContent = this.bar.value ? `Stopped: ${this.#text}` : "Stopped before any result";
    else this.label.textContent = isCatchingUp ? "The server is catching up" : this.#text;
  }
}
