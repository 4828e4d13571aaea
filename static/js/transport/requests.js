// Sends changes to the server, one request at a time: during a drag, the newest values go as soon as the
// last ones have their picture. The page therefore keeps up with the finger, and the last value wins.
import { showProblems } from "../controls/problems.js";

export class Requests {
  #number = 0;
  #isOpen = false;
  #isDue = false;
  #awaited = new Set();
  #replay = false;

  constructor({ settings, connection, streams, player, onState }) {
    Object.assign(this, { settings, connection, streams, player, onState });
    settings.addEventListener("change", ({ detail }) => {
      this.#replay ||= detail.replay;
      streams.isStopped = false;
      showProblems("input", []);
      this.ask();
    });
  }

  get areAnswered() {
    return !this.#isDue && !this.#awaited.size;
  }

  // With `resume`, a new session takes over the runs that the page holds, and does not start them again.
  open({ resume = false } = {}) {
    if (this.#isOpen) return this.ask();
    if (resume) this.connection.send({ kind: "resume", values: this.settings.values, runs: this.streams.handOver() });
    this.#isOpen = true;
    this.#awaited.clear();
    this.settings.resendAll();
    this.ask();
  }

  close() {
    this.#isOpen = false;
  }

  ask() {
    this.#isDue = true;
    this.#sendIfFree();
  }

  receiveState(state) {
    this.settings.accept(state);
    if (state.problems.length) showProblems("input", state.problems);
    this.onState(state);
    for (const [stream, speed] of Object.entries(state.restarted)) {
      this.streams.restart(stream, state.request, speed === "study");
      if (speed === "quick") this.#awaited.add(stream);
    }
    this.streams.goOn();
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
    if (this.#replay && this.areAnswered) {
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
    document.body.dataset.busy = !this.areAnswered;
  }
}
