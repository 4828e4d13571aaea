// Connects each control to its setting. Every kind returns the function that shows an accepted value.
function typedBox(box, set) {
  box.addEventListener("change", () => set(box.value));
  box.addEventListener("input", () => (box.dataset.editing = "true"));
  for (const type of ["change", "blur"]) box.addEventListener(type, () => delete box.dataset.editing);
  return (value) => box.dataset.editing || (box.value = value);
}

const KINDS = {
  slider(control, set) {
    const slider = control.querySelector("[type=range]");
    const show = typedBox(control.querySelector("[type=text]"), set);
    slider.addEventListener("input", () => {
      show(slider.value);
      set(slider.value);
    });
    return (value) => {
      slider.value = value;
      show(value);
    };
  },

  menu(control, set) {
    const menu = control.querySelector("select");
    menu.addEventListener("change", () => set(menu.value, { replay: true }));
    return (value) => (menu.value = value);
  },

  seed(control, set, get) {
    control.querySelector("button").addEventListener("click", () => set((Number(get()) + 1) % 1e9, { replay: true }));
    return typedBox(control.querySelector("input"), set);
  },

  cell: (control, set) => typedBox(control.querySelector("input"), (text) => set(text.trim().split(/[\s,;]+/).join())),

  neighbours(control, set, get) {
    const buttons = [...control.querySelectorAll("button")];
    buttons.forEach((button, side) => {
      button.addEventListener("click", () => set([...get()].map((bit, index) => (index === side ? 1 - bit : bit)).join("")));
    });
    return (value) => buttons.forEach((button, side) => (button.ariaPressed = value[side] === "1"));
  },

  painting(control, set) {
    control.querySelector("button").addEventListener("click", () => set(""));
    return () => {};
  },
};

export function startControls(settings) {
  for (const control of document.querySelectorAll(".control:not(.upload)")) {
    const { key, kind } = control.dataset;
    const set = (value, options) => settings.change({ [key]: value }, options);
    const show = KINDS[kind](control, set, () => settings.get(key));
    settings.addEventListener("accept", ({ detail: answered }) => {
      if (answered.includes(key) && !settings.isPending(key)) show(settings.values[key]);
    });
  }
}

export function markUnused(keys) {
  for (const control of document.querySelectorAll(".control")) {
    control.classList.toggle("unused", keys.includes(control.dataset.key));
  }
}
