// Hands the updates of each stream to their targets. A target has `apply(update, isFirst)` and `clear()`.
import { showProblems } from "./problems.js";

const ARRAYS = { uint8: Uint8Array, float64: Float64Array };

function unpack({ updates, arrays }) {
  const revive = (_, value) => (value?.dtype ? new ARRAYS[value.dtype](arrays, value.offset, value.length) : value);
  return JSON.parse(updates, revive);
}

export class Streams {
  #runs = new Map();

  constructor({ connection, targets, onUpdate }) {
    Object.assign(this, { connection, targets, onUpdate });
  }

  restart(name, request, { keepStopped }) {
    const previous = this.#runs.get(name);
    const stale = new Set([...(previous?.stale ?? []), ...(previous?.written ?? [])]);
    const stopped = keepStopped && Boolean(previous?.stopped);
    this.#runs.set(name, { name, request, stale, stopped, written: new Set(), done: false, idle: false });
    this.#showActivity();
  }

  get areDone() {
    return [...this.#runs.values()].every((run) => run.done);
  }

  isCurrent(batch) {
    return this.#runs.get(batch.stream)?.request === batch.request;
  }

  receive(batch) {
    const run = this.#runs.get(batch.stream);
    run.done = batch.done;
    run.idle = true;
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

  // The server computes only what the page asks for, so to stop a run is to stop asking.
  toggleStop() {
    const run = this.#runWithProgress();
    run.stopped = !run.stopped;
    this.#askForMore(run);
    this.#showActivity();
  }

  #askForMore(run) {
    if (run.done || run.stopped || !run.idle) return;
    run.idle = false;
    this.connection.send({ kind: "more", stream: run.name, request: run.request });
  }

  #runWithProgress() {
    return [...this.#runs.values()].find((run) => run.written.has("progress") || run.stale.has("progress"));
  }

  #showActivity() {
    const runs = [...this.#runs.values()];
    const stale = new Set(runs.flatMap((run) => [...run.stale]).flatMap((name) => this.targets.get(name)?.elements ?? []));
    for (const element of new Set([...document.querySelectorAll(".stale"), ...stale])) element.classList.toggle("stale", stale.has(element));
    this.targets.get("progress")?.showRun(this.#runWithProgress());
    document.body.dataset.streaming = runs.some((run) => !run.done && !run.stopped);
  }
}
