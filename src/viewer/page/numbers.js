// Arithmetic and formatting for numbers that may be missing.

/**
 * @param {Value} value
 * @returns {value is number}
 */
function isKnown(value) {
  return Number.isFinite(value);
}

/**
 * @param {number} value
 * @param {Interval} interval
 */
function clamp(value, [low, high]) {
  return Math.min(Math.max(value, low), high);
}

/**
 * The value that lies `share` of the way from one to the other.
 * @param {Value} from
 * @param {Value} to
 * @param {number} share
 */
function blend(from, to, share) {
  return isKnown(from) && isKnown(to) ? from + (to - from) * share : from;
}

/**
 * The smallest interval around the known values that is wide enough to put ticks on.
 * @param {Value[]} values
 * @returns {Interval}
 */
function extent(values) {
  const known = values.filter(isKnown);
  if (known.length === 0) return [0, 1];
  const low = known.reduce((a, b) => Math.min(a, b));
  const high = known.reduce((a, b) => Math.max(a, b));
  if (high - low > 1e-5 * Math.abs(high)) return [low, high];
  const margin = Math.abs(high) / 10 || 1;
  return [low - margin, high + margin];
}

/**
 * Scales an interval about its middle.
 * @param {Interval} interval
 * @param {number} factor
 * @returns {Interval}
 */
function widen([low, high], factor) {
  const margin = (high - low) * (factor - 1) / 2;
  return [low - margin, high + margin];
}

/**
 * @param {Value[]} coordinates x0, y0, x1, y1, ...
 * @returns {Point[]}
 */
function toPoints(coordinates) {
  return coordinates.filter((_, i) => i % 2 === 0).map((x, i) => [x, coordinates[2 * i + 1]]);
}

/**
 * @param {Value} value
 * @param {number} digits Significant digits.
 */
function formatNumber(value, digits = 6) {
  if (!isKnown(value)) return 'not finite';
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const isPlain = size === 0 || (size >= 1e-4 && size < 10 ** Math.max(digits, 6));
  const text = isPlain ? `${rounded}` : rounded.toExponential();
  return text.replace('+', '').replaceAll('-', '−');
}

/**
 * Reads what `formatNumber` writes and what people type. Anything else gives NaN.
 * @param {string} text
 */
function parseNumber(text) {
  return text.trim() === '' ? NaN : Number(text.replaceAll('−', '-'));
}
