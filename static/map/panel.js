// An open panel follows its memory: what is erased or changed elsewhere must not stay on the screen.
(() => {
  const EVERY = 3000;

  async function follow() {
    const panel = document.querySelector("#memory-panel[data-follows]");
    const reply = panel && !document.hidden && (await fetch(panel.dataset.follows).catch(() => null));
    const html = reply?.status === 200 && !reply.redirected && (await reply.text());
    // An action of the reader's own brings its own answer.
    if (panel?.isConnected && !panel.querySelector("form.htmx-request")) {
      const typed = panel.querySelector("details[open] textarea")?.value;
      if (html) htmx.swap(panel, html, { swapStyle: "outerHTML" });
      if (reply?.status === 404) htmx.swap(panel, "<p class='notice'>This memory is gone.</p>", { swapStyle: "outerHTML" });
      const box = html && typed && document.querySelector("#memory-panel textarea");
      if (box) [box.value, box.closest("details").open] = [typed, true];
    }
    setTimeout(follow, EVERY);
  }

  setTimeout(follow, EVERY);
})();
