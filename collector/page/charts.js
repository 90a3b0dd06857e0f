// The charts over time. They zoom together, and each shows the alerts, the failures and the time cursor.

const CHARTED_AREAS = ["heap", "old", "metaspace", "class_space", "code_cache", "direct", "threads", "native", "process"];

/** @typedef {{label: string, colour: string, options: Record<string, unknown>}} ChartLine */

/** @type {ChartLine[]} */
const AREA_LINES = [
  { label: "used", colour: "used", options: { fillGraph: true } },
  { label: "kept", colour: "kept", options: { strokeWidth: 2 } },
  { label: "limit", colour: "bad", options: { strokePattern: [5, 4] } },
  { label: "forecast", colour: "caution", options: { strokeWidth: 2, strokePattern: [2, 3] } },
];

/** @type {ChartLine[]} */
const PAUSE_LINES = [{ label: "pause", colour: "kept", options: { strokeWidth: 0, drawPoints: true, pointSize: 1.5 } }];

/**
 * The forecast is drawn to the limit, or for half as long again as the run.
 * @param {OomenReport} report @param {string} area @returns {ChartRow[]}
 */
function forecastRows(report, area) {
  const forecast = report.forecasts[area];
  const hasFailed = report.failures.some((failure) => failure.area === area);
  if (!forecast?.seconds_left || !forecast.growth_per_s || !forecast.limit || hasFailed || area === "native") {
    return [];
  }
  const { seconds_left, growth_per_s, limit } = forecast;
  return [0, Math.min(seconds_left, report.duration_s / 2)].map((ahead) => [
    report.duration_s + ahead, null, null, limit, limit - (seconds_left - ahead) * growth_per_s,
  ]);
}

/** @param {PageData} data @param {string} area @returns {ChartRow[]} */
function areaRows({ report, timeline }, area) {
  /** @type {ChartRow[]} */
  const rows = timeline.gauges.flatMap(([at, gauges]) => {
    const gauge = gauges[area];
    return gauge && gauge[0] !== null ? [[at, gauge[0], null, gauge[2], null]] : [];
  });
  // Where nothing waits for a collector, kept is the same as used.
  const kept = ["heap", "metaspace", "class_space", "direct"].includes(area) ? timeline.kept[area] : undefined;
  kept?.at_ms?.forEach((ms, i) => rows.push([ms / 1000, null, kept.low?.[i] ?? null, null, null]));
  rows.push(...forecastRows(report, area));
  return rows.sort((one, other) => Number(one[0]) - Number(other[0]));
}

/**
 * Round times in the unit that suits the span.
 * @param {number} from @param {number} to @param {number} pixels @returns {{v: number, label: string}[]}
 */
function timeTicks(from, to, pixels) {
  const [length, name] = unitOfTime(Math.max(to, 1));
  const least = ((to - from) / length) * (64 / pixels);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const first = Math.ceil(from / length / step);
  return Array.from({ length: Math.floor(to / length / step) - first + 1 }, (_, i) => {
    const units = Number(((first + i) * step).toPrecision(8));
    return { v: units * length, label: `${units} ${name}` };
  });
}

class Charts {
  /** @param {PageData} data @param {(seconds: number) => void} onPick */
  constructor(data, onPick) {
    this.data = data;
    this.onPick = onPick;
    this.cursor = data.report.duration_s;
    /** @type {Dygraph[]} */
    this.graphs = [];
    /** @type {HTMLElement[]} each graph's time cursor, which moves without the graph being drawn again */
    this.needles = [];
  }

  /** @param {string} area @param {CanvasRenderingContext2D} canvas @param {number} height @param {Dygraph} graph */
  drawMarks(area, canvas, height, graph) {
    const { alerts, failures, duration_s } = this.data.report;
    /** @param {string} name @param {number} opacity @param {number} from @param {number} to */
    const band = (name, opacity, from, to) => {
      canvas.fillStyle = colour(name);
      canvas.globalAlpha = opacity;
      canvas.fillRect(graph.toDomXCoord(from) - 1, 0, Math.max(graph.toDomXCoord(to) - graph.toDomXCoord(from), 2), height);
    };
    /** @param {{area: string}} event */
    const belongs = (event) => event.area === area || (event.area === "native" && area === "process");
    for (const alert of alerts.filter(belongs)) {
      band("caution", alert.level === "warning" ? 0.22 : 0.07, alert.at_s, alert.cleared_at_s ?? duration_s);
    }
    failures.filter(belongs).forEach((failure) => band("bad", 1, failure.at_s, failure.at_s));
    canvas.globalAlpha = 1;
  }

