// What the charts draw: each area's rows of numbers, and the bands and marks behind them.

const CHARTED_AREAS = ["heap", "old", "metaspace", "class_space", "code_cache", "direct", "mapped", "threads", "native", "container", "process"];

/** @type {ChartLine[]} */
const AREA_LINES = [
  { label: "used", colour: "used", options: { fillGraph: true } },
  { label: "kept", colour: "kept", options: { strokeWidth: 2 } },
  { label: "limit", colour: "bad", options: { strokePattern: [5, 4] } },
  { label: "forecast", colour: "caution", options: { strokeWidth: 2, strokePattern: [2, 3] } },
  { label: "committed, which the limit bounds", colour: "humongous", options: {} },
  { label: "remembered", text: "kept, as far as it is remembered", colour: "kept", options: { strokeWidth: 0, drawPoints: true, pointSize: 1.5 } },
];

/** @type {ChartLine[]} */
const PAUSE_LINES = [{ label: "pause", colour: "kept", options: { strokeWidth: 0, drawPoints: true, pointSize: 1.5 } }];

const OWNER_COLOURS = ["kept", "humongous", "eden"];

/** @type {Record<string, {text: string, colour: string, opacity: number}>} */
const MARK_KINDS = {
  gap: { text: "not in the trace", colour: "faint", opacity: 0.2 },
  watch: { text: "watch", colour: "caution", opacity: 0.12 },
  warning: { text: "warning", colour: "caution", opacity: 0.3 },
  began: { text: "growth began", colour: "good", opacity: 1 },
  failure: { text: "failure", colour: "bad", opacity: 1 },
};

/**
 * The forecast is drawn to the limit, or for half as long again as the run.
 * @param {OomenReport} report @param {string} area @returns {ChartRow[]}
 */
function forecastRows(report, area) {
  const forecast = report.forecasts[area];
  const hasFailed = report.failures.some((failure) => failure.area === area);
  if (!forecast?.seconds_left || !forecast.growth_per_s || !forecast.limit || hasFailed || area === "native" || report.ended_by) {
    return [];
  }
  const { seconds_left, growth_per_s, limit } = forecast;
  return [0, Math.min(seconds_left, report.duration_s / 2)].map((ahead) => [
    report.duration_s + ahead, null, null, limit, limit - (seconds_left - ahead) * growth_per_s, null, null,
  ]);
}

/** @param {ChartRow[]} rows @returns {ChartRow[]} */
function inTimeOrder(rows) {
  return rows.sort((one, other) => Number(one[0]) - Number(other[0]));
}

/**
 * In dygraphs a line passes over a null and breaks at a NaN. In a gap, what the trace's later parts remember of kept
 * memory is shown as single points.
 * @param {PageData} data @param {string} area @returns {ChartRow[]}
 */
function areaRows({ report, timeline }, area) {
  const isBoundByCommitted = area === "metaspace" || area === "class_space";
  /** @type {ChartRow[]} */
  const rows = timeline.gauges.flatMap(([at, gauges]) => {
    const gauge = gauges[area];
    return gauge && gauge[0] !== null ? [[at, gauge[0], null, gauge[2], null, isBoundByCommitted ? gauge[1] : null, null]] : [];
  });
  if (rows.length === 0) {
    return rows;
  }
  timeline.gaps.forEach(([from, to]) => rows.push([(from + to) / 2, NaN, NaN, NaN, null, NaN, null]));
  // Where nothing waits for a collector, kept is the same as used.
  const kept = ["heap", "metaspace", "class_space", "direct"].includes(area) ? timeline.kept[area] : undefined;
  kept?.at_ms?.forEach((ms, i) => {
    const [at, bytes] = [ms / 1000, kept.low?.[i] ?? null];
    rows.push(isInGap(timeline, at) ? [at, null, null, null, null, null, bytes] : [at, null, bytes, null, null, null, null]);
  });
  return inTimeOrder([...rows, ...forecastRows(report, area)]);
}

/** @param {Point[]} points @param {Timeline} timeline @returns {Point[]} with a NaN between any two that a gap parts */
function brokenAtGaps(points, timeline) {
  return points.flatMap((point, i) => {
    const [at, next] = [point[0], points[i + 1]?.[0]];
    /** @type {Point} */
    const hole = [(at + next) / 2, NaN];
    return timeline.gaps.some(([from, to]) => at < to && from < next) ? [point, hole] : [point];
  });
}

/** @param {PageData} data @returns {{rows: ChartRow[], lines: ChartLine[]}} a line for each suspect that has a history */
function ownerHistories({ report, timeline }) {
  const suspects = report.verdict.suspects.map((suspect, rank) => ({ suspect, history: timeline.histories[rank] }))
    .filter(({ history }) => (history?.length ?? 0) > 1).slice(0, OWNER_COLOURS.length);
  const lines = suspects.map(({ suspect }, i) => ({
    label: `suspect ${i + 1}`,
    text: shortField(suspect.owner?.field ?? suspect.stack?.[suspect.own_frame ?? 0] ?? suspect.class ?? "unknown"),
    colour: OWNER_COLOURS[i],
    options: { strokeWidth: 2, drawPoints: true, pointSize: 2 },
  }));
  const rows = suspects.flatMap(({ history }, column) =>
    brokenAtGaps(history, timeline).map(([at, bytes]) => [at, ...lines.map((_, other) => (other === column ? bytes : null))]));
  return { rows: inTimeOrder(rows), lines };
}

/** @param {PageData} data @param {string | null} area null for those of every area @returns {Mark[]} */
function marksOf({ report, timeline }, area) {
  /** @param {{area: string}} event */
  const belongs = (event) => area === null || event.area === area || (event.area === "native" && area === "process");
  const beginnings = [report.verdict, ...otherVerdicts(report)].filter(belongs).flatMap(({ began_at_s }) => began_at_s ?? []);
  return [
    ...timeline.gaps.map(([from, to]) => ({ kind: "gap", from, to })),
    ...report.alerts.filter(belongs).map((alert) => ({ kind: alert.level, from: alert.at_s, to: alert.cleared_at_s ?? report.duration_s })),
    ...beginnings.map((at) => ({ kind: "began", from: at, to: at })),
    ...report.failures.filter(belongs).map(({ at_s }) => ({ kind: "failure", from: at_s, to: at_s })),
  ].filter(({ kind }) => kind in MARK_KINDS);
}

/** @param {Mark[]} marks @returns {HTMLElement[]} */
function marksKey(marks) {
  return Object.entries(MARK_KINDS)
    .filter(([kind]) => marks.some((mark) => mark.kind === kind))
    .map(([, { text, colour: shade, opacity }]) => keyed(shade, text, opacity));
}

/** @param {Timeline} timeline @param {number} seconds @returns {boolean} */
function isInGap(timeline, seconds) {
  return timeline.gaps.some(([from, to]) => from < seconds && seconds < to);
}
