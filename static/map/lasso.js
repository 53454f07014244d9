// A lasso is its outline in the map's own units, so that it fits in the address and obeys later filters.
const MOST_CORNERS = 64;

export function writeLasso({ x, y }) {
  const step = Math.ceil(x.length / MOST_CORNERS);
  return x.flatMap((_, index) => (index % step ? [] : [x[index].toFixed(4), y[index].toFixed(4)])).join("_");
}

/** The shown rows inside it, by the even-odd rule. */
export function enclosed(lasso, { shown, x, y }) {
  const numbers = lasso.split("_").map(Number);
  return Array.from(shown).filter((row) => {
    let inside = false;
    for (let index = 0; index < numbers.length; index += 2) {
      const [x0, y0, x1, y1] = [numbers.at(index - 2), numbers.at(index - 1), numbers[index], numbers[index + 1]];
      if (y0 > y[row] !== y1 > y[row] && x[row] < x0 + ((y[row] - y0) * (x1 - x0)) / (y1 - y0)) inside = !inside;
    }
    return inside;
  });
}