  /**
   * @param {HTMLElement} parent @param {string} area @param {ChartRow[]} rows @param {ChartLine[]} lines
   * @param {(value: number) => string} spell
   */
  add(parent, area, rows, lines, spell) {
    const plot = make("div.chart");
    const legend = make("div.legend");
    const highest = Math.max(...rows.flatMap((row) => row.slice(1, 3).map(Number)));
    const limit = Number(rows.filter((row) => row[3]).pop()?.[3] ?? 0);
    const isLimitFar = limit > 10 * highest;
    const drawn = lines.filter((line, i) => rows.some((row) => row[i + 1] !== null) && !(isLimitFar && line.label === "limit"));
    const showKey = () => legend.replaceChildren(...drawn.flatMap((line) => keyed(line.colour, line.label)));
    parent.append(make("h3", words(area) + (isLimitFar ? ` (limit ${spell(limit)})` : "")), plot, legend);
    showKey();
    this.graphs.push(
      new Dygraph(plot, rows, {
        labels: ["time", ...lines.map((line) => line.label)],
        series: Object.fromEntries(lines.map((line) => [line.label, { color: colour(line.colour), ...line.options }])),
        legend: "never",
        showLabelsOnHighlight: false,
        connectSeparatedPoints: true,
        gridLineColor: colour("line"),
        axisLineColor: colour("line"),
        xRangePad: 4,
        valueRange: [0, 1.08 * Math.max(highest, isLimitFar ? 0 : limit) || 1024],
        axes: {
          x: { ticker: timeTicks },
          y: { axisLabelFormatter: spell, axisLabelWidth: 52, labelsKMG2: lines === AREA_LINES && area !== "threads" },
        },
        /** @param {CanvasRenderingContext2D} canvas @param {{y: number, h: number}} box @param {Dygraph} graph */
        underlayCallback: (canvas, box, graph) => this.drawMarks(area, canvas, box.y + box.h, graph),
        /** @param {Event} _ @param {number} seconds @param {{name: string, yval: number | null}[]} points */
        highlightCallback: (_, seconds, points) => {
          const values = points.flatMap((point) => (point.yval === null ? [] : [`${point.name} ${spell(point.yval)}`]));
          legend.replaceChildren(`at ${duration(seconds)}: ${values.join(", ")}`);
        },
        unhighlightCallback: showKey,
        drawCallback: () => this.moveCursor(this.cursor),
        /** @param {Event} _ @param {number} seconds */
        clickCallback: (_, seconds) => this.onPick(seconds),
        /** @param {number} from @param {number} to */
        zoomCallback: (from, to) => this.graphs.forEach((graph) => graph.updateOptions({ dateWindow: [from, to] })),
      }),
    );
    this.needles.push(plot.appendChild(make("div.needle")));
  }

  /** @param {HTMLElement} parent @param {string} area */
  addArea(parent, area) {
    const rows = areaRows(this.data, area);
    if (rows.length > 0) {
      this.add(parent, area, rows, AREA_LINES, (value) => amount(area, value));
    }
  }

  show() {
    const { report, timeline } = this.data;
    const blamed = report.verdict.area;
    this.addArea(part("lead-chart"), blamed === "native" ? "process" : CHARTED_AREAS.includes(blamed) ? blamed : "heap");
    const areas = CHARTED_AREAS.filter((area) => timeline.gauges.some(([, gauges]) => gauges[area]));
    // Every tile is in place before any chart measures its width.
    const tiles = Array.from({ length: areas.length + Number(timeline.pauses.length > 0) }, () => make("div.card"));
    part("charts").append(...tiles);
    areas.forEach((area, i) => this.addArea(tiles[i], area));
    if (timeline.pauses.length > 0) {
      this.add(tiles[areas.length], "GC pauses", [[0, null], ...timeline.pauses, [report.duration_s, null]], PAUSE_LINES, duration);
    }
  }

  /** @param {number} seconds */
  moveCursor(seconds) {
    this.cursor = seconds;
    this.needles.forEach((needle, i) => {
      const { x, y, w, h } = this.graphs[i].getArea();
      const left = this.graphs[i].toDomXCoord(seconds);
      styled(needle, { left: `${left - 1}px`, height: `${y + h}px` }).hidden = left < x || left > x + w;
    });
  }
}
