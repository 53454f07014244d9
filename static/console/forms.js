// What every form shares: a refused one is filled in again, and none is sent twice.
(() => {
  // A page that answers a POST takes its own address, so that a reload or a bookmark sends nothing.
  if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);

  // Several forms can have one target. The one that was sent has the same hidden fields, and most of the others.
  function sentForm({ method, action, fields }) {
    const fits = (form) =>
      form.getAttribute("method")?.toLowerCase() === (method === "post" ? "post" : undefined) &&
      new URL(form.getAttribute("action") ?? "", location.href).pathname === action &&
      (method === "get" ||
        [...form.querySelectorAll("[type=hidden]:not([name=csrfmiddlewaretoken], [name=once])")].every(
          ({ name, value }) => fields[name]?.includes(value),
        ));
    const shared = (form) => Object.keys(fields).filter((name) => form.elements.namedItem(name)).length;
    return [...document.querySelectorAll("main form")].filter(fits).sort((a, b) => shared(b) - shared(a))[0];
  }

  function refill(sent) {
    const form = sentForm(sent);
    const controls = [...(form?.elements ?? [])].filter((each) =>
      each.matches("textarea, select, input:not([type=hidden], [type=file], [type=password])"),
    );
    if (!controls.length) return;
    for (const control of controls) {
      const values = sent.fields[control.name] ?? [];
      if (control.matches("[type=checkbox], [type=radio]")) control.checked = values.includes(control.value);
      else if (values.length) control.value = values[0];
    }
    form.closest("details")?.setAttribute("open", "");
    if (form.matches(".stack")) form.prepend(document.getElementById("error-message"));
    const wrong = controls.find(({ name }) => name === sent.field);
    wrong?.setAttribute("aria-invalid", "true");
    wrong?.setAttribute("aria-describedby", "error-message");
    (wrong ?? controls[0]).focus();
  }

  const refused = document.getElementById("refused-form");
  if (refused) refill(JSON.parse(refused.textContent));

  document.addEventListener("submit", (event) => {
    const form = event.target;
    const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
    if (question && !confirm(question)) return event.preventDefault();
    // A second click, while the first is still being answered, would do it twice.
    if (form.elements.namedItem("once")) {
      const button = form.querySelector("button");
      if (button.disabled) event.preventDefault();
      Object.assign(button, { disabled: true, textContent: button.dataset.waiting ?? button.textContent });
    }
  });
})();
