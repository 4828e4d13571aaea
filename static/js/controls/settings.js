// The lesson's settings: those that the server has accepted, and the changes that it has yet to answer.
export class Settings extends EventTarget {
  #waiting = {};
  #sent = {};
  unused = []; // Controls with no effect in this state.
  usesFiles = false;

  constructor({ values, defaults, standIns, hidden, embed }, restored = {}) {
    super();
    Object.assign(this, { values: { ...values, ...restored }, defaults, standIns, hidden });
    // In a course page, "reset" and the presets start from the instructor's link.
    this.start = embed ? values : defaults;
  }

  // What the controls show, accepted yet or not.
  get latest() {
    return { ...this.values, ...this.#sent, ...this.#waiting };
  }

  get areAnswered() {
    return Object.keys({ ...this.#sent, ...this.#waiting }).length === 0;
  }

  isPending(key) {
    return key in this.#waiting;
  }

  // `continues` marks the rest of a stroke, which is undone with its start.
  change(changes, { replay = false, continues = false } = {}) {
    const before = this.latest;
    const allowed = Object.entries(changes).filter(([key]) => !this.hidden.includes(key));
    Object.assign(this.#waiting, Object.fromEntries(allowed));
    this.dispatchEvent(new CustomEvent("change", { detail: { replay, continues, before } }));
  }

  takeChanges() {
    [this.#sent, this.#waiting] = [this.#waiting, {}];
    return this.#sent;
  }

  // A new session knows nothing.
  resendAll() {
    this.#waiting = this.latest;
  }

  accept({ values, unused = this.unused, usesFiles = this.usesFiles, standIns = this.standIns }) {
    const answered = Object.keys(this.#sent);
    Object.assign(this.values, values);
    Object.assign(this, { unused, usesFiles, standIns });
    this.#sent = {};
    this.dispatchEvent(new CustomEvent("accept", { detail: answered }));
  }
}
