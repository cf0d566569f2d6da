/** A scene this many times as wide as it is tall goes above the plots, not beside them. */
const WIDE_ASPECT = 1.6;

/** The model's own drawing at true aspect ratio, with the marker's trail and the plans. */
class Arena {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.chart = new Chart('y');
    this.scene = svg('g');
    this.region = regionOf(player.replay);
    /** While set, a new replay leaves the axes as they are. */
    this.isHeld = false;
    this.goalHandle = html('div', {id: 'goal-handle', title: 'Drag the goal', hidden: ''});

    const {x, y} = this.region;
    const aspect = (x[1] - x[0]) / (y[1] - y[0]);
    byId('arena').style.setProperty('--aspect', `${aspect}`);
    byId('stage').className = aspect > WIDE_ASPECT ? 'wide-scene' : 'scene';
    byId('arena').append(this.chart.element);
    this.chart.onResize(() => this.refit());
  }

  refit() {
    this.show(this.player.replay);
    this.drawStep(this.player.step);
  }

  /** @param {Replay} replay */
  show(replay) {
    if (!this.isHeld) this.region = regionOf(replay);
    const {x, y} = this.region;
    const {width, height} = this.chart.innerSize();
    const stretch = (width / (x[1] - x[0])) / (height / (y[1] - y[0]));
    const area = this.chart.drawAxes(
        {range: widen(x, Math.max(stretch, 1)), label: 'x'},
        {range: widen(y, Math.max(1 / stretch, 1))}, {x: 44, y: 44});
    const route = replay.route();
    area.append(
        ...replay.episode.scenery.map((item) => drawScenery(this.chart, item)),
        this.chart.line('route', route), ...this.chart.dots('start', [route[0]]), this.scene);
  }

  /** @param {number} step */
  drawStep(step) {
    const {chart, player: {replay}} = this;
    const {shapes, marker, goal} = replay.frameAt(step);
    const passed = replay.route().slice(0, replay.locate(step).row + 1);
    const trail = chart.line('trail', marker ? [...passed, marker] : passed);
    const plans = replay.forecastAt(step).paths.flatMap(
        ({style, points}) => points ? chart.line(style, toPoints(points)) : []);

    // The lines go over the scenery and under the body.
    const layers = shapes.map((shape) => drawShape(chart, shape));
    const firstSolid = shapes.findIndex(([, tone]) => tone === 'body' || tone === 'accent');
    layers.splice(firstSolid < 0 ? layers.length : firstSolid, 0, trail, ...plans);
    this.scene.replaceChildren(...layers);
    this.moveGoalHandle(goal ?? [null, null]);
  }

  /** @param {Point} goal */
  moveGoalHandle([x, y]) {
    this.goalHandle.hidden = !isKnown(x) || !isKnown(y);
    this.goalHandle.style.left = `${this.chart.x.toPixel(x ?? 0)}px`;
    this.goalHandle.style.top = `${this.chart.y.toPixel(y ?? 0)}px`;
  }
}

/**
 * What must be in sight: the model's view or else all that it draws, and the route and the goal.
 * @param {Replay} replay
 */
function regionOf(replay) {
  const {frames, episode: {view, scenery}} = replay;
  const shapes = frames.flatMap((frame) => frame.shapes);
  const outlines =
      view ? [] : [...shapes.flatMap(shapeOutline), ...scenery.flatMap(sceneryCorners)];
  const goals = frames.flatMap(({goal}) => goal ? [goal] : []);
  const points = [...outlines, ...goals, ...replay.route()];
  const [x, y] = [0, 1].map((axis) => {
    const asked = view?.slice(2 * axis, 2 * axis + 2) ?? [];
    return widen(extent([...asked, ...points.map((point) => point[axis])]), 1.08);
  });
  return {x, y};
}
