// The map page. Every control changes the address, and `follow` makes the page agree with the address.
import { enclosed, writeLasso } from "./lasso.js";
import { canDraw } from "./plot.js";
import { Points } from "./points.js";
import { addressWith, FILTERS, forgetTexts, request, requestJson, ServerError, setting, settings } from "./server.js";
import { count, fromTemplate, listTopics, Pane } from "./side.js";
import { Stage } from "./stage.js";

const MOST_LISTED = 100;
const QUICKEST_POLL = 2000;
const NO_LIST = { q: "", receipt: "", trial: "", topic: "", lasso: "", page: "", memory: "" };

const byId = (id) => document.getElementById(id);
const root = byId("map");
const form = byId("map-form");
const [list, panel] = [new Pane("list-pane"), new Pane("memory-pane")];
const stage = new Stage(byId("stage"), { onPick: (memory) => go({ memory }), onLasso: (outline) => go({ ...NO_LIST, lasso: writeLasso(outline) }) });

// This runs ahead of plotly, so that the server packs the points while the browser reads 5 MB of script.
const plotlyLoaded = new Promise((done) => document.addEventListener("DOMContentLoaded", done));

let points = null;
let selection = null;
let framed = false;
// Where the reader was before a memory was opened.
let opener = null;
let edition = 0;
let working = Promise.resolve();
const seen = {};

/** Whether a part of the page is out of date, given what it depends on. */
function stale(part, ...inputs) {
  const before = seen[part];
  seen[part] = JSON.stringify(inputs);
  return before !== seen[part];
}

function go(changes) {
  const address = addressWith(changes);
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  return follow();
}

function follow() {
  root.setAttribute("aria-busy", true);
  const mine = (working = working.then(async () => {
    try {
      showSettings();
      await followPoints();
      await Promise.all([followList(), followMemory()]);
      light();
      keepPlace();
    } catch (error) {
      // Whatever was left half done is tried again on the next change.
      for (const part in seen) delete seen[part];
      if (error instanceof ServerError) Holdfast.toast(error.message);
      else reportError(error);
    }
    if (mine === working) root.setAttribute("aria-busy", false);
  }));
  return mine;
}

function showSettings() {
  if (stale("search box", setting("q"))) form.elements.q.value = setting("q");
  // Only on a change: setting a date that is being typed would move the caret.
  for (const name of FILTERS) if (stale(name, setting(name)) && form.elements[name].value !== setting(name)) form.elements[name].value = setting(name);
  form.elements.colour.value = setting("colour") || "topic";
  const active = FILTERS.filter(setting).length;
  Object.assign(byId("filter-count"), { textContent: active, hidden: !active });
  for (const link of document.querySelectorAll("[data-table-link]")) link.href = addressWith({ view: "table", page: "" });
}

async function followPoints() {
  const filters = settings(FILTERS);
  const scheme = form.elements.colour.value || "topic";
  root.dataset.colour = scheme;
  const fetched = stale("points", edition);
  if (fetched) {
    const before = points;
    points = new Points(await (await request("points")).arrayBuffer());
    forgetTexts();
    await plotlyLoaded;
    // A fresh layout has other regions.
    if (before && before.layout !== points.layout) history.replaceState(null, "", addressWith({ topic: "", lasso: "" }));
  }
  if (stale("filters", edition, filters)) {
    if (FILTERS.some(setting)) points.show((await requestJson("matches", filters)).ids);
    else if (!fetched) points.show(null);
    listTopics(points);
    showStatus();
  }
  const drawable = points.count > 0 && canDraw(points.count);
  if (stale("picture", edition, filters, scheme, document.documentElement.dataset.theme) && (drawable || stage.points)) {
    const uses = ["use", "unused"].includes(scheme) ? (await requestJson("uses", { colour: scheme })).uses : {};
    await stage.draw(points, scheme, uses);
    const entries = stage.groups.filter(({ name }) => name !== undefined);
    byId("legend").replaceChildren(...entries.map(({ name, colour, rows }) => fromTemplate("legend-item", colour, name, count(rows.length))));
  }
}

function showStatus() {
  const [shown, current] = [points.shown.length, points.current.reduce((sum, flag) => sum + flag, 0)];
  const noun = (number) => `${count(number)} ${number === 1 ? "memory" : "memories"}`;
  const parts = [FILTERS.some(setting) && shown < current ? `${count(shown)} of ${noun(current)}` : noun(shown)];
  if (points.waiting) parts.push(`${count(points.waiting)} waiting for a place`);
  byId("map-count").textContent = parts.join(" · ");
  byId("by-words").hidden = !points.by_words || !points.count;

  let message = "";
  if (!points.count) message = points.waiting ? "waiting" : "empty";
  else if (!canDraw(points.count)) message = "no-webgl";
  else if (!shown) message = FILTERS.some(setting) ? "no-match" : "empty";
  for (const card of root.querySelectorAll("[data-message]")) card.hidden = card.dataset.message !== message;
  stage.element.classList.toggle("blank", !points.count || !canDraw(points.count));
}

async function followList() {
  const filters = settings(FILTERS);
  const wanted = settings(["receipt", "trial", "q", "topic", "lasso"]);
  const topic = wanted.topic && points.regions[wanted.topic];
  const moved = stale("list", wanted, filters, setting("page"));
  if (!stale("list content", edition) && !moved) return;
  const scrolled = list.element.scrollTop;
  selection = null;
  if (wanted.receipt) await list.load("turn", { receipt: wanted.receipt, trial: wanted.trial });
  else if (wanted.q) await list.load("search", { q: wanted.q, ...filters });
  else if (topic) await listRows(topic.rows, { topic: wanted.topic, ...filters });
  else if (wanted.lasso) await listRows(enclosed(wanted.lasso, points), { lasso: wanted.lasso, ...filters });
  else list.close();

  if (!moved) return void (list.element.scrollTop = scrolled);
  const wasFramed = framed;
  framed = Boolean(selection && topic && stage.points);
  if (framed) await stage.plot.frame(topic.rows);
  else if (wasFramed) await stage.tools.whole();
  else await stage.reveal(list.marks?.numbered ?? []);
}

