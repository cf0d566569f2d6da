const STEPS_PER_SECOND_WITHOUT_DT = 20;

/** An episode that can be read at any step, whole or not. */
class Replay {
  /** @param {Episode} episode */
  constructor(episode) {
    const {dt} = episode;
    this.episode = episode;
    this.frames = episode.frames ?? [];
    this.lastStep = episode.steps[episode.steps.length - 1];
    this.isTimed = Boolean(dt);
    this.timePerStep = dt || 1;
    this.stepsPerSecond = dt ? 1 / dt : STEPS_PER_SECOND_WITHOUT_DT;
  }

  /** @returns {Axis} */
  timeAxis() {
    return {
      range: [0, Math.max(this.lastStep, 1) * this.timePerStep],
      label: this.isTimed ? 'time (s)' : 'step',
      whole: !this.isTimed,
    };
  }

  /** @param {number} step */
  describeTime(step) {
    if (!this.isTimed || this.timePerStep < 1e-6)
      return `step ${Math.floor(step)} / ${this.lastStep}`;
    const decimals = clamp(Math.ceil(-Math.log10(this.timePerStep)), [2, 6]);
    const [now, end] = [step, this.lastStep].map((n) => (n * this.timePerStep).toFixed(decimals));
    return `${now} / ${end} s`;
  }

  /**
   * The rows on either side of a step, and how far it lies from the one to the next.
   * @param {number} step
   */
  locate(step) {
    const {steps} = this.episode;
    const next = steps.findIndex((rowStep) => rowStep > step);
    if (next < 0) return {row: steps.length - 1, next: steps.length - 1, share: 0};
    const row = next - 1;
    return {row, next, share: (step - steps[row]) / (steps[next] - steps[row])};
  }

  /**
   * @param {number} step
   * @returns {Frame}
   */
  frameAt(step) {
    const {row, next, share} = this.locate(step);
    const [from, to] = [this.frames[row], this.frames[next]];
    /** @type {(a: Point|null, b: Point|null) => Point|null} */
    const blendPoint = (a, b) => a && b ? [blend(a[0], b[0], share), blend(a[1], b[1], share)] : a;
    return {
      shapes: from.shapes.map((shape, i) => blendShape(shape, to.shapes[i], share)),
      marker: blendPoint(from.marker, to.marker),
      goal: blendPoint(from.goal, to.goal),
    };
  }

  /**
   * The marker's position in each row.
   * @returns {Point[]}
   */
  route() {
    return this.frames.map((frame) => frame.marker ?? [null, null]);
  }

  /**
   * The plan in force at a step, as styled paths from back to front, and the times along them.
   * @param {number} step
   */
  forecastAt(step) {
    const {row} = this.locate(step);
    const current = this.episode.plans?.[row];
    if (!current) return {times: [], paths: []};
    const elites = current.elites.map((path) => ({style: 'elite', ...path}));
    return {
      times: current.offsets.map((ahead) => (this.episode.steps[row] + ahead) * this.timePerStep),
      paths: [...elites, {style: 'plan', ...current.plan}],
    };
  }
}
