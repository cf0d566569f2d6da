// What the program writes into the page and answers to a live request.

/** A number, or null for NaN and the infinities. */
type Value = number|null;
type Point = [x: Value, y: Value];
type Interval = [low: number, high: number];
type Field = [name: string, value: Value];
type Fact = [label: string, text: string];

/** World units, y up. `shapeOutline` names the numbers of each kind. */
type Shape = [kind: 'line'|'circle'|'box'|'polygon', tone: string, ...numbers: Value[]];

/** What stays still for a whole episode. */
interface Scenery {
  /** A grid's numbers are left, bottom, right, top, columns. A path's are width, x0, y0, x1, ... */
  shape: [kind: 'grid'|'path', tone: string, ...numbers: Value[]];
  /** A digit for each cell of a grid, row by row from the bottom. 0 is clear. */
  shades: string;
}

interface Frame {
  shapes: Shape[];
  /** The point that stands for the state, such as a car or a pole's tip. */
  marker: Point|null;
  goal: Point|null;
}

/** A predicted trajectory, with one entry for each of its plan's offsets. */
interface Path {
  /** Marker positions: x0, y0, x1, y1, ... */
  points: Value[]|null;
  states: Value[][]|null;
}

interface Plan {
  /** Steps from its row. They need not be whole, and the plan may be older than the row. */
  offsets: number[];
  plan: Path;
  elites: Path[];
}

interface Episode {
  index: number;
  /** Seconds in a step, or null if the model does not say. */
  dt: Value;
  cost: Value;
  final_cost: Value;
  violation: Value;
  success: boolean|null;
  /** The step of each row of `states` and `frames`. Long episodes skip steps. */
  steps: number[];
  /** The first state, with every digit. */
  start: Value[];
  states: Value[][];
  frames: Frame[]|null;
  scenery: Scenery[];
  /** These three have one row fewer; a row holds until the next. */
  controls: Value[][];
  terms: Value[][];
  plans: Plan[]|null;
  view: [xmin: Value, xmax: Value, ymin: Value, ymax: Value]|null;
}

interface Histogram {
  edges: number[];
  counts: number[];
  log: boolean;
}

interface Training {
  iterations: number[];
  cost: Value[];
  spread: Value[];
  validations: {iteration: number, cost: Value, success: Value}[];
}

interface PageData {
  title: string;
  live: boolean;
  summary: Fact[];
  notes: string[];
  state_names: string[];
  control_names: string[];
  term_names: string[];
  fields: Field[];
  groups: {label: string, episodes: Episode[]}[];
  cost_histogram: Histogram|null;
  plan_ms_histogram: Histogram|null;
  training: Training|null;
}

interface Placement {
  handle: 'marker'|'goal';
  x: number;
  y: number;
}

interface LiveRun {
  notes: string[];
  fields: Field[];
  episode: Episode;
  summary: Fact[];
}
