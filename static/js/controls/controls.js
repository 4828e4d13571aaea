// Connects each control to its setting. Every kind returns the function that shows an accepted value.
import { onSlide } from "./sliding.js";

const MOST_UNDOS = 200;

// Hands over a value that is typed but not yet entered.
export const finishTyping = () => document.querySelector("[data-editing]")?.dispatchEvent(new Event("change"));

function typedBox(box, set) {
  box.addEventListener("input", () => (box.dataset.editing = "true"));
  box.addEventListener("change", () => {
    if (!box.dataset.editing) return;
    delete box.dataset.editing;
    set(box.value);
  });
  box.addEventListener("blur", () => delete box.dataset.editing);
  return (value) => box.dataset.editing || (box.value = value);
}

const KINDS = {
  slider(control, { set }) {
    const slider = control.querySelector("[type=range]");
    const show = typedBox(control.querySelector("[type=text]"), set);
    onSlide(slider, () => {
      show(slider.value);
      set(slider.value);
    });
    return (value) => {
      slider.value = value;
      show(value);
    };
  },

  menu(control, { set }) {
    const menu = control.querySelector("select");
    menu.addEventListener("change", () => set(menu.value, { replay: true }));
    return (value) => (menu.value = value);
  },

  seed(control, { set, get }) {
    control.querySelector("button").addEventListener("click", () => set((Number(get()) + 1) % 1e9, { replay: true }));
    return typedBox(control.querySelector("input"), set);
  },

  cell: (control, { set }) =>
    typedBox(control.querySelector("input"), (text) =>
      set(
        text
          .trim()
          .split(/[\s,;]+/)
          .join(),
      ),
    ),

  neighbours(control, { set, get }) {
    const buttons = [...control.querySelectorAll("button")];
    buttons.forEach((button, side) => {
      button.addEventListener("click", () =>
        set([...get()].map((bit, index) => (index === side ? 1 - bit : bit)).join("")),
      );
    });
    return (value) => {
      for (const [side, button] of buttons.entries()) button.setAttribute("aria-pressed", value[side] === "1");
    };
  },

  stencil(control, { set, get, key, settings }) {
    const boxes = [...control.querySelectorAll("input")];
    const revert = control.querySelector("button");
    const weightIn = (box) => box.value.replaceAll(",", ".").replace(/\s/g, "") || "0";
    const typed = () =>
      [0, 3, 6]
        .map((start) =>
          boxes
            .slice(start, start + 3)
            .map(weightIn)
            .join(" "),
        )
        .join("; ");
    const shows = boxes.map((box) => typedBox(box, () => set(typed())));
    control.addEventListener("paste", (event) => {
      const text = event.clipboardData.getData("text").trim();
      if (!/[\s;[]|,.*,/.test(text)) return; // One number goes into its box.
      event.preventDefault();
      delete event.target.dataset.editing;
      set(text);
    });
    revert.addEventListener("click", () => set(""));
    const show = () => {
      const weights = (settings.values[key] || settings.standIns[key]).split(/[; ]+/);
      for (const [index, showWeight] of shows.entries()) showWeight(weights[index]);
      revert.hidden = !get();
    };
    settings.addEventListener("accept", () => settings.isPending(key) || show()); // The stand-in follows other keys.
    return show;
  },

  painting(control, { set, get, key, settings }) {
    const [undo, clear] = control.querySelectorAll("button");
    let earlier = [];
    settings.addEventListener("change", ({ detail: { before, continues } }) => {
      if (!continues && before[key] !== get()) earlier = [...earlier, before[key]].slice(-MOST_UNDOS);
      undo.disabled = !earlier.length;
    });
    undo.addEventListener("click", () => set(earlier.pop(), { continues: true }));
    clear.addEventListener("click", () => set(""));
    document.addEventListener("keydown", ({ key: letter, ctrlKey, metaKey, target }) => {
      if (letter === "z" && (ctrlKey || metaKey) && target.closest(".paintable, .painting")) undo.click();
    });
    return () => {};
  },
};

export function startControls(settings) {
  for (const control of document.querySelectorAll(".control")) {
    const { key, kind } = control.dataset;
    settings.addEventListener("accept", () => control.classList.toggle("unused", settings.unused.includes(key)));
    if (kind === "upload") continue;
    const set = (value, options) => settings.change({ [key]: value }, options);
    const show = KINDS[kind](control, { set, get: () => settings.latest[key], key, settings });
    show(settings.values[key]);
    settings.addEventListener("accept", ({ detail: answered }) => {
      if (answered.includes(key) && !settings.isPending(key)) show(settings.values[key]);
    });
  }
  // On iOS, a tap on a button leaves the focus in the box.
  document.addEventListener("click", ({ target }) => target.matches("[data-editing]") || finishTyping(), {
    capture: true,
  });
}
