// Runs before the first paint, so that a dark page never flashes white.
// `chosenTheme` is the link's, or else the student's. With neither, the page follows the system.
{
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  try {
    dataset.chosenTheme ||= JSON.parse(localStorage.getItem("lattice-tutor:theme")) ?? "";
  } catch {
    // Storage is blocked, so nothing was saved.
  }
  const apply = () => {
    dataset.theme = dataset.chosenTheme || (system.matches ? "dark" : "light");
    document.dispatchEvent(new Event("themechange"));
  };
  document.addEventListener("themechoice", apply);
  system.addEventListener("change", apply);
  matchMedia("(forced-colors: active)").addEventListener("change", apply);
  apply();
}
