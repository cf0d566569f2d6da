// The grids and paths that lie under a model's shapes.

const DARKEST_SHADE = 9;

/**
 * Points whose bounding box holds the item. One that lacks a number has none.
 * @param {Scenery} scenery
 * @returns {Point[]}
 */
function sceneryCorners({shape: [kind, , ...numbers]}) {
  if (!numbers.every(isKnown)) return [];
  if (kind === 'grid') return toPoints(numbers.slice(0, 4));
  const [width, ...coordinates] = numbers;
  return [-width / 2, width / 2].flatMap((margin) => toPoints(coordinates.map((n) => n + margin)));
}

/**
 * @param {Chart} chart
 * @param {Scenery} scenery
 */
function drawScenery(chart, {shape: [kind, tone, ...numbers], shades}) {
  const group = svg('g', {class: `scenery ${tone}`});
  if (!numbers.every(isKnown)) return group;
  group.append(...kind === 'grid' ? drawGrid(chart, numbers, shades) : [drawBand(chart, numbers)]);
  return group;
}

/**
 * One element for each shade, made of the runs of equal cells in each row, and the grid's edge.
 * @param {Chart} chart
 * @param {number[]} numbers
 * @param {string} shades
 */
function drawGrid(chart, [left, bottom, right, top, columns], shades) {
  const rows = shades.length / columns;
  const x = (/** @type {number} */ n) => chart.x.toPixel(left + (right - left) * n / columns);
  const y = (/** @type {number} */ n) => chart.y.toPixel(bottom + (top - bottom) * n / rows);
  /** @type {(from: number, to: number, low: number, high: number) => string} */
  const block = (from, to, low, high) =>
      `M${x(from)},${y(low)}H${x(to)}L${x(to)},${y(high)}H${x(from)}Z`;

  /** @type {Record<string, string>} */
  const outlines = {};
  for (let row = 0; row < rows; ++row) {
    const cells = shades.slice(row * columns, (row + 1) * columns);
    for (const {0: run, 1: shade, index = 0} of cells.matchAll(/([1-9])\1*/g))
      outlines[shade] = (outlines[shade] ?? '') + block(index, index + run.length, row, row + 1);
  }
  const shaded = Object.entries(outlines).map(
      ([shade, d]) => svg('path', {class: 'cells', d, opacity: Number(shade) / DARKEST_SHADE}));
  return [...shaded, svg('path', {class: 'edge', d: block(0, columns, 0, rows)})];
}

/**
 * @param {Chart} chart
 * @param {number[]} numbers
 */
function drawBand(chart, [width, ...coordinates]) {
  if (width <= 0) return chart.line('edge', toPoints(coordinates));
  const [x] = coordinates;
  const pixels = chart.x.toPixel(x + width) - chart.x.toPixel(x);
  return setAttributes(chart.line('band', toPoints(coordinates)), {'stroke-width': pixels});
}
