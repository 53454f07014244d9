// Runs before the first paint, so that a dark page never flashes light.
(() => {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");

  function apply() {
    document.documentElement.dataset.theme = localStorage.getItem("holdfast-theme") ?? systemTheme();
    document.dispatchEvent(new Event("holdfast:theme"));
  }

  function toggleTheme() {
    const next = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    // Choosing what the system already shows goes back to following the system.
    if (next === systemTheme()) localStorage.removeItem("holdfast-theme");
    else localStorage.setItem("holdfast-theme", next);
    apply();
  }

  system.addEventListener("change", apply);
  window.Holdfast = { toggleTheme };
  apply();
})();
