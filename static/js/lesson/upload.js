// Sends a student's files over the socket, a piece at a time. They stay in this session's memory only.
import { showProblems } from "./problems.js";

const PIECE = 750_000;

export class Upload {
  #kept = []; // The last files that the server could read: a new session needs them again.
  #underWay = new Map(); // By number. The newest replaces the others, unless they are already done.
  #newest = 0;

  constructor(control, connection, onRead) {
    Object.assign(this, { connection, onRead, key: control.dataset.key });
    [, this.input, this.status, this.remove] = control.children;
    this.input.addEventListener("change", () => {
      if (this.input.files.length) this.#start([...this.input.files]);
      this.input.value = "";
    });
    this.remove.addEventListener("click", () => {
      this.#keep([]);
      this.#start([]);
    });
    document.querySelectorAll("a[href^='files/']").forEach((link) => this.#offerToLoad(link));
  }

  // Returns whether the page must wait for the files before it asks for a picture.
  resend() {
    const files = this.#underWay.get(this.#newest) ?? this.#kept;
    if (files.length) this.#start(files);
    return files.length > 0;
  }

  async receive({ number, received, done, problem }) {
    if (done) this.#keep(this.#underWay.get(number));
    if (number !== this.#newest) return;
    if (done || problem) return this.#finish(problem);
    const all = new Blob(this.#underWay.get(number));
    this.status.textContent = `Sending: ${Math.round((100 * received) / all.size)} %`;
    try {
      this.#send({ number, offset: received, piece: await all.slice(received, received + PIECE).arrayBuffer() });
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
    showProblems("input", []);
    this.#underWay.set(++this.#newest, files);
    this.#send({ number: this.#newest, files: files.map(({ name, size }) => [name, size]) });
  }

  #send(content) {
    this.connection.send({ kind: "upload", key: this.key, ...content });
  }

  #keep(files) {
    this.#kept = files;
    this.remove.hidden = !files.length;
  }

  #finish(problem) {
    if (problem) showProblems("input", [problem]);
    this.#underWay.clear();
    this.status.textContent = "";
    this.onRead();
  }
}
