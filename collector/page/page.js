// Builds the page from its block of data, and ties the time cursor to what it drives.

/** @param {PageData} data */
function showPage(data) {
  const { report, timeline } = data;
  const cursor = /** @type {HTMLInputElement} */ (part("cursor"));
  /** @param {number} seconds */
  const moveTo = (seconds) => {
    cursor.value = String(seconds);
    charts.moveCursor(seconds);
    showMoment(timeline, seconds);
  };
  const charts = new Charts(data, (seconds) => moveTo(Math.min(seconds, report.duration_s)));
  showVerdict(report);
  showEvents(report);
  showFlame(data);
  showHolders(report);
  showClasses(report);
  showJvm(data);
  charts.show();
  cursor.max = String(report.duration_s);
  cursor.addEventListener("input", () => moveTo(cursor.valueAsNumber));
  moveTo(report.failures[report.failures.length - 1]?.at_s ?? report.duration_s);
}

showPage(JSON.parse(part("data").textContent ?? ""));
