// The charts over time. They zoom together, and each shows the alerts, the failures and the time cursor.

/** A press that moves further than this is a drag. */
const CLICK_PIXELS = 4;
const ZOOM_FACTOR = 4;
const NARROWEST_WINDOW_S = 0.05;

class Charts {
  /** @param {PageData} data @param {Clock} clock @param {(seconds: number) => void} onPick */
  constructor(data, clock, onPick) {
    this.data = data;
    this.clock = clock;
    this.onPick = onPick;
    this.cursor = data.report.duration_s;
    /** @type {[number, number] | null} */
    this.window = null;
    /** @type {{graph: Dygraph, lines: ChartLine[], needle: HTMLElement, whole: number[], values: number[]}[]} */
    this.charts = [];
  }

  /** @param {ChartLine[]} lines @returns {Record<string, unknown>} */
  static colours(lines) {
    return {
      series: Object.fromEntries(lines.map((line) => [line.label, { color: colour(line.colour), ...line.options }])),
      gridLineColor: colour("line"),
      axisLineColor: colour("line"),
    };
  }

  /** @param {Mark[]} marks @param {CanvasRenderingContext2D} canvas @param {number} height @param {Dygraph} graph */
  static drawMarks(marks, canvas, height, graph) {
    for (const { kind, from, to } of marks) {
      canvas.fillStyle = colour(MARK_KINDS[kind].colour);
      canvas.globalAlpha = MARK_KINDS[kind].opacity;
      canvas.fillRect(graph.toDomXCoord(from) - 1, 0, Math.max(graph.toDomXCoord(to) - graph.toDomXCoord(from), 3), height);
    }
    canvas.globalAlpha = 1;
  }

  /**
   * Only the mouse's part of dygraphs' own handling is kept, so that a finger scrolls the page.
   * @param {HTMLElement} plot @param {Dygraph} graph
   */
  listen(plot, graph) {
    let pressedAt = 0;
    let cursorBefore = this.cursor;
    plot.addEventListener("pointerdown", (event) => (pressedAt = event.clientX));
    plot.addEventListener("click", (event) => {
      if (event.detail <= 1) {
        cursorBefore = this.cursor;
      }
      if (Math.abs(event.clientX - pressedAt) <= CLICK_PIXELS) {
        this.onPick(graph.toDataXCoord(event.clientX - plot.getBoundingClientRect().left));
      }
    });
    plot.addEventListener("dblclick", () => {
      this.onPick(cursorBefore);
      this.zoomTo(null);
    });
  }

  /** @param {HTMLElement} parent @param {ChartPlan} plan */
  add(parent, { title, rows, lines, marks, spell, isBytes, hasMarksKey }) {
    const plot = make("div.chart");
    const legend = make("div.legend");
    /** @param {(line: ChartLine) => boolean} isWanted */
    const most = (isWanted) => Math.max(0, ...rows.map((row) => Math.max(0, ...lines.map((line, i) => (isWanted(line) && row[i + 1]) || 0))));
    const highest = most((line) => line.label !== "limit");
    const limitColumn = lines.findIndex((line) => line.label === "limit") + 1;
    const limit = limitColumn && Number(rows.filter((row) => row[limitColumn]).pop()?.[limitColumn] ?? 0);
    const isLimitFar = limit > 10 * highest;
    const drawn = lines.filter((line, i) => rows.some((row) => Number.isFinite(row[i + 1])) && !(isLimitFar && line.label === "limit"));
    const key = [...drawn.map((line) => keyed(line.colour, line.text ?? line.label)), ...(hasMarksKey ? marksKey(marks) : [])];
    parent.append(make("h3", title + (isLimitFar ? ` (limit ${spell(limit)})` : "")), plot, legend);
    legend.append(...key);
    const graph = new Dygraph(plot, rows, {
      ...Charts.colours(lines),
      // dygraphs writes its labels as markup, so they are never the JVM's names.
      labels: ["time", ...lines.map((line) => line.label)],
      legend: "never",
      showLabelsOnHighlight: false,
      connectSeparatedPoints: true,
      xRangePad: 4,
      rightGap: 10,
      dateWindow: [0, Math.max(this.data.report.duration_s, Number(rows[rows.length - 1][0]))],
      valueRange: [0, 1.08 * Math.max(highest, isLimitFar ? 0 : limit) || 1024],
      interactionModel: { mousedown: Dygraph.defaultInteractionModel.mousedown, willDestroyContextMyself: true },
      axes: {
        // dygraphs shifts a label whose box would stick out, to under another time. With no width, none does.
        x: { ticker: this.clock.ticks.bind(this.clock), axisLabelWidth: 1 },
        y: { axisLabelFormatter: spell, axisLabelWidth: 52, labelsKMG2: isBytes },
      },
      /** @param {CanvasRenderingContext2D} canvas @param {{y: number, h: number}} box @param {Dygraph} drawing */
      underlayCallback: (canvas, box, drawing) => Charts.drawMarks(marks, canvas, box.y + box.h, drawing),
      /** @param {MouseEvent} event @param {number} seconds @param {{name: string, yval: number | null}[]} points */
      highlightCallback: (event, seconds, points) => {
        const values = points.flatMap(({ name, yval }) => (yval === null || Number.isNaN(yval) ? [] : [`${name.split(",")[0]} ${spell(yval)}`]));
        const text = values.length > 0 ? `at ${this.clock.moment(seconds)}: ${values.join(", ")}` : MARK_KINDS.gap.text;
        styled(legend, { minHeight: `${legend.offsetHeight}px` }).replaceChildren(text);
      },
      unhighlightCallback: () => legend.replaceChildren(...key),
      drawCallback: () => this.moveCursor(this.cursor),
      /** @param {number} from @param {number} to */
      zoomCallback: (from, to) => this.zoomTo([from, to]),
    });
    this.listen(plot, graph);
    this.charts.push({ graph, lines, needle: plot.appendChild(make("div.needle")), whole: graph.xAxisRange(), values: graph.yAxisRange() });
  }

