// The layers of the picture, kept in step with each other, and the pointer and keys that move it.
import { colourGroups } from "./colours.js";
import { Labels } from "./labels.js";
import { Marks } from "./marks.js";
import { listenForPinch } from "./pinch.js";
import { Plot } from "./plot.js";
import { fetchTexts, knownText } from "./server.js";
import { Terrain } from "./terrain.js";

const MOST_CAPTIONS = 45;
// With more points in view than this, names could not avoid them anyway.
const MOST_AVOIDED = 600;
const ZOOM_STEP = 1.9;
const KEY_STEP = 120;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Stage {
  constructor(element, { onPick, onLasso }) {
    const part = (name) => element.querySelector(`.map-${name}`);
    Object.assign(this, { element, onPick, tip: part("tip"), captioned: [], sparse: [] });
    this.terrain = new Terrain(part("terrain"));
    this.marks = new Marks(part("marks"));
    this.labels = new Labels(part("labels"));
    this.plot = new Plot(part("plot"), {
      onMove: () => this.redrawSoon(),
      onRest: () => this.rest(),
      onLasso: async (outline) => {
        await this.setLasso(false);
        onLasso(outline);
      },
    });
    this.tools = {
      in: () => this.plot.zoomBy(ZOOM_STEP),
      out: () => this.plot.zoomBy(1 / ZOOM_STEP),
      whole: () => this.plot.moveTo(this.plot.whole),
      lasso: () => this.setLasso(this.plot.dragmode !== "lasso"),
    };
  }

  async draw(points, scheme, uses) {
    const first = !this.points;
    Object.assign(this, { points, scheme, groups: colourGroups(points, scheme, uses), captioned: [], sparse: [] });
    this.hover(-1);
    this.labels.reset();
    this.terrain.build(points, this.groups);
    await this.plot.draw(points, this.groups);
    if (first) this.listen();
    await this.rest();
  }

  /** `lit` maps a style of mark to memory ids. Everything else fades while anything is lit. */
  light(lit, open) {
    Object.assign(this.marks, { lit: lit ?? {}, open });
    this.element.classList.toggle("dimmed", Boolean(lit));
    this.element.classList.toggle("focused", Boolean(open));
    if (this.plot.view) this.redraw();
  }

  /** Brings memories into view, unless they all are. */
  async reveal(ids) {
    const { points, plot } = this;
    if (points?.rowsOf(ids).some((row) => !plot.view.holds(points.x[row], points.y[row]))) await this.tools.whole();
  }

  async rest() {
    const { points, plot } = this;
    const inView = points.shown.filter((row) => plot.view.holds(points.x[row], points.y[row]));
    this.sparse = inView.length <= MOST_AVOIDED ? inView : [];
    this.captioned = inView.length <= MOST_CAPTIONS ? inView : [];
    this.redraw();
    if (!this.captioned.length) return;
    await fetchTexts(this.captioned.map((row) => points.ids[row]));
    this.redraw();
  }

  redrawSoon() {
    this.hover(-1);
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.redraw());
  }

  redraw() {
    const { points, plot } = this;
    this.terrain.draw(plot.view, plot.zoom);
    this.marks.draw(points, plot.view, plot.drawnSize);
    const captions = this.captioned
      .filter((row) => plot.view.holds(points.x[row], points.y[row]))
      .map((row) => [row, knownText(points.ids[row])?.text])
      .filter(([, text]) => text);
    const furniture = [...this.element.querySelectorAll(".map-tools, .map-legend")].map((part) => ({
      left: part.offsetLeft,
      top: part.offsetTop,
      width: part.offsetWidth,
      height: part.offsetHeight,
    }));
    const tinted = this.scheme === "topic";
    const taken = [...this.marks.boxes, ...furniture];
    this.labels.draw(points, plot.view, { zoom: plot.zoom, tinted, captions, sparse: this.sparse, taken });
  }

  async setLasso(on) {
    this.element.querySelector("[data-tool=lasso]").setAttribute("aria-pressed", on);
    await this.plot.setLasso(on);
  }

  rowAt({ clientX, clientY, pointerType }) {
    const { points, marks, plot } = this;
    const corner = plot.element.getBoundingClientRect();
    const pixel = [clientX - corner.left, clientY - corner.top];
    const within = (rows, reach) => points.nearest(rows, ...plot.view.toMap(...pixel), reach / plot.view.scale);
    const found = [marks.pinAt(...pixel), within(marks.rows(points), 6), within(points.shown, pointerType === "touch" ? 22 : 12)];
    return found.find((row) => row >= 0) ?? -1;
  }

  hover(row, { withTip = true } = {}) {
    if (row === this.marks.hovered) return;
    this.marks.hovered = row;
    this.tip.hidden = true;
    this.element.classList.toggle("pointing", row >= 0);
    this.marks.draw(this.points, this.plot.view, this.plot.drawnSize);
    clearTimeout(this.tipTimer);
    // Sweeping across the map must not ask the server about every point on the way.
    if (row >= 0 && withTip) this.tipTimer = setTimeout(() => this.showTip(row), 70);
  }

  async showTip(row) {
    const { points, plot, tip } = this;
    await fetchTexts([points.ids[row]]);
    const memory = knownText(points.ids[row]);
    if (!memory || row !== this.marks.hovered) return;
    tip.firstElementChild.textContent = memory.text;
    tip.lastElementChild.textContent = [memory.about, points.placeName(row)].filter(Boolean).join(" · ");
    tip.hidden = false;
    const [x, y] = plot.view.toPixel(points.x[row], points.y[row]);
    const left = Math.min(Math.max(x - tip.offsetWidth / 2, 8), plot.view.width - tip.offsetWidth - 8);
    const top = y > tip.offsetHeight + 24 ? y - tip.offsetHeight - 16 : y + 16;
    tip.style.transform = `translate(${Math.round(left)}px, ${Math.round(top)}px)`;
  }

  listen() {
    const surface = this.plot.element;
    let pressed = null;
    listenForPinch(surface, (factor) => this.plot.zoomBy(factor));
    surface.addEventListener("pointermove", (event) => event.buttons || this.hover(this.rowAt(event)));
    surface.addEventListener("pointerleave", () => this.hover(-1));
    surface.addEventListener("pointerdown", (event) => (pressed = event.button === 0 && event.isPrimary ? event : null));
    // While a button is down plotly covers the page, so the release is heard on the window.
    addEventListener("pointerup", (event) => {
      const still = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < 5;
      pressed = null;
      const row = still ? this.rowAt(event) : -1;
      if (row >= 0) this.onPick(this.points.ids[row]);
    });
    this.element.addEventListener("click", ({ target }) => this.tools[target.closest("[data-tool]")?.dataset.tool]?.());
    this.element.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const arrow = ARROWS[event.key];
      const tool = { "+": "in", "=": "in", "-": "out", 0: "whole" }[event.key];
      if (arrow) this.plot.panBy(arrow[0] * KEY_STEP, arrow[1] * KEY_STEP);
      if (tool) this.tools[tool]();
      if (arrow || tool) event.preventDefault();
    });
  }
}
