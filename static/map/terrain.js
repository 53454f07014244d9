// The land under the points: a wash of their colours, deeper where they are dense.
import { blank } from "./canvas.js";

const CELLS = 512;
const SEA_LEVEL = 0.2;

function blur(grid, radius) {
  const turned = new Float32Array(grid.length);
  // Three box blurs come close to a Gaussian. Each pass turns the grid, so six do both directions.
  for (let pass = 0; pass < 6; pass++) {
    const [from, to] = pass % 2 ? [turned, grid] : [grid, turned];
    for (let line = 0; line < CELLS; line++) {
      let sum = 0;
      for (let cell = -radius; cell < CELLS; cell++) {
        if (cell + radius < CELLS) sum += from[line * CELLS + cell + radius];
        if (cell > radius) sum -= from[line * CELLS + cell - radius - 1];
        if (cell >= 0) to[cell * CELLS + line] = sum / (2 * radius + 1);
      }
    }
  }
}

function channelsOf(variable) {
  const hex = Holdfast.charts.colour(variable);
  return [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
}

const ease = (value, from, to) => {
  const share = Math.min(Math.max((value - from) / (to - from), 0), 1);
  return share * share * (3 - 2 * share);
};

export class Terrain {
  constructor(canvas) {
    this.canvas = canvas;
    this.image = Object.assign(document.createElement("canvas"), { width: CELLS, height: CELLS });
  }

  build(points, groups) {
    const { left, right, bottom, top } = points.bounds;
    const reach = points.reach;
    this.span = Math.max(right - left, top - bottom) + 8 * reach;
    this.corner = [(left + right - this.span) / 2, (bottom + top + this.span) / 2];
    const cellsPerUnit = CELLS / this.span;
    const [density, ...channels] = [0, 1, 2, 3].map(() => new Float32Array(CELLS * CELLS));
    for (const group of groups) {
      const colour = channelsOf(group.colour);
      for (const row of group.rows) {
        const across = Math.floor((points.x[row] - this.corner[0]) * cellsPerUnit);
        const cell = Math.floor((this.corner[1] - points.y[row]) * cellsPerUnit) * CELLS + across;
        density[cell] += 1;
        for (let channel = 0; channel < 3; channel++) channels[channel][cell] += colour[channel];
      }
    }
    for (const grid of [density, ...channels]) blur(grid, Math.max(Math.round(reach * cellsPerUnit), 1));

    // A standard layout covers about six square units.
    const usual = Math.max(points.count, 12) / (6 * cellsPerUnit ** 2);
    const pixels = new ImageData(CELLS, CELLS);
    density.forEach((amount, cell) => {
      const depth = amount / usual;
      if (depth < 0.01) return;
      for (let channel = 0; channel < 3; channel++) pixels.data[cell * 4 + channel] = channels[channel][cell] / amount;
      // The coast is as sharp as the grid allows, however gently the density falls there.
      const slope = Math.hypot(density[cell + 1] - density[cell - 1], density[cell + CELLS] - density[cell - CELLS]);
      const inland = ((depth - SEA_LEVEL) * usual * 2) / (slope || 1e-9);
      const wash = 0.4 + 0.5 * ease(depth, 0.3, 2.5) + 0.5 * (1 - ease(inland, 0.4, 1.6));
      pixels.data[cell * 4 + 3] = 255 * wash * ease(inland, -0.7, 0.7);
    });
    this.image.getContext("2d").putImageData(pixels, 0, 0);
  }

  draw(view, zoom) {
    const context = blank(this.canvas, view);
    context.globalAlpha = 1 - 0.85 * ease(zoom, 1.2, 4);
    context.drawImage(this.image, ...view.toPixel(...this.corner), this.span * view.scale, this.span * view.scale);
  }
}