async function listRows(rows, query) {
  selection = rows.map((row) => points.ids[row]);
  const newest = rows.toSorted((a, b) => points.hour[b] - points.hour[a] || b - a);
  const page = Math.max(Math.min(Number(setting("page")) || 1, Math.ceil(rows.length / MOST_LISTED)), 1);
  const listed = newest.slice((page - 1) * MOST_LISTED, page * MOST_LISTED);
  await list.load("selection", { ids: listed.map((row) => points.ids[row]).join(","), total: rows.length, page, ...query });
}

async function followMemory() {
  const id = setting("memory");
  const turn = settings(["receipt", "trial"]);
  if (!stale("memory", id, turn)) return;
  if (!id) return panel.close();
  await panel.load(`memories/${encodeURIComponent(id)}`, turn);
  await stage.reveal([Number(id)]);
  panel.element.focus({ preventScroll: true });
}

/** On a phone the panel takes the place of the list, whose reader may be far down the page. */
function keepPlace() {
  if (!opener || !stale("place", setting("memory"))) return;
  if (setting("memory")) return panel.element.scrollIntoView({ block: panel.element.offsetHeight > innerHeight ? "start" : "nearest" });
  byId("side").querySelector(`[data-memory="${opener.memory}"]`)?.focus({ preventScroll: true });
  scrollTo(0, opener.scrolled);
  opener = null;
}

function light(topic) {
  const pointed = topic && { lit: topic.rows.map((row) => points.ids[row]) };
  // A chosen topic fills the view and keeps its colours; only a lasso's catch needs lighting.
  stage.light(pointed ?? (setting("lasso") && selection ? { lit: selection } : list.marks), panel.marks);
  byId("home-pane").hidden = !list.element.hidden || !panel.element.hidden;
  list.element.classList.toggle("covered", !panel.element.hidden);
}

function closeTopPane() {
  if (setting("memory")) return go({ memory: "" });
  return go(NO_LIST);
}

async function takeInNews({ stamp, turn }) {
  const recent = byId("recent");
  // Not while someone is about to choose from the list.
  if (String(turn) !== recent.dataset.latest && !recent.matches(":hover, :focus-within")) {
    recent.innerHTML = await (await request("recent")).text();
    recent.dataset.latest = turn;
  }
  if (stamp !== points.stamp) {
    edition++;
    await follow();
  }
}

/** Looks for news, less often on a large map, where taking it in costs more. */
async function poll() {
  try {
    const idle = points && !document.hidden && root.getAttribute("aria-busy") === "false";
    if (idle) await takeInNews(await requestJson("stamp"));
    byId("offline").hidden = true;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    Object.assign(byId("offline"), { hidden: false, textContent: error.message });
  }
  setTimeout(poll, QUICKEST_POLL + (points?.count ?? 0) / 10);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  go({ ...NO_LIST, q: form.elements.q.value.trim() });
});
form.elements.q.addEventListener("input", ({ target }) => target.value || !setting("q") || go({ q: "" }));
form.addEventListener("change", ({ target }) => {
  if (target.name !== "q" && !Holdfast.isHalfTyped(target)) go({ page: "", [target.name]: target.name === "colour" && target.value === "topic" ? "" : target.value });
});

document.addEventListener("click", (event) => {
  if (!byId("filter-menu").contains(event.target)) byId("filter-menu").open = false;
  const control = event.target.closest("[data-memory], [data-receipt], [data-topic], [data-page], [data-close], [data-clear-filters]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { memory, receipt, topic, page, clearFilters } = control.dataset;
  if (memory && !setting("memory")) opener = { memory, scrolled: scrollY };
  if (memory) go({ memory });
  else if (page) go({ page }).then(() => list.body.querySelector("a[data-memory]")?.focus());
  else if (receipt) go({ ...NO_LIST, receipt });
  else if (topic) go({ ...NO_LIST, topic });
  else if (clearFilters !== undefined) go(Object.fromEntries(FILTERS.map((name) => [name, ""])));
  else closeTopPane();
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  if (byId("filter-menu").open) {
    byId("filter-menu").open = false;
    byId("filter-menu").firstElementChild.focus();
  } else if (!target.matches("input, textarea, select")) closeTopPane();
});

// Pointing at a line on the side shows where it is on the map.
let pointedTopic;
function point({ type, target }) {
  if (!stage.points || stage.points !== points) return;
  const { memory, topic } = (type !== "pointerleave" && target.closest("[data-memory], [data-topic]")?.dataset) || {};
  stage.hover(memory ? points.rowOf(Number(memory)) : -1, { withTip: false });
  if (topic !== pointedTopic) light(points.regions[(pointedTopic = topic)]);
}
for (const type of ["pointerover", "pointerleave"]) byId("side").addEventListener(type, point);

// An action in the panel has changed a memory, or has replaced it with a new one.
document.addEventListener("holdfast:memory", ({ detail }) => {
  stale("memory", String(detail.id), settings(["receipt", "trial"]));
  history.replaceState(null, "", addressWith({ memory: detail.id }));
  edition++;
  follow();
});
document.addEventListener("holdfast:theme", follow);
addEventListener("popstate", follow);

await follow();
setTimeout(poll, QUICKEST_POLL);
