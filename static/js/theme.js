// Runs before the first paint, so that a dark page never flashes white.
try {
  document.documentElement.dataset.theme = JSON.parse(localStorage.getItem("lattice-tutor:theme")) ?? "";
} catch {
  // Storage is blocked: the system's theme applies.
}
