// The points of a map, as memory/atlas/payload.py packs them, and the questions that can be put to them.
const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, int32: Int32Array, float32: Float32Array };

export class Points {
  constructor(buffer) {
    const headerLength = new DataView(buffer).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, headerLength)));
    Object.assign(this, header);
    let offset = 4 + headerLength;
    for (const [name, type] of header.columns) {
      this[name] = new ARRAYS[type](buffer, offset, this.count);
      offset += this[name].byteLength;
    }
    let id = header.first_id;
    this.ids = Float64Array.from(this.id_step, (step) => (id += step));
    this.bounds = this.boundsOf(Array.from(this.ids.keys()));
    // How far the land reaches around a point, in map units.
    this.reach = Math.min(Math.max(1.25 / Math.sqrt(this.count || 1), 0.036), 0.16);
    this.show(null);
  }

  /** The row of a memory, or -1. Ids ascend. */
  rowOf(id) {
    let [low, high] = [0, this.count - 1];
    while (low <= high) {
      const middle = (low + high) >> 1;
      if (this.ids[middle] === id) return middle;
      if (this.ids[middle] < id) low = middle + 1;
      else high = middle - 1;
    }
    return -1;
  }

  rowsOf(ids) {
    return ids.map((id) => this.rowOf(id)).filter((row) => row >= 0);
  }

  /** Shows the memories that pass the filters. With null, that is every current one. */
  show(ids) {
    this.shown = ids ? this.rowsOf(ids) : Array.from(this.ids.keys()).filter((row) => this.current[row]);
    for (const region of this.regions) region.rows = [];
    for (const row of this.shown) {
      for (let region = this.regions[this.region[row]]; region; region = this.regions[region.parent]) {
        region.rows.push(row);
      }
    }
    for (const region of this.regions) region.centre = region.rows.length ? this.heartOf(region.rows) : null;
  }

  /** Where a set of points is thickest. Its mean could lie in the gap between two of its parts. */
  heartOf(rows) {
    const step = Math.ceil(rows.length / 120);
    const some = rows.filter((_, place) => place % step === 0);
    const { left, right, bottom, top } = this.boundsOf(some);
    const reach = (Math.max(right - left, top - bottom) / 4) ** 2 || 1;
    const pull = (a, b) => Math.exp(-((this.x[a] - this.x[b]) ** 2 + (this.y[a] - this.y[b]) ** 2) / reach);
    const sum = (value) => some.reduce((total, row) => total + value(row), 0);
    const company = some.map((row) => sum((other) => pull(row, other)));
    const thickest = some[company.indexOf(Math.max(...company))];
    const weight = sum((row) => pull(thickest, row));
    return [this.x, this.y].map((axis) => sum((row) => axis[row] * pull(thickest, row)) / weight);
  }

  boundsOf(rows) {
    if (!rows.length) return { left: -1, right: 1, bottom: -1, top: 1 };
    const bounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
    for (const row of rows) {
      bounds.left = Math.min(bounds.left, this.x[row]);
      bounds.right = Math.max(bounds.right, this.x[row]);
      bounds.bottom = Math.min(bounds.bottom, this.y[row]);
      bounds.top = Math.max(bounds.top, this.y[row]);
    }
    return bounds;
  }

  /** The one of `rows` nearest to a place and within `reach` of it, or -1. */
  nearest(rows, x, y, reach) {
    let [best, least] = [-1, reach ** 2];
    for (const row of rows) {
      const distance = (this.x[row] - x) ** 2 + (this.y[row] - y) ** 2;
      if (distance <= least) [best, least] = [row, distance];
    }
    return best;
  }

  /** The name of the finest named region around a point. */
  placeName(row) {
    let region = this.regions[this.region[row]];
    while (region && !region.name) region = this.regions[region.parent];
    return region?.name ?? "";
  }
}
