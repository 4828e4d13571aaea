// Keeps the page's state in its history entry, for Back and reload, and makes links to it.
// An embed's address stays the instructor's link: the student's values go beside it.
import { tellHost } from "../site/host.js";
import { linkTo } from "../site/sharing.js";

const INTERVAL = 350; // Safari allows 100 changes of address in 30 seconds.
const LAYOUT_KEYS = ["embed", "parts", "hide", "theme"];

// {values, frame, files}, as the student left this entry.
export const remembered = { ...history.state };

export class Address {
  #timer = null;
  #isOutdated = false;
  #told = null;

  constructor(setup, settings, player) {
    Object.assign(this, { setup, settings, player });
    const given = [...new URLSearchParams(location.search)].map(([key, value]) => [key.toLowerCase(), value]);
    this.layout = Object.fromEntries(given.filter(([key]) => LAYOUT_KEYS.includes(key)));
    settings.addEventListener("accept", () => this.remember());
    player.addEventListener("seek", () => this.remember());
    addEventListener("popstate", () => this.remember()); // A jump within the page has an entry of its own.
  }

  // Every setting is written, so that a link keeps its meaning if a default ever changes.
  keys(values = this.settings.latest) {
    return { ...values, frame: this.player.pausedAt };
  }

  link(layout = {}, values = this.settings.latest) {
    return linkTo(location.pathname, { ...this.keys(values), ...this.layout, ...layout });
  }

  remember(extras = {}) {
    Object.assign(remembered, extras);
    this.#isOutdated = true;
    if (!this.#timer) this.#write();
  }

  #write() {
    this.#timer = this.#isOutdated ? setTimeout(() => this.#write(), INTERVAL) : null;
    if (!this.#isOutdated) return;
    this.#isOutdated = false;
    const { values } = this.settings;
    if (this.setup.embed) history.replaceState({ ...remembered, values, frame: this.player.pausedAt }, "");
    else history.replaceState(remembered, "", this.link({}, values) + location.hash);
    dispatchEvent(new Event("lessonchange")); // For the builder on /teach.

    if (JSON.stringify(values) === this.#told) return;
    this.#told = JSON.stringify(values);
    tellHost({ subject: "lattice-tutor.state", version: 1, lesson: this.setup.lesson, values });
  }
}
