// Names on the map: regions, finer as the view closes in, and at last the memories' own words.
// They are HTML elements filled through textContent, so whatever a memory says stays text.
import { regionColour } from "./colours.js";

// Each level has three times the regions of the last, so it needs about this much more zoom.
const ZOOM_PER_LEVEL = 1.9;
const GAP = 5;
// Where a name may go instead of the heart of its region, nearest first.
const NEARBY = [0, -7, 7, -14, 14, -21, 21, -30, 30, -40, 40].flatMap((down) => [0, -14, 14, -28, 28].map((right) => [right, down]));

const collide = (a, b, gap) =>
  a.left < b.left + b.width + gap &&
  b.left < a.left + a.width + gap &&
  a.top < b.top + b.height + gap &&
  b.top < a.top + a.height + gap;

// A long name takes two lines, so that it stays within its region.
const stacked = (name, view) => (name.length > (view.width < 500 ? 12 : 20) ? name.replace(" & ", "\n& ") : name);

const stems = (name) => name.toLowerCase().split(/[ &]+/).map((word) => word.slice(0, 4));

const saysMore = (region, parent) => !region.small_talk && !stems(region.name).some((stem) => stems(parent.name).includes(stem));

export class Labels {
  constructor(layer) {
    this.layer = layer;
    this.elements = new Map();
  }

  reset() {
    this.layer.replaceChildren();
    this.elements.clear();
  }

  /**
   * `captions` is [row, text] for the memories whose words there is room for. Names never cover the boxes in
   * `taken`, and cover as few as they can of the rows in `sparse`.
   */
  draw(points, view, { zoom, tinted, captions, sparse, taken }) {
    const finest = points.regions.at(-1)?.level ?? 0;
    const level = Math.min(Math.max(Math.floor(Math.log(zoom) / Math.log(ZOOM_PER_LEVEL) + 0.05), 0), finest);
    const named = (wanted) =>
      points.regions
        .filter((region) => region.level === wanted && region.name && region.centre && view.holds(...region.centre))
        .sort((a, b) => a.small_talk - b.small_talk || b.rows.length - a.rows.length);
    const label = (region, style) => ({
      ...this.element(`${style}:${points.regions.indexOf(region)}`, style === "major" ? stacked(region.name, view) : region.name, `${style}${region.small_talk ? " quiet" : ""}`),
      at: view.toPixel(...region.centre),
      colour: tinted && !region.small_talk ? `var(${regionColour(region)})` : "",
    });
    const major = points.regions.length > 1 ? named(level).map((region) => label(region, "major")) : [];
    const minor = captions.length ? [] : named(level + 1).filter((region) => saysMore(region, points.regions[region.parent]));
    const wanted = [
      ...major,
      ...minor.map((region) => label(region, "minor")),
      ...captions.map(([row, text]) => ({
        ...this.element(`caption:${row}`, text, points.count < 8 ? "caption long" : "caption"),
        at: view.toPixel(points.x[row], points.y[row]),
      })),
    ];

    // All are measured before any is moved, so that the browser lays the page out once.
    const sizes = wanted.map(({ element }) => ({ width: element.offsetWidth, height: element.offsetHeight }));
    const dots = sparse.map((row) => view.toPixel(points.x[row], points.y[row]));
    const dotBoxes = dots.map(([left, top]) => ({ left: left - 3, top: top - 3, width: 6, height: 6 }));
    const boxes = [...taken];
    const placed = new Set();
    wanted.forEach(({ element, at, colour }, index) => {
      const box = this.roomFor(element, at, sizes[index], boxes, dotBoxes, view);
      if (!box) return;
      boxes.push(box);
      placed.add(element);
      element.style.transform = `translate(${Math.round(box.left)}px, ${Math.round(box.top)}px)`;
      element.style.setProperty("--colour", colour ?? "");
    });
    for (const element of this.elements.values()) element.classList.toggle("placed", placed.has(element));
  }

  element(key, text, className) {
    if (!this.elements.has(key)) {
      const element = Object.assign(document.createElement("span"), { textContent: text, className, dir: "auto" });
      this.elements.set(key, this.layer.appendChild(element));
    }
    return { element: this.elements.get(key) };
  }

  roomFor(element, [x, y], { width, height }, boxes, dots, view) {
    const [aside, above] = [width / 2 + 10, height / 2 + 9];
    const isCaption = element.matches(".caption");
    const isMajor = element.matches(".major");
    const shifts = isCaption ? [[aside, 0], [-aside, 0], [0, above], [0, -above]] : NEARBY.slice(0, isMajor ? undefined : 25);
    const gap = isCaption ? 1 : isMajor ? GAP : 2 * GAP;
    const near = dots.filter((dot) => Math.abs(dot.left - x) < width + 60 && Math.abs(dot.top - y) < 70);
    let best = null;
    for (const [right, down] of shifts) {
      const left = Math.min(Math.max(x - width / 2 + right, GAP), view.width - width - GAP);
      const box = { left, top: y - height / 2 + down, width, height };
      if (box.top < 0 || box.top + height > view.height || boxes.some((other) => collide(box, other, gap))) continue;
      box.covers = near.filter((dot) => collide(box, dot, 0)).length;
      box.cost = box.covers + (isCaption ? 0 : (Math.hypot(right / 2, down) * 60) / view.width);
      if (!best || box.cost < best.cost) best = box;
    }
    // Only the names of the present level are worth hiding points for.
    return best && (isMajor || best.covers <= (isCaption ? 0 : 1)) ? best : null;
  }
}
