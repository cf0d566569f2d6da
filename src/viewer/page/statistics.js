// Charts of the whole run: training curves and histograms.

/** @param {PageData} data */
function showStatistics({training, cost_histogram, plan_ms_histogram}) {
  if (training) addTrainingCurves(training);
  if (cost_histogram) addHistogram(cost_histogram, 'episode cost', 'episodes');
  if (plan_ms_histogram) addHistogram(plan_ms_histogram, 'planning time (ms)', 'plans');
}

/**
 * @param {Chart} chart
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 * @param {() => SVGElement[]} drawMarks
 */
function addStatistic(chart, xAxis, yAxis, drawMarks) {
  byId('statistics').append(chart.element);
  chart.onResize(() => chart.drawAxes(xAxis, yAxis, {x: 56, y: 26}).append(...drawMarks()));
}

/** @param {Training} training */
function addTrainingCurves({iterations: numbers, cost, spread, validations}) {
  /** @type {Axis} */
  const iterations = {range: [0, 1.02 * Math.max(...numbers, 1)], label: 'iteration', whole: true};
  /** @type {(values: Value[]) => Point[]} */
  const byIteration = (values) => values.map((value, i) => [numbers[i], value]);
  /** @type {(chart: Chart, key: 'cost'|'success') => SVGElement[]} */
  const drawValidations = (chart, key) => {
    /** @type {Point[]} */
    const points = validations.map((validation) => [validation.iteration, validation[key]]);
    return [chart.line('validation', points), ...chart.dots('validation', points)];
  };

  const legend = legendEntries([['curve', 'best candidate'], ['validation', 'best policy']]);
  const costChart = new Chart('cost', html('span', {class: 'legend'}, ...legend));
  const costAxis = axisAround([...cost, ...validations.map((validation) => validation.cost)]);
  addStatistic(costChart, iterations, costAxis, () => {
    return [costChart.line('curve', byIteration(cost)), ...drawValidations(costChart, 'cost')];
  });

  const spreadChart = new Chart('spread');
  addStatistic(spreadChart, iterations, axisFromZero(spread), () => {
    return [spreadChart.line('curve', byIteration(spread))];
  });

  if (validations.some(({success}) => isKnown(success))) {
    const successChart = new Chart('success rate');
    addStatistic(successChart, iterations, axisAround([0, 1]), () => {
      return drawValidations(successChart, 'success');
    });
  }
}

/**
 * @param {Histogram} histogram
 * @param {string} label What was measured.
 * @param {string} counted
 */
function addHistogram({edges, counts, log}, label, counted) {
  const chart = new Chart(counted);
  const drawBars = () => counts.flatMap((count, bin) => {
    if (count === 0) return [];
    const [left, right] = [edges[bin], edges[bin + 1]].map((edge) => chart.x.toPixel(edge));
    const floor = chart.y.toPixel(0);
    // Outliers matter most, so even a lone one among thousands stays visible.
    const height = Math.max(floor - chart.y.toPixel(count), 2);
    const width = Math.max(right - left - 1, 2);
    const tip = `${formatNumber(edges[bin], 4)} to ${formatNumber(edges[bin + 1], 4)}: ${count}`;
    const box = {x: left + 0.5, y: floor - height, width, height};
    return svg('rect', {class: 'bar', ...box}, svg('title', {}, tip));
  });
  addStatistic(
      chart, {range: extent(edges), label, log}, {...axisFromZero(counts), whole: true}, drawBars);
}

/**
 * @param {Value[]} values None is negative.
 * @returns {Axis}
 */
function axisFromZero(values) {
  return {range: [0, 1.07 * extent([0, ...values])[1]]};
}
