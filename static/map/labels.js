// Names on the map: regions, finer as the view closes in, and at last the memories' own words.
// They are HTML elements filled through textContent, so whatever a memory says stays text.
import { regionColour } from "./colours.js";

// Each level has three times the regions of the last, so it needs about this much more zoom.
const ZOOM_PER_LEVEL = 1.9;
const GAP = 5;

const collide = (a, b, gap) =>
  a.left < b.left + b.width + gap &&
  b.left < a.left + a.width + gap &&
  a.top < b.top + b.height + gap &&
  b.top < a.top + a.height + gap;

export class Labels {
  constructor(layer) {
    this.layer = layer;
    this.elements = new Map();
  }

  reset() {
    this.layer.replaceChildren();
    this.elements.clear();
  }

  /** `captions` is [row, text] for the memories whose words there is room for. `taken` are boxes to avoid. */
  draw(points, view, { zoom, tinted, captions, taken }) {
    const finest = points.regions.at(-1)?.level ?? 0;
    const level = Math.min(Math.max(Math.floor(Math.log(zoom) / Math.log(ZOOM_PER_LEVEL) + 0.05), 0), finest);
    const named = (wanted) =>
      points.regions
        .filter((region) => region.level === wanted && region.name && region.centre && view.holds(...region.centre))
        .sort((a, b) => a.small_talk - b.small_talk || b.rows.length - a.rows.length);
    const label = (region, style) => ({
      ...this.element(`${style}:${points.regions.indexOf(region)}`, region.name, `${style}${region.small_talk ? " quiet" : ""}`),
      at: view.toPixel(...region.centre),
      colour: tinted && !region.small_talk ? `var(${regionColour(region)})` : "",
    });
    const major = points.regions.length > 1 ? named(level).map((region) => label(region, "major")) : [];
    const minor = captions.length ? [] : named(level + 1).filter((region) => !region.small_talk);
    const wanted = [
      ...major,
      ...minor.map((region) => label(region, "minor")),
      ...captions.map(([row, text]) => ({
        ...this.element(`caption:${row}`, text, "caption"),
        at: view.toPixel(points.x[row], points.y[row]),
      })),
    ];

    // All are measured before any is moved, so that the browser lays the page out once.
    const sizes = wanted.map(({ element }) => ({ width: element.offsetWidth, height: element.offsetHeight }));
    const dots = captions.map(([row]) => view.toPixel(points.x[row], points.y[row]));
    const boxes = [...taken, ...dots.map(([left, top]) => ({ left: left - 3, top: top - 3, width: 6, height: 6 }))];
    const placed = new Set();
    wanted.forEach(({ element, at, colour }, index) => {
      const box = this.roomFor(element, at, sizes[index], boxes, view);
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

  roomFor(element, [x, y], { width, height }, boxes, view) {
    const centred = (right, down) => ({
      left: Math.min(Math.max(x - width / 2 + right, GAP), view.width - width - GAP),
      top: y - height / 2 + down,
      width,
      height,
    });
    const [aside, above] = [width / 2 + 10, height / 2 + 10];
    let [shifts, gap] = [[[0, 0], [0, -10], [0, 10]], 2 * GAP];
    if (element.matches(".major")) [shifts, gap] = [[0, -12, 12, -24, 24, -38, 38].map((down) => [0, down]), GAP];
    if (element.matches(".caption")) [shifts, gap] = [[[aside, 0], [-aside, 0], [0, above], [0, -above]], 2];
    return shifts
      .map((shift) => centred(...shift))
      .find((box) => box.top > 0 && box.top + height < view.height && !boxes.some((other) => collide(box, other, gap)));
  }
}
