const CHART_MARGIN = {
  left: 46,
  right: 12,
  top: 4,
  bottom: 39
};

/** A captioned pair of axes, drawn in screen pixels so that text keeps its size at any width. */
class Chart {
  /**
   * @param {string} yLabel
   * @param {(Node|string)[]} remarks Follow the label in the caption.
   */
  constructor(yLabel, ...remarks) {
    this.canvas = svg('svg', {role: 'img', 'aria-label': yLabel});
    this.surface = html('div', {class: 'surface'}, this.canvas);
    const caption = html('figcaption', {}, html('span', {class: 'name'}, yLabel), ...remarks);
    this.element = html('figure', {}, caption, this.surface);
    this.x = this.y = new Scale({range: [0, 1]}, [0, 1]);
  }

  /** @param {() => void} draw Also called once the chart is first laid out. */
  onResize(draw) {
    new ResizeObserver(draw).observe(this.surface);
  }

  /** The size of the area inside the axes. */
  innerSize() {
    const {left, right, top, bottom} = CHART_MARGIN;
    return {
      width: Math.max(this.surface.clientWidth - left - right, 1),
      height: Math.max(this.surface.clientHeight - top - bottom, 1),
    };
  }

  /**
   * Starts afresh with these axes, and returns the empty area inside them, which clips.
   * @param {Axis} xAxis
   * @param {Axis} yAxis
   * @param {{x: number, y: number}} tickSpacing The least distance between ticks, in pixels.
   */
  drawAxes(xAxis, yAxis, tickSpacing) {
    const {left, top} = CHART_MARGIN;
    const {width, height} = this.innerSize();
    const bottom = top + height;
    this.x = new Scale(xAxis, [left, left + width]);
    this.y = new Scale(yAxis, [bottom, top]);

    const xTicks = this.x.ticks(tickSpacing.x).flatMap((tick) => {
      const x = this.x.toPixel(tick);
      return [
        svg('path', {class: 'grid', d: `M${x},${top}V${bottom + 4}`}),
        svg('text', {class: 'x-tick', x, y: bottom + 19}, formatNumber(tick, 7)),
      ];
    });
    const yTicks = this.y.ticks(tickSpacing.y).flatMap((tick) => {
      const y = this.y.toPixel(tick);
      return [
        svg('path', {class: 'grid', d: `M${left - 4},${y}H${left + width}`}),
        svg('text', {class: 'y-tick', x: left - 6, y}, formatNumber(tick, 7)),
      ];
    });
    const spine = svg('path', {class: 'spine', d: `M${left},${top}V${bottom}h${width}`});
    const xLabel =
        svg('text', {class: 'x-label', x: left + width / 2, y: bottom + 35}, xAxis.label ?? '');
    const viewBox = `${left} ${top} ${width} ${height}`;
    const area = svg('svg', {class: 'area', x: left, y: top, width, height, viewBox});
    this.canvas.replaceChildren(...xTicks, ...yTicks, spine, xLabel, area);
    return area;
  }

  /**
   * A line through the points, with a gap wherever one is missing.
   * @param {string} style
   * @param {Point[]} points
   */
  line(style, points) {
    let d = '';
    let isDrawing = false;
    for (const [x, y] of points) {
      const isPresent = isKnown(x) && isKnown(y);
      if (isPresent) {
        const pixel = `${this.x.toPixel(x)},${this.y.toPixel(y)}`;
        // The empty segment shows a point between two gaps as a dot.
        d += isDrawing ? `L${pixel}` : `M${pixel}h0`;
      }
      isDrawing = isPresent;
    }
    return svg('path', {class: style, d});
  }

  /**
   * A dot on each point that is not missing.
   * @param {string} style
   * @param {Point[]} points
   */
  dots(style, points) {
    return points.flatMap(([x, y]) => {
      if (!isKnown(x) || !isKnown(y)) return [];
      return svg('circle', {class: style, cx: this.x.toPixel(x), cy: this.y.toPixel(y), r: 3});
    });
  }

  /**
   * The values under the pointer, kept within the axes.
   * @param {MouseEvent} event
   */
  locate(event) {
    const {left, top} = this.surface.getBoundingClientRect();
    return {
      x: clamp(this.x.toValue(event.clientX - left), this.x.axis.range),
      y: clamp(this.y.toValue(event.clientY - top), this.y.axis.range),
    };
  }
}

/**
 * A linear axis that holds the values with a little room to spare.
 * @param {Value[]} values
 * @returns {Axis}
 */
function axisAround(values) {
  return {range: widen(extent(values), 1.14)};
}
