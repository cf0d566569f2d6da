/** @typedef {'states'|'controls'|'terms'} Table */

/** @type {Record<Table, string>} */
const TABLE_LABELS = {
  states: 'state',
  controls: 'control',
  terms: 'cost'
};

/** One state, control or cost term over time, with a cursor that follows and moves the player. */
class TimePlot {
  /**
   * @param {Player} player
   * @param {Table} table
   * @param {number} column
   * @param {string} name
   */
  constructor(player, table, column, name) {
    this.player = player;
    this.table = table;
    this.column = column;
    this.readout = html('span', {class: 'readout'});
    this.chart = new Chart(name, html('span', {class: 'kind'}, TABLE_LABELS[table]), this.readout);
    this.overlay = svg('g');
    byId('plots').append(setAttributes(this.chart.element, {class: table}));

    /** @param {MouseEvent} event */
    const scrub = (event) => player.scrubTo(this.chart.locate(event).x / player.replay.timePerStep);
    this.chart.surface.addEventListener('click', scrub);
    onDrag(this.chart.surface, scrub);
    this.chart.onResize(() => {
      this.show(player.replay);
      this.drawStep(player.step);
    });
  }

  /** @param {Replay} replay */
  show(replay) {
    const times = replay.episode.steps.map((step) => step * replay.timePerStep);
    const values = replay.episode[this.table].map((row) => row[this.column]);
    /** @type {(value: Value, row: number) => Point[]} */
    const pointsOfRow = (value, row) => this.table === 'states' ?
        [[times[row], value]] :
        [[times[row], value], [times[row + 1], value]];
    const tickSpacing = {x: 36, y: Math.max(this.chart.innerSize().height / 7, 18)};
    const area = this.chart.drawAxes(replay.timeAxis(), axisAround(values), tickSpacing);
    area.append(this.chart.line('curve', values.flatMap(pointsOfRow)), this.overlay);
  }

  /** @param {number} step */
  drawStep(step) {
    const {chart, player: {replay}} = this;
    const time = step * replay.timePerStep;
    const value = this.valueAt(step);
    const cursor = chart.line('cursor', chart.y.axis.range.map((y) => [time, y]));
    const plans = this.table === 'states' ? this.drawPlans(step) : [];
    this.overlay.replaceChildren(...plans, cursor, ...chart.dots('dot', [[time, value]]));
    this.readout.textContent = value === undefined ? '' : formatNumber(value, 3);
  }

  /** @param {number} step */
  drawPlans(step) {
    const {times, paths} = this.player.replay.forecastAt(step);
    return paths.flatMap(({style, states}) => {
      if (!states) return [];
      return this.chart.line(style, states.map((state, i) => [times[i], state[this.column]]));
    });
  }

  /**
   * States are interpolated, and the rest held. An episode of no steps has only states.
   * @param {number} step
   */
  valueAt(step) {
    const {replay} = this.player;
    const {row, next, share} = replay.locate(step);
    const rows = replay.episode[this.table];
    if (this.table !== 'states') return rows[Math.min(row, rows.length - 1)]?.[this.column];
    return blend(rows[row][this.column], rows[next][this.column], share);
  }
}

/**
 * Adds a plot for every state, control and cost term.
 * @param {PageData} data
 * @param {Player} player
 */
function addTimePlots(data, player) {
  /** @type {(table: Table, names: string[]) => TimePlot[]} */
  const plots = (table, names) => names.map((name, i) => new TimePlot(player, table, i, name));
  return [
    ...plots('states', data.state_names),
    ...plots('controls', data.control_names),
    ...plots('terms', data.term_names),
  ];
}
