// Sends a student's files over the socket, a piece at a time. The server holds them in this session's memory only.
import { remembered } from "../controls/address.js";
import { showProblems } from "../controls/problems.js";
import { dropFromShelf, putOnShelf, takeFromShelf } from "./shelf.js";

const PIECE = 750_000;

export class Upload {
  #kept = []; // The last files that the server could read: a new session needs them again.
  #underWay = new Map(); // By number. The newest replaces the others, unless they are already done.
  #newest = 0;

  constructor(control, { connection, address, onRead }) {
    Object.assign(this, { connection, address, onRead, key: control.dataset.key });
    [, this.input, this.status, this.remove] = control.children;
    this.input.addEventListener("change", () => {
      if (this.input.files.length) this.#start([...this.input.files]);
      this.input.value = "";
    });
    this.remove.addEventListener("click", () => {
      this.#keep([]);
      this.#start([]);
    });
    for (const link of document.querySelectorAll("a[href^='files/']")) this.#offerToLoad(link);
  }

  // After Back or reload.
  async restore() {
    const { time, name } = remembered.files ?? {};
    this.#kept = (await takeFromShelf(time ?? 0)) ?? [];
    this.remove.hidden = !this.#kept.length;
    if (!time || this.#kept.length) return;
    showProblems("files", [
      `This browser did not keep your files (${name}), so the page shows a simulation. Please choose them again.`,
    ]);
  }

  // Returns whether the page must wait for the files before it asks for a picture.
  resend() {
    const isNeeded = this.#underWay.has(this.#newest) || this.#kept.length > 0;
    if (isNeeded) this.#start(this.#underWay.get(this.#newest) ?? this.#kept);
    return isNeeded;
  }

  async receive({ number, received, done, problem }) {
    if (done) this.#keep(this.#underWay.get(number));
    if (number !== this.#newest) return;
    if (done || problem) return this.#finish(problem);
    const all = new Blob(this.#underWay.get(number));
    this.status.textContent = `Sending: ${Math.round((100 * received) / all.size)} %`;
    try {
      this.#send({ number, offset: received, payload: await all.slice(received, received + PIECE).arrayBuffer() });
    } catch {
      this.#finish("The files have changed or moved since you chose them. Please choose them again.");
    }
  }

  // Saves the student from downloading a sample only to upload it again.
  #offerToLoad(link) {
    const name = link.pathname.split("/").at(-1);
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      className: "load",
      textContent: "Load",
    });
    button.setAttribute("aria-label", `Load ${name}`);
    button.addEventListener("click", async () => {
      const response = await fetch(link.href).catch(() => null);
      if (!response?.ok) return showProblems("files", [`${name} could not be fetched. Please try again.`]);
      this.#start([new File([await response.blob()], name)]);
      const isAbove = (demo) => demo.compareDocumentPosition(link) & Node.DOCUMENT_POSITION_FOLLOWING;
      [...document.querySelectorAll(".demo")].findLast(isAbove).scrollIntoView();
    });
    link.after(" ", button);
  }

  #start(files) {
    showProblems("files", []);
    this.#underWay.set(++this.#newest, files);
    this.#send({ number: this.#newest, files: files.map(({ name, size }) => [name, size]) });
  }

  #send(content) {
    this.connection.send({ kind: "upload", key: this.key, ...content });
  }

  #keep(files) {
    if (files === this.#kept) return;
    this.#kept = files;
    this.remove.hidden = !files.length;
    if (remembered.files) dropFromShelf(remembered.files.time);
    const time = Date.now();
    if (files.length) putOnShelf(time, files);
    this.address.remember({
      files: files.length ? { time, name: files[0].name + (files.length > 1 ? ", …" : "") } : null,
    });
  }

  #finish(problem) {
    if (problem) showProblems("files", [problem]);
    this.#underWay.clear();
    this.status.textContent = "";
    this.onRead();
  }
}
