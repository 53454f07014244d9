// Behaviour that pages ask for with data attributes, since the Content-Security-Policy allows no inline script.
(() => {
  let toastTimer;

  function toast(text) {
    const box = document.getElementById("toast");
    box.textContent = text;
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => (box.textContent = ""), 5000);
  }

  async function copy(source) {
    // Browsers offer the clipboard only on HTTPS and localhost.
    const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
    if (!copied) getSelection().selectAllChildren(source);
    toast(copied ? "Copied." : "Selected. Press Ctrl+C or ⌘C to copy.");
  }

  document.addEventListener("click", ({ target }) => {
    const copier = target.closest("[data-copy]");
    if (copier) {
      const id = copier.dataset.copy;
      copy(id ? document.getElementById(id) : copier.parentElement.querySelector("pre"));
    }
    if (target.closest("[data-toggle-theme]")) Holdfast.toggleTheme();
    const tab = target.closest("[data-shows]");
    for (const each of tab?.parentElement.children ?? []) {
      each.setAttribute("aria-pressed", each === tab);
      document.getElementById(each.dataset.shows).hidden = each !== tab;
    }
    const menu = target.closest(".menu-button");
    if (menu) menu.setAttribute("aria-expanded", menu.getAttribute("aria-expanded") === "false");
    for (const picker of document.querySelectorAll(".picker[open]")) {
      if (!picker.contains(target)) picker.open = false;
    }
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const picker = document.querySelector(".picker[open]");
    if (key === "Escape" && picker) {
      picker.open = false;
      picker.querySelector("summary").focus();
    }
    // With the button that belongs to the field: a form may have several, and each says what to do.
    const sends = target.matches("textarea") ? event.ctrlKey || event.metaKey : target.matches("form details input");
    const button = key === "Enter" && sends && target.closest("details, form")?.querySelector("button");
    if (button) {
      event.preventDefault();
      button.click();
    }
    const search = document.querySelector("main input[type=search]");
    if (key === "/" && search && !target.matches("input, textarea, select")) {
      event.preventDefault();
      search.focus();
    }
  });

  // htmx swaps nothing on an error, which would look like a click that did nothing.
  document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
    const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
    toast(page.getElementById("error-message")?.textContent ?? `The server answered ${xhr.status}.`);
  });
  document.addEventListener("htmx:sendError", () => toast("The server cannot be reached."));

  Holdfast.toast = toast;
})();
