// Plays the frames that have arrived, without the server, and redraws every view once per screen refresh.
import { stillness } from "../common.js";
import { onSlide } from "../controls/sliding.js";

const SECONDS_PER_RUN = 4;
const SLOWEST = 1.5;
const FASTEST = 30;

export class Player extends EventTarget {
  #timeline = { frames: 1, noun: "", names: [] };
  #position = 0; // In frames. Infinity stays on the last frame, however many there are.
  #isPlaying = false;
  #lastTick = null;
  #isScheduled = false;

  // With `pauseAt`, the next replay shows that frame instead.
  constructor(element, views, pauseAt) {
    super();
    Object.assign(this, { element, views, pauseAt });
    if (!element) return;
    this.slider = element.querySelector("[name=frame]");
    this.speed = element.querySelector("[name=speed]");
    onSlide(this.slider, () => this.#seek(this.slider.valueAsNumber));
    const on = (action, handler) => element.querySelector(`[data-action=${action}]`).addEventListener("click", handler);
    on("back", () => this.#seek(this.frame - 1));
    on("forward", () => this.#seek(this.frame + 1));
    on("play", () => (this.#isPlaying ? this.#seek(this.frame) : this.#play()));
    this.replay();
  }

  get last() {
    return this.#timeline.frames - 1;
  }

  // The last frame that every moving picture has.
  get arrived() {
    return Math.min(this.last, ...this.views.map((view) => view.lastFrame ?? Infinity));
  }

  get frame() {
    return Math.max(0, Math.min(Math.floor(this.#position), this.arrived));
  }

  // The frame that a link must hold, if the student has stopped short of the end.
  get pausedAt() {
    const last = this.#timeline.noun ? this.last : Infinity; // Until the timeline is known, a link's frame stands.
    return this.element && !this.#isPlaying && this.#position < last ? Math.floor(this.#position) : null;
  }

  apply(timeline) {
    this.#timeline = timeline;
  }

  clear() {}

  replay() {
    if (!this.element) return;
    this.#moveTo(this.pauseAt ?? (stillness.matches ? Infinity : 0), this.pauseAt === null && !stillness.matches);
    this.pauseAt = null;
  }

  redraw() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame((time) => this.#tick(time));
  }

  #play() {
    this.#moveTo(this.#position >= this.last ? 0 : this.#position, true);
  }

  #seek(frame) {
    this.#moveTo(frame >= this.last ? Infinity : Math.max(frame, 0), false);
  }

  #moveTo(position, isPlaying) {
    [this.#position, this.#isPlaying, this.#lastTick] = [position, isPlaying, null];
    this.redraw();
    this.dispatchEvent(new Event("seek"));
  }

  #tick(time) {
    this.#isScheduled = false;
    if (this.#isPlaying && this.#timeline.noun && this.views.every((view) => !view.isLoading)) this.#advance(time);
    const frame = this.frame;
    for (const view of this.views) view.show(frame, this.last);
    if (this.element && this.#timeline.noun) this.#showPosition(frame);
  }

  #advance(time) {
    const rate = Math.min(Math.max(this.last / SECONDS_PER_RUN, SLOWEST), FASTEST) * Number(this.speed.value);
    const seconds = Math.min((time - (this.#lastTick ?? time)) / 1000, 0.1); // A hidden tab loses no frames.
    this.#lastTick = time;
    this.#position = Math.min(this.#position + rate * seconds, this.arrived + 0.999);
    if (this.#position >= this.last) this.#seek(this.last);
    else this.redraw();
  }

  #showPosition(frame) {
    const { noun, names } = this.#timeline;
    const text = names[frame] ?? `${noun} ${frame} of ${this.last}`;
    Object.assign(this.slider, { max: this.last, value: frame }).setAttribute("aria-valuetext", text);
    this.element.querySelector(".position").textContent = text;
    this.element.querySelector("[data-action=play]").setAttribute("aria-label", this.#isPlaying ? "Pause" : "Play");
  }
}
