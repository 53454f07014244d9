// plotly draws the points and handles dragging, the wheel and the lasso. It is never given any text.
const MOST_WITHOUT_WEBGL = 8000;
const MOST_AS_SVG = 1500;
const MARGIN = 28;
const DEEPEST_ZOOM = 400;

let webgl;
const hasWebGL = () => (webgl ??= Boolean(document.createElement("canvas").getContext("webgl")));

export const canDraw = (count) => count <= MOST_WITHOUT_WEBGL || hasWebGL();

/** What part of the map is on the stage: its centre in map units, and pixels to the unit. */
export class View {
  constructor(x, y, scale, width, height) {
    Object.assign(this, { x, y, scale, width, height });
  }

  static around({ left, right, bottom, top }, width, height, leastSpan) {
    const margin = Math.min(MARGIN, width / 40);
    const across = (width - 2 * margin) / Math.max(right - left, leastSpan);
    const down = (height - 2 * MARGIN) / Math.max(top - bottom, leastSpan);
    return new View((left + right) / 2, (bottom + top) / 2, Math.min(across, down), width, height);
  }

  toPixel(x, y) {
    return [this.width / 2 + (x - this.x) * this.scale, this.height / 2 - (y - this.y) * this.scale];
  }

  toMap(left, top) {
    return [this.x + (left - this.width / 2) / this.scale, this.y - (top - this.height / 2) / this.scale];
  }

  holds(x, y) {
    return Math.abs(x - this.x) * this.scale < this.width / 2 && Math.abs(y - this.y) * this.scale < this.height / 2;
  }

  get ranges() {
    const [left, top] = this.toMap(0, 0);
    const [right, bottom] = this.toMap(this.width, this.height);
    return { x: [left, right], y: [bottom, top] };
  }
}

export class Plot {
  constructor(element, { onMove, onRest, onLasso }) {
    Object.assign(this, { element, onMove, onRest, onLasso, dragmode: "pan", view: null });
  }

  get size() {
    return [this.element.parentElement.clientWidth, this.element.parentElement.clientHeight];
  }

  get whole() {
    const { bounds, count, reach } = this.points;
    const coast = 2 * reach;
    const land = { left: bounds.left - coast, right: bounds.right + coast, bottom: bounds.bottom - coast, top: bounds.top + coast };
    return View.around(land, ...this.size, count < 8 ? 5 : 2);
  }

  get zoom() {
    return this.view.scale / this.whole.scale;
  }

  /** The diameter of a point: as large as the room between neighbours allows, in steps that spare redraws. */
  get pointSize() {
    const spacing = (this.view.scale * 2) / Math.sqrt(this.points.count || 1);
    return [1.6, 2.4, 3.2, 4.2, 5.5, 7, 9, 11].findLast((size) => size <= 1.75 * Math.sqrt(spacing)) ?? 1.6;
  }

  async draw(points, groups) {
    const first = !this.view;
    // Someone who is looking at the whole map goes on seeing all of it as it grows.
    const followsWhole = first || this.showsWhole;
    this.points = points;
    if (followsWhole) this.view = this.whole;
    this.showsWhole = followsWhole;
    this.drawnSize = this.pointSize;
    const shown = new Set(points.shown);
    // What the filters leave out stays as a shadow, so that the map keeps its shape.
    const shadow = Array.from(points.ids.keys()).filter((row) => points.current[row] && !shown.has(row));
    this.layers = [{ rows: shadow, colour: "--c-quiet", shadow: true }, ...groups.toSorted((a, b) => a.layer - b.layer)];
    const config = { ...Holdfast.charts.config, responsive: false, scrollZoom: true, doubleClick: false, showTips: false };
    await Plotly.react(this.element, this.layers.map((layer) => this.trace(layer)), this.layout(), config);
    if (first) this.listen();
  }

  trace({ rows, colour, shadow }) {
    const { x, y, count } = this.points;
    const opacity = shadow ? 0.25 : count > MOST_AS_SVG ? 0.6 : 0.85;
    return {
      type: count > MOST_AS_SVG && hasWebGL() ? "scattergl" : "scatter",
      mode: "markers",
      x: Float32Array.from(rows, (row) => x[row]),
      y: Float32Array.from(rows, (row) => y[row]),
      marker: { color: Holdfast.charts.colour(colour), size: this.drawnSize, opacity, line: { width: 0 } },
      hoverinfo: "none",
    };
  }

  layout() {
    const axis = (range) => ({ range, visible: false, autorange: false });
    const { width, height, ranges } = this.view;
    return {
      width,
      height,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: axis(ranges.x),
      yaxis: axis(ranges.y),
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      showlegend: false,
      hovermode: false,
      dragmode: this.dragmode,
    };
  }

  listen() {
    this.element.on("plotly_relayouting", (change) => this.follow(change) && this.onMove());
    this.element.on("plotly_relayout", (change) => this.follow(change) && this.rest());
    this.element.on("plotly_selected", (selection) => {
      if (!selection?.lassoPoints) return;
      // plotly is still busy with the selection when it announces it.
      setTimeout(async () => {
        await Plotly.update(this.element, { selectedpoints: null }, { selections: [] });
        this.onLasso(selection.lassoPoints);
      });
    });
    new ResizeObserver(() => {
      const [width, height] = this.size;
      if (!width || (width === this.view.width && height === this.view.height)) return;
      const share = Math.min(width / this.view.width, height / this.view.height);
      this.moveTo(this.showsWhole ? this.whole : new View(this.view.x, this.view.y, this.view.scale * share, width, height));
    }).observe(this.element.parentElement);
  }

  follow(change) {
    const [left, right, bottom, top] = ["xaxis.range[0]", "xaxis.range[1]", "yaxis.range[0]", "yaxis.range[1]"].map(
      (key) => change[key],
    );
    if (left === undefined && bottom === undefined) return false;
    const { x, y, scale, width, height } = this.view;
    this.view = new View(
      left === undefined ? x : (left + right) / 2,
      bottom === undefined ? y : (bottom + top) / 2,
      left === undefined ? scale : width / (right - left),
      width,
      height,
    );
    return true;
  }

  async rest() {
    this.showsWhole = ["x", "y", "scale"].every((part) => this.view[part] === this.whole[part]);
    if (this.pointSize !== this.drawnSize) {
      this.drawnSize = this.pointSize;
      await Plotly.restyle(this.element, { "marker.size": this.drawnSize });
    }
    this.onRest();
  }

  async moveTo(view) {
    const resized = view.width !== this.view.width || view.height !== this.view.height;
    this.view = view;
    const size = resized ? { width: view.width, height: view.height } : {};
    await Plotly.relayout(this.element, { ...size, "xaxis.range": view.ranges.x, "yaxis.range": view.ranges.y });
    await this.rest();
  }

  zoomBy(factor) {
    const scale = Math.min(Math.max(this.zoom * factor, 0.5), DEEPEST_ZOOM) * this.whole.scale;
    return this.moveTo(new View(this.view.x, this.view.y, scale, ...this.size));
  }

  panBy(right, down) {
    const [x, y] = this.view.toMap(this.view.width / 2 + right, this.view.height / 2 + down);
    return this.moveTo(new View(x, y, this.view.scale, ...this.size));
  }

  frame(rows) {
    const view = View.around(this.points.boundsOf(rows), ...this.size, 16 / Math.sqrt(this.points.count));
    view.scale *= 0.85;
    return this.moveTo(view.scale > this.whole.scale ? view : this.whole);
  }

  setLasso(on) {
    this.dragmode = on ? "lasso" : "pan";
    return Plotly.relayout(this.element, { dragmode: this.dragmode });
  }
}
