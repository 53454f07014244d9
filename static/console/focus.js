// The one way to keep focus and scroll where the work is, through a reload or a swap.
(() => {
  const KEY = "holdfast-place";
  const controls = () => [...document.querySelectorAll("main :is(a, button, select, textarea, summary, input:not([type=hidden]))")];

  // While a year is typed, a date field reports the years 2, 20 and 202.
  Holdfast.isHalfTyped = (field) => field.type === "date" && (field.validity.badInput || field.value.startsWith("0"));

  // A filter applies as soon as it is picked. One that is being stepped through by keys waits for Enter or Tab.
  let keyIsDown = false;
  let waiting = null;
  let nextFocus = null;
  document.addEventListener("keydown", (event) => {
    keyIsDown = !["Enter", " "].includes(event.key) && !event.altKey;
    if (event.key !== "Enter" || event.target !== waiting) return;
    event.preventDefault();
    waiting.form.requestSubmit();
  });
  for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (keyIsDown = false));
  document.addEventListener("change", ({ target }) => {
    if (!target.form?.matches("[data-autosubmit]") || !target.matches("select, [type=checkbox], [type=date]")) return;
    waiting = keyIsDown || Holdfast.isHalfTyped(target) ? target : null;
    if (!waiting) target.form.requestSubmit();
  });
  document.addEventListener("focusout", ({ target, relatedTarget }) => {
    if (target !== waiting || !keyIsDown || Holdfast.isHalfTyped(target)) return;
    [waiting, nextFocus] = [null, relatedTarget];
    target.form.requestSubmit();
  });

  addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    const focused = nextFocus ?? document.activeElement;
    const { name, form } = focused;
    const place = { path: location.pathname, scrollY, index: controls().indexOf(focused), name, action: form?.getAttribute("action") };
    sessionStorage.setItem(KEY, JSON.stringify(place));
  });

  function returnTo({ path, scrollY, index, name, action }) {
    // A refusal, a secret to copy and an anchor each have a place of their own.
    if (path !== location.pathname || location.hash || document.querySelector("#error-message, main section.notice")) return;
    const all = controls();
    const alike = all.filter((each) => name && each.name === name && each.form?.getAttribute("action") === action);
    const nearest = alike.sort((a, b) => Math.abs(all.indexOf(a) - index) - Math.abs(all.indexOf(b) - index))[0];
    const control = nearest ?? all[index];
    if (!control?.matches("summary")) control?.closest("details")?.setAttribute("open", "");
    control?.focus({ preventScroll: true });
    scrollTo(0, scrollY);
    const notice = document.querySelector("main > .notice[role=status]");
    if (notice?.getBoundingClientRect().top < 0) Holdfast.toast(notice.textContent);
  }

  const place = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  if (place) returnTo(JSON.parse(place));

  // htmx gives focus back by id. If that control is gone, what replaced it takes the focus.
  document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
    if (detail.requestConfig?.verb === "post" && document.activeElement === document.body) target.focus({ preventScroll: true });
  });
})();
