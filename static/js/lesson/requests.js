// Sends changes to the server, one request at a time: during a drag, the newest values go as soon as the
// last ones have their picture. The page therefore keeps up with the finger, and the last value wins.
import { showProblems } from "./problems.js";

export class Requests {
  #number = 0;
  #isOpen = false;
  #isDue = false;
  #awaited = new Set();
  #replay = false;
  #isResuming = false;

  constructor({ settings, connection, streams, player, onState }) {
    Object.assign(this, { settings, connection, streams, player, onState });
    settings.addEventListener("change", ({ detail }) => {
      this.#replay ||= detail.replay;
      showProblems("input", []);
      this.ask();
    });
  }

  open() {
    if (this.#isOpen) return this.ask();
    this.#isOpen = true;
    this.#awaited.clear();
    this.settings.resendAll();
    this.ask();
  }

  close() {
    this.#isOpen = false;
    this.#isResuming = true;
  }

  ask() {
    this.#isDue = true;
    this.#sendIfFree();
  }

  receiveState(state) {
    this.settings.accept(state.values);
    if (state.problems.length) showProblems("input", state.problems);
    if (state.unused) this.onState(state);
    for (const [stream, speed] of Object.entries(state.restarted)) {
      this.streams.restart(stream, state.request, { keepStopped: this.#isResuming });
      if (speed === "quick") this.#awaited.add(stream);
    }
    this.#isResuming = false;
    this.#arrived("");
  }

  receiveBatch(batch) {
    if (!this.streams.isCurrent(batch)) return;
    try {
      this.streams.receive(batch);
    } finally {
      this.#arrived(batch.stream);
    }
  }

  #arrived(stream) {
    this.#awaited.delete(stream);
    if (this.#replay && !this.#isDue && !this.#awaited.size) {
      this.#replay = false;
      this.player.replay();
    }
    this.#sendIfFree();
  }

  #sendIfFree() {
    if (this.#isOpen && this.#isDue && !this.#awaited.size) {
      this.#isDue = false;
      this.#awaited.add(""); // The server's answer to the request itself.
      const request = { kind: "set", request: ++this.#number, values: this.settings.takeChanges() };
      this.connection.send(request, { prompt: true });
    }
    document.body.dataset.busy = this.#isDue || this.#awaited.size > 0;
  }
}
