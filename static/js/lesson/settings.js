// The lesson's settings. The server checks every change; the address bar holds what it has accepted.
import { tellHost } from "../host.js";

const ADDRESS_INTERVAL = 350; // Safari allows 100 changes of address in 30 seconds.

export class Settings extends EventTarget {
  #waiting = {};
  #sent = {};
  #addressTimer = null;

  constructor({ lesson, values, defaults, hidden, embed }) {
    super();
    Object.assign(this, { lesson, values: { ...values }, hidden });
    // In a course page, "reset" and the presets start from the instructor's link.
    this.start = embed ? values : defaults;
  }

  // The latest value, accepted yet or not.
  get(key) {
    return this.#waiting[key] ?? this.#sent[key] ?? this.values[key];
  }

  isPending(key) {
    return key in this.#waiting;
  }

  change(changes, { replay = false } = {}) {
    const allowed = Object.entries(changes).filter(([key]) => !this.hidden.includes(key));
    Object.assign(this.#waiting, Object.fromEntries(allowed));
    this.dispatchEvent(new CustomEvent("change", { detail: { replay } }));
  }

  takeChanges() {
    [this.#sent, this.#waiting] = [this.#waiting, {}];
    return this.#sent;
  }

  // A new session knows nothing.
  resendAll() {
    this.#waiting = { ...this.values, ...this.#sent, ...this.#waiting };
  }

  accept(values) {
    const answered = Object.keys(this.#sent);
    Object.assign(this.values, values);
    this.#sent = {};
    this.dispatchEvent(new CustomEvent("accept", { detail: answered }));
    this.#writeAddressSoon();
  }

  // Every setting is written, so that a link keeps its meaning if a default ever changes.
  address(layout = {}) {
    const current = [...new URLSearchParams(location.search)].map(([key, value]) => [key.toLowerCase(), value]);
    const kept = Object.fromEntries(current.filter(([key]) => ["embed", "parts", "hide"].includes(key)));
    const entries = Object.entries({ ...this.values, ...kept, ...layout }).filter(([, value]) => value !== "");
    return new URL(`?${new URLSearchParams(entries)}${location.hash}`.replaceAll("%2C", ","), location.href);
  }

  #writeAddressSoon() {
    if (this.#addressTimer) return;
    const written = this.address().href;
    history.replaceState(null, "", written);
    tellHost({ subject: "lattice-tutor.state", version: 1, lesson: this.lesson, values: this.values });
    this.#addressTimer = setTimeout(() => {
      this.#addressTimer = null;
      if (this.address().href !== written) this.#writeAddressSoon();
    }, ADDRESS_INTERVAL);
  }
}
