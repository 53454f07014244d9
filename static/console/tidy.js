// The Tidy page by keys: j and k move, and a button's own key presses it in the row that has the focus.
addEventListener("DOMContentLoaded", () => {
  const KEY = "holdfast-tidy-row";
  const rows = [...document.querySelectorAll("[data-item]")];
  const current = () => document.activeElement.closest("[data-item]");
  const goTo = (index, options) => rows[Math.max(0, Math.min(index, rows.length - 1))]?.focus(options);
  let sent = false;

  // The row that moves up into a settled one's place is the next to look at.
  const settled = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  if (!document.getElementById("error-message")) goTo(Number(settled), { preventScroll: settled === null });
  addEventListener("submit", ({ target }) => {
    sent = true;
    sessionStorage.setItem(KEY, Math.max(0, rows.indexOf(target.closest("[data-item]"))));
  });
  addEventListener("pageshow", () => (sent = false));

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, textarea, select")) return;
    if (key === "j" || key === "k") return goTo(rows.indexOf(current()) + (key === "j" ? 1 : -1));
    // A key that is held down must not settle rows that nobody has read.
    if (event.repeat || sent) return;
    const buttons = [...(current()?.querySelectorAll("button") ?? []), document.getElementById("undo")];
    buttons.find((button) => button?.offsetParent && button.getAttribute("aria-keyshortcuts") === key)?.click();
  });
});
