// The shapes that a model draws itself with.

/**
 * Points along a shape's edge. A shape that lacks a number has none.
 * @param {Shape} shape
 * @returns {Point[]}
 */
function shapeOutline([kind, , ...numbers]) {
  if (!numbers.every(isKnown)) return [];
  if (kind === 'circle') {
    const [x, y, radius] = numbers;
    const sides = 96;
    return Array.from({length: sides}, (_, side) => {
      const angle = 2 * Math.PI * side / sides;
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    });
  }
  if (kind === 'box') {
    const [x, y, length, width, angle] = numbers;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return [[1, 1], [-1, 1], [-1, -1], [1, -1]].map(([ahead, aside]) => {
      const [along, across] = [ahead * length / 2, aside * width / 2];
      return [x + along * cos - across * sin, y + along * sin + across * cos];
    });
  }
  return toPoints(numbers);
}

/**
 * @param {Chart} chart
 * @param {Shape} shape
 */
function drawShape(chart, shape) {
  const [kind, tone] = shape;
  const outline = shapeOutline(shape);
  const closing = kind === 'line' ? [] : outline.slice(0, 1);
  return chart.line(`shape ${kind} ${tone}`, [...outline, ...closing]);
}

/**
 * The shape `share` of the way to its counterpart in the next frame. Without one, it holds.
 * @param {Shape} shape
 * @param {Shape|undefined} next
 * @param {number} share
 * @returns {Shape}
 */
function blendShape(shape, next, share) {
  if (next?.[0] !== shape[0] || next.length !== shape.length) return shape;
  const [kind, tone, ...from] = shape;
  const [, , ...to] = next;
  if (kind === 'box') to[4] = nearestTurn(to[4], from[4]);
  return [kind, tone, ...from.map((number, i) => blend(number, to[i], share))];
}

/**
 * The same direction as `angle`, within half a turn of `reference`.
 * @param {Value} angle
 * @param {Value} reference
 */
function nearestTurn(angle, reference) {
  if (!isKnown(angle) || !isKnown(reference)) return null;
  const turn = 2 * Math.PI;
  return angle - turn * Math.round((angle - reference) / turn);
}
