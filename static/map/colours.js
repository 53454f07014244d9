// Ways to colour the map. Each gives its classes (name and CSS variable) and the class of a row.
const QUIET = "--c-quiet";
const HUES = [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `--c${number}`);
const RAMP = [1, 2, 3, 4, 5].map((number) => `--ramp${number}`);
const HOUR = 3_600_000;

export const regionColour = (region) => (region.small_talk ? QUIET : HUES[region.colour]);

function byTopic(points) {
  const classes = [QUIET, ...HUES].map((colour) => ({ colour }));
  const ofRegion = points.regions.map((region) => {
    let topic = region;
    while (topic.parent !== null) topic = points.regions[topic.parent];
    return topic.small_talk ? 0 : topic.colour + 1;
  });
  return { classes, classOf: (row) => ofRegion[points.region[row]] };
}

function byKind(points) {
  const classes = points.kinds.map((name, index) => ({ name, colour: HUES[index] }));
  return { classes, classOf: (row) => points.kind[row], drawLargestFirst: true };
}

function byLane(points) {
  const named = points.lanes.slice(0, HUES.length).map((name, index) => ({ name, colour: HUES[index] }));
  const classes = [...named, { name: "other lanes", colour: QUIET }];
  return { classes, classOf: (row) => Math.min(points.lane[row], named.length), drawLargestFirst: true };
}

// Fifths of the memories rather than fixed ages, so that last year's import is not all one colour.
function byAge(points) {
  const hours = points.hour.slice().sort();
  const starts = [...new Set(RAMP.map((_, fifth) => hours[Math.floor((hours.length * fifth) / RAMP.length)]))];
  const days = (hours.at(-1) - hours[0]) / 24;
  const detail = days < 10 ? { hour: "2-digit", minute: "2-digit" } : { year: "numeric" };
  const dates = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: points.zone, ...detail });
  const classes = starts.map((start, index) => ({
    name: `from ${dates.format((start ?? 0) * HOUR)}`,
    colour: RAMP[RAMP.length - starts.length + index],
  }));
  return { classes, classOf: (row) => starts.findLastIndex((start) => start <= points.hour[row]) };
}

function byUse(points, uses) {
  const least = [0, 1, 2, 5, 20];
  const names = ["never packed", "1 turn", "2 to 4 turns", "5 to 19 turns", "20 or more"];
  const classes = names.map((name, index) => ({ name, colour: index ? RAMP[index] : QUIET }));
  return { classes, classOf: (row) => least.findLastIndex((count) => count <= (uses[points.ids[row]] ?? 0)) };
}

// `judged` has, for each memory, the turns of which it is known whether they used it, and those that did.
function byNeglect(points, judged) {
  const classes = [
    { name: "not given, or no reply known", colour: QUIET },
    { name: "used (estimate)", colour: HUES[0] },
    { name: "given but never used", colour: HUES[1] },
  ];
  const classOf = (row) => {
    const [turns, used] = judged[points.ids[row]] ?? [0, 0];
    return used ? 1 : turns ? 2 : 0;
  };
  return { classes, classOf };
}

const SCHEMES = { topic: byTopic, kind: byKind, lane: byLane, age: byAge, use: byUse, unused: byNeglect };

/** The shown points by class, in the order of the legend. `layer` says which are drawn on top. */
export function colourGroups(points, scheme, uses) {
  const { classes, classOf, drawLargestFirst } = (SCHEMES[scheme] ?? byTopic)(points, uses);
  const groups = classes.map((entry) => ({ ...entry, rows: [] }));
  for (const row of points.shown) groups[classOf(row)].rows.push(row);
  return groups
    .map((group, index) => ({ ...group, layer: drawLargestFirst ? -group.rows.length : index }))
    .filter((group) => group.rows.length);
}
