// The side of the map. Three panes lie on top of each other: the topics, a list, and one memory.
import { regionColour } from "./colours.js";
import { request, ServerError } from "./server.js";

export const count = (number) => number.toLocaleString("en");

export function fromTemplate(id, colour, ...texts) {
  const item = document.getElementById(id).content.firstElementChild.cloneNode(true);
  item.style.setProperty("--colour", `var(${colour})`);
  item.querySelectorAll("[data-text]").forEach((slot, index) => (slot.textContent = texts[index]));
  return item;
}

export class Pane {
  constructor(id) {
    this.element = document.getElementById(id);
    this.body = this.element.querySelector(".pane-body");
    this.requests = 0;
  }

  /** What the server wants lit on the map beside this pane's content. */
  get marks() {
    const script = this.body.querySelector("script[type='application/json']");
    return script && JSON.parse(script.textContent);
  }

  async load(path, query) {
    const mine = ++this.requests;
    this.element.setAttribute("aria-busy", true);
    let html, failure;
    try {
      html = await (await request(path, query)).text();
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      failure = error.message;
    }
    // A slow answer must not replace that of a later click.
    if (mine !== this.requests) return;
    if (failure) this.body.replaceChildren(fromTemplate("failure-item", "--bad", failure));
    else this.body.innerHTML = html;
    htmx.process(this.body);
    this.element.hidden = false;
    this.element.scrollTop = 0;
    this.element.removeAttribute("aria-busy");
  }

  close() {
    this.requests++;
    this.element.hidden = true;
    this.element.removeAttribute("aria-busy");
    this.body.replaceChildren();
  }
}

export function listTopics(points) {
  const topics = points.regions
    .filter((region) => region.level === 0 && region.rows.length)
    .sort((a, b) => a.small_talk - b.small_talk || b.rows.length - a.rows.length);
  const largest = Math.max(...topics.map((topic) => topic.rows.length));
  const items = topics.map((topic) => {
    const item = fromTemplate("topic-item", regionColour(topic), topic.name || "Assorted", count(topic.rows.length));
    item.querySelector("button").dataset.topic = points.regions.indexOf(topic);
    item.style.setProperty("--share", topic.rows.length / largest);
    return item;
  });
  document.getElementById("topics").replaceChildren(...items);
}
