// What the browser keeps for the student. Where storage is blocked, it lasts as long as the page.
const unsaved = new Map();

export function load(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(`lattice-tutor:${key}`));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    localStorage.setItem(`lattice-tutor:${key}`, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}
