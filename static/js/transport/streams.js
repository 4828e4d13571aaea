// Hands the updates of each stream to their targets. A target has `apply(update, isFirst)` and `clear()`.
import { showProblems } from "../controls/problems.js";

const ARRAYS = { uint8: Uint8Array, float64: Float64Array };

function unpack({ updates, payload }) {
  const revive = (_, value) => (value?.dtype ? new ARRAYS[value.dtype](payload, value.offset, value.length) : value);
  return JSON.parse(updates, revive);
}

export class Streams {
  #runs = new Map();
  isStopped = false;

  constructor({ connection, targets, onUpdate }) {
    Object.assign(this, { connection, targets, onUpdate });
  }

  get #all() {
    return [...this.#runs.values()];
  }

  get areDone() {
    return this.#all.every((run) => run.done);
  }

  get arePicturesComing() {
    return !this.isStopped && this.#all.some((run) => !run.done && !run.isStudy);
  }

  // A new session computes an unfinished run again, and sends only the steps that the page lacks.
  get isCatchingUp() {
    return this.#all.some((run) => run.isCatchingUp);
  }

  // What the page has of each run, for a new session to take over.
  handOver() {
    for (const run of this.#all) run.idle = true;
    return Object.fromEntries(this.#all.map(({ name, request, steps, done }) => [name, { request, steps, done }]));
  }

  restart(name, request, isStudy) {
    const previous = this.#runs.get(name);
    const stale = new Set([...(previous?.stale ?? []), ...(previous?.written ?? [])]);
    this.#runs.set(name, { name, request, isStudy, stale, written: new Set(), steps: 0, done: false, idle: false });
  }

  isCurrent(batch) {
    return this.#runs.get(batch.stream)?.request === batch.request;
  }

  receive(batch) {
    const run = this.#runs.get(batch.stream);
    Object.assign(run, { done: batch.done, idle: true, isCatchingUp: !batch.done && batch.steps < run.steps });
    run.steps = Math.max(run.steps, batch.steps);
    this.#askForMore(run);

    const updates = unpack(batch);
    showProblems(run.name, batch.problem ? [batch.problem] : []);
    // A run that fails outright leaves the last good result on the page, dimmed.
    if (updates.length || !batch.problem) {
      for (const name of run.stale) if (!updates.some(({ target }) => target === name)) this.targets.get(name)?.clear();
      run.stale.clear();
    }
    for (const update of updates) {
      this.targets.get(update.target)?.apply(update, !run.written.has(update.target));
      run.written.add(update.target);
    }
    this.#showActivity();
    this.onUpdate();
  }

  // The server computes only what the page asks for, so to stop is to stop asking.
  toggleStop() {
    this.isStopped = !this.isStopped;
    this.goOn();
  }

  goOn() {
    for (const run of this.#all) this.#askForMore(run);
    this.#showActivity();
  }

  #askForMore(run) {
    if (run.done || this.isStopped || !run.idle) return;
    run.idle = false;
    this.connection.send({ kind: "more", stream: run.name, request: run.request });
  }

  #showActivity() {
    const stale = new Set(
      this.#all.flatMap((run) => [...run.stale]).flatMap((name) => this.targets.get(name)?.elements ?? []),
    );
    for (const element of new Set([...document.querySelectorAll(".stale"), ...stale]))
      element.classList.toggle("stale", stale.has(element));
    this.targets.get("progress")?.showWork(this);
    document.body.dataset.streaming = !this.areDone && !this.isStopped;
  }
}
