// An edit makes a new memory. The page's address and heading follow it.
document.addEventListener("holdfast:memory", ({ detail: { id } }) => {
  if (String(id) !== document.querySelector("[data-memory]").dataset.memory) location.assign(`../${Number(id)}/`);
});
