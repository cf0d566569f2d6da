/** @typedef {{range: Interval, label?: string, log?: boolean, whole?: boolean}} Axis */

/** Maps the values along an axis to pixels, and chooses its ticks. */
class Scale {
  /**
   * @param {Axis} axis
   * @param {Interval} pixels Where the low and the high end lie.
   */
  constructor(axis, pixels) {
    this.axis = axis;
    this.pixels = pixels;
  }

  /** @param {number} value */
  toPixel(value) {
    const {range: [low, high], log} = this.axis;
    const [first, last] = this.pixels;
    const share = log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
    // A diverged value would overflow the single precision that browsers draw in.
    return clamp(Math.round(100 * (first + share * (last - first))) / 100, [-1e6, 1e6]);
  }

  /** @param {number} pixel On a linear axis. */
  toValue(pixel) {
    const [low, high] = this.axis.range;
    const [first, last] = this.pixels;
    return low + (high - low) * (pixel - first) / (last - first);
  }

  /** @param {number} spacing The least distance between ticks, in pixels. */
  ticks(spacing) {
    const {range, log, whole} = this.axis;
    const room = Math.max(Math.abs(this.pixels[1] - this.pixels[0]) / spacing, 1);
    if (log && range[1] / range[0] >= 10) return logTicks(range, room);
    return linearTicks(range, Math.max((range[1] - range[0]) / room, whole ? 1 : 0));
  }
}

/**
 * The multiples of a round step: 1, 2 or 5 times a power of ten.
 * @param {Interval} range
 * @param {number} leastStep
 */
function linearTicks([low, high], leastStep) {
  const power = 10 ** Math.floor(Math.log10(leastStep));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= leastStep) ?? 10);
  const slack = 1e-4;  // Keeps a tick that rounding put just past an end.
  const first = Math.ceil(low / step - slack);
  const last = Math.floor(high / step + slack);
  return Array.from({length: last - first + 1}, (_, i) => (first + i) * step);
}

/**
 * Powers of ten, with their doubles and fivefolds if those fit.
 * @param {Interval} range
 * @param {number} room How many ticks fit.
 */
function logTicks([low, high], room) {
  const decadesPerTick = Math.log10(high / low) / room;
  const factors = decadesPerTick < 0.4 ? [1, 2, 5] : [1];
  return linearTicks([Math.floor(Math.log10(low)), Math.log10(high)], Math.max(decadesPerTick, 1))
      .flatMap((exponent) => factors.map((factor) => factor * 10 ** exponent))
      .filter((tick) => tick >= low && tick <= high);
}
