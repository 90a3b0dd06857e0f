// Builds the page from its block of data, and ties the controls to what they drive.

/** A page that the collector serves links to its list and to the trace. */
function showCollectorLinks() {
  const [, base, run] = location.pathname.match(/^(.*\/)(jvm\/[0-9a-f]+)\/?$/i) ?? [];
  if (run && location.protocol.startsWith("http")) {
    part("all-jvms").setAttribute("href", location.origin + base);
    part("download").setAttribute("href", `${location.origin}${base}${run}/whole.trace`);
    part("served").hidden = false;
  }
}

/** @param {PageData} data */
function showPage(data) {
  const { report } = data;
  const clock = new Clock(report);
  const cursor = /** @type {HTMLInputElement} */ (part("cursor"));
  const clockChoice = /** @type {HTMLSelectElement} */ (part("clock"));
  /** @param {number} seconds */
  const moveTo = (seconds) => {
    cursor.value = String(seconds);
    charts.moveCursor(seconds);
    showMoment(data, clock, seconds);
  };
  const showTimes = () => {
    showRun(report, clock);
    showEvents(report, clock);
    showHolders(report, clock);
    showClasses(data, clock);
  };
  const charts = new Charts(data, clock, (seconds) => moveTo(Math.max(0, Math.min(seconds, report.duration_s))));
  showCollectorLinks();
  showVerdicts(report, clock);
  showTimes();
  showAccount(report);
  showFlame(data);
  showJvm(data);
  charts.show();
  cursor.max = String(report.duration_s);
  moveTo(leadingFailure(report)?.at_s ?? report.duration_s);

  clockChoice.value = clock.mode;
  clockChoice.hidden = clock.startMs === null;
  clockChoice.addEventListener("change", () => {
    clock.mode = clockChoice.value;
    showTimes();
    charts.redraw();
    moveTo(charts.cursor);
  });
  cursor.addEventListener("input", () => moveTo(cursor.valueAsNumber));
  part("zoom-in").addEventListener("click", () => charts.zoomIn());
  part("zoom-out").addEventListener("click", () => charts.zoomTo(null));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    knownColours.clear();
    charts.redraw();
  });
}

showPage(JSON.parse(part("data").textContent ?? ""));