  /** @param {HTMLElement} parent @param {string} area @param {boolean} hasMarksKey */
  addArea(parent, area, hasMarksKey) {
    const rows = areaRows(this.data, area);
    if (rows.length > 0) {
      const spell = (/** @type {number} */ value) => amount(area, value);
      this.add(parent, { title: words(area), rows, lines: AREA_LINES, marks: marksOf(this.data, area), spell, isBytes: area !== "threads", hasMarksKey });
    }
  }

  show() {
    const { report, timeline } = this.data;
    const blamed = report.verdict.area;
    if (blamed !== "stack") {
      this.addArea(part("lead-chart"), blamed === "native" ? "process" : CHARTED_AREAS.includes(blamed) ? blamed : "heap", true);
    }
    const owners = ownerHistories(this.data);
    if (owners.lines.length > 0) {
      const title = blamed === "threads" ? "what the suspects' stacks reserve" : "what the suspects keep";
      this.add(part("owner-chart"), { ...owners, title, marks: marksOf(this.data, blamed), spell: size, isBytes: true });
    }
    const areas = CHARTED_AREAS.filter((area) => timeline.gauges.some(([, gauges]) => gauges[area]?.[0]));
    // Every tile is in place before any chart measures its width.
    const tiles = Array.from({ length: areas.length + Number(timeline.pauses.length > 0) }, () => make("div.card"));
    part("charts").append(...tiles);
    part("marks").append(...marksKey(marksOf(this.data, null)));
    areas.forEach((area, i) => this.addArea(tiles[i], area, false));
    if (timeline.pauses.length > 0) {
      const rows = timeline.pauses.map(([at, length]) => [at, length]);
      this.add(tiles[areas.length], { title: "GC pauses", rows, lines: PAUSE_LINES, marks: marksOf(this.data, "none"), spell: duration });
    }
  }

  /** Draws them all again, as after a change of colours or of clock. */
  redraw() {
    for (const { graph, lines, whole, values } of this.charts) {
      graph.updateOptions({ ...Charts.colours(lines), dateWindow: this.window ?? whole, valueRange: values });
    }
  }

  /** @param {[number, number] | null} window null for the whole run */
  zoomTo(window) {
    this.window = window;
    this.redraw();
  }

  /** Zooms in round the time cursor. */
  zoomIn() {
    const { duration_s } = this.data.report;
    const [from, to] = this.window ?? [0, duration_s];
    const span = Math.max((to - from) / ZOOM_FACTOR, NARROWEST_WINDOW_S);
    const start = Math.max(0, Math.min(this.cursor - span / 2, duration_s - span));
    this.zoomTo([start, start + span]);
  }

  /** @param {number} seconds */
  moveCursor(seconds) {
    this.cursor = seconds;
    for (const { graph, needle } of this.charts) {
      const { x, y, w, h } = graph.getArea();
      const left = graph.toDomXCoord(seconds);
      styled(needle, { left: `${left - 1}px`, height: `${y + h}px` }).hidden = left < x || left > x + w;
    }
  }
}
