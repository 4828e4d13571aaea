// Sends a student's files over the socket, a piece at a time. They stay in this session's memory only.
import { showProblems } from "./problems.js";

const PIECE = 750_000;

export class Upload {
  #kept = []; // The last files that the server could read: a new session needs them again.
  #files = [];

  constructor(control, connection, onRead) {
    Object.assign(this, { connection, onRead, key: control.dataset.key });
    [, this.input, this.status, this.remove] = control.children;
    this.input.addEventListener("change", () => {
      if (!this.input.files.length) return;
      showProblems([]);
      this.#start([...this.input.files]);
      this.input.value = "";
    });
    this.remove.addEventListener("click", () => this.#start([]));
    document.querySelectorAll("a[href^='files/']").forEach((link) => this.#offerToLoad(link));
  }

  // Returns whether the page must wait for the files before it asks for a picture.
  resend() {
    const files = this.#files.length ? this.#files : this.#kept;
    if (files.length) this.#start(files);
    return files.length > 0;
  }

  async receive({ received, done, problem }) {
    if (done || problem) return this.#finish(problem);
    const all = new Blob(this.#files);
    this.status.textContent = `Sending: ${Math.round((100 * received) / all.size)} %`;
    try {
      const piece = await all.slice(received, received + PIECE).arrayBuffer();
      this.connection.send({ kind: "upload", key: this.key, piece });
    } catch {
      this.#finish("The files have changed or moved since you chose them. Please choose them again.");
    }
  }

  // Saves the student from downloading a sample only to upload it again.
  #offerToLoad(link) {
    const name = link.pathname.split("/").at(-1);
    const button = Object.assign(document.createElement("button"), { type: "button", className: "load" });
    Object.assign(button, { textContent: "Load", ariaLabel: `Load ${name}` });
    button.addEventListener("click", async () => {
      this.#start([new File([await (await fetch(link.href)).blob()], name)]);
      const isAbove = (demo) => demo.compareDocumentPosition(link) & Node.DOCUMENT_POSITION_FOLLOWING;
      [...document.querySelectorAll(".demo")].findLast(isAbove).scrollIntoView();
    });
    link.after(" ", button);
  }

  #start(files) {
    this.#files = files;
    this.connection.send({ kind: "upload", key: this.key, files: files.map(({ name, size }) => [name, size]) });
  }

  #finish(problem) {
    if (problem) showProblems([problem]);
    else this.#kept = this.#files;
    this.#files = [];
    this.status.textContent = "";
    this.remove.hidden = !this.#kept.length;
    this.onRead();
  }
}
