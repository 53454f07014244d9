// What is lit on top of the points: hits, a turn's candidates, the open memory and its links.
// It has a canvas of its own, so that lighting something never makes plotly draw again.
import { blank } from "./canvas.js";

const PIN = 10;
const TURN = 2 * Math.PI;
const colour = (name) => Holdfast.charts.colour(name);

function circle(context, [left, top], radius) {
  context.moveTo(left + radius, top);
  context.arc(left, top, radius, 0, TURN);
}

function paint(context, spots, shape, { fill, stroke, width = 1.5 }) {
  Object.assign(context, { fillStyle: fill && colour(fill), strokeStyle: stroke && colour(stroke), lineWidth: width });
  // One path of thousands of shapes is much slower to fill than many short ones.
  for (let start = 0; start < spots.length; start += 100) {
    context.beginPath();
    for (const spot of spots.slice(start, start + 100)) shape(spot);
    if (fill) context.fill();
    if (stroke) context.stroke();
  }
}

// Fates differ in shape as well as in colour.
const STYLES = {
  lit: (context, spots, size) =>
    paint(context, spots, (spot) => circle(context, spot, size / 2 + 0.6), { fill: "--accent" }),
  below: (context, spots) =>
    paint(context, spots, (spot) => circle(context, spot, 4), { fill: "--surface", stroke: "--muted" }),
  cut: (context, spots) => {
    const diamond = ([left, top]) => {
      context.moveTo(left, top - 7);
      for (const [right, down] of [[7, 0], [0, 7], [-7, 0]]) context.lineTo(left + right, top + down);
      context.closePath();
    };
    paint(context, spots, diamond, { fill: "--c2", stroke: "--surface" });
  },
};

/** The best hits are usually close together, so a pin that would cover another steps aside. */
function freeSpot(spot, pins) {
  for (let step = 0; ; step++) {
    const away = step && PIN * (1.6 + Math.sqrt(step) * 0.5);
    const place = [spot[0] + away * Math.cos(step * 2.4), spot[1] + away * Math.sin(step * 2.4)];
    if (pins.every(({ at }) => Math.hypot(at[0] - place[0], at[1] - place[1]) > 2 * PIN)) return place;
  }
}

export class Marks {
  constructor(canvas) {
    Object.assign(this, { canvas, lit: {}, open: null, hovered: -1, pins: [], boxes: [] });
  }

  /** Rows that can be picked even if a filter hides them. */
  rows(points) {
    const { numbered = [], cut = [], below = [] } = this.lit;
    const linked = this.open ? [this.open.id, ...this.open.similar, ...this.open.linked] : [];
    return points.rowsOf([...numbered, ...cut, ...below, ...linked]);
  }

  pinAt(left, top) {
    return this.pins.find(({ at }) => Math.hypot(at[0] - left, at[1] - top) <= PIN)?.row ?? -1;
  }

  draw(points, view, pointSize) {
    const context = blank(this.canvas, view);
    const spot = (row) => view.toPixel(points.x[row], points.y[row]);
    const spots = (ids = []) => points.rowsOf(ids).map(spot);
    for (const [style, draw] of Object.entries(STYLES)) draw(context, spots(this.lit[style]), pointSize);

    const [origin] = spots(this.open ? [this.open.id] : []);
    if (origin) this.drawLinks(context, origin, spots(this.open.similar), spots(this.open.linked));
    this.drawPins(context, points, spot);
    if (origin) {
      paint(context, [origin], (at) => circle(context, at, 9), { fill: "--surface", stroke: "--ink", width: 2.5 });
      paint(context, [origin], (at) => circle(context, at, 4.5), { fill: "--ink" });
    }
    if (this.hovered >= 0) {
      const pin = this.pins.find(({ row }) => row === this.hovered);
      const radius = pin ? PIN + 2 : pointSize / 2 + 4;
      paint(context, [pin?.at ?? spot(this.hovered)], (at) => circle(context, at, radius), { stroke: "--ink", width: 2 });
    }
    const covered = [...this.pins.map(({ at }) => at), ...(origin ? [origin] : [])];
    this.boxes = covered.map(([left, top]) => ({ left: left - PIN, top: top - PIN, width: 2 * PIN, height: 2 * PIN }));
  }

  drawLinks(context, [left, top], similar, linked) {
    const arc = ([toLeft, toTop]) => {
      context.moveTo(left, top);
      const bend = [(left + toLeft) / 2 - (toTop - top) / 8, (top + toTop) / 2 + (toLeft - left) / 8];
      context.quadraticCurveTo(...bend, toLeft, toTop);
    };
    context.setLineDash([3, 3]);
    paint(context, similar, arc, { stroke: "--ink", width: 1 });
    context.setLineDash([]);
    paint(context, linked, arc, { stroke: "--accent", width: 1.75 });
    paint(context, similar, (at) => circle(context, at, 4), { fill: "--ink", stroke: "--surface" });
    paint(context, linked, (at) => circle(context, at, 5), { fill: "--accent", stroke: "--surface" });
  }

  drawPins(context, points, spot) {
    this.pins = [];
    (this.lit.numbered ?? []).forEach((id, index) => {
      const row = points.rowOf(id);
      if (row >= 0) this.pins.push({ row, number: index + 1, foot: spot(row), at: freeSpot(spot(row), this.pins) });
    });
    const leader = ({ foot, at }) => {
      circle(context, foot, 1.5);
      context.lineTo(...at);
    };
    paint(context, this.pins, leader, { stroke: "--accent", width: 1 });
    paint(context, this.pins, ({ at }) => circle(context, at, PIN), { fill: "--accent", stroke: "--surface" });
    Object.assign(context, { font: `600 11px ${colour("--font")}`, textAlign: "center", textBaseline: "middle" });
    context.fillStyle = colour("--on-accent");
    for (const { number, at } of this.pins) context.fillText(number, at[0], at[1] + 0.5);
  }
}
