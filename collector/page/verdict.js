// The first screen: the verdict, its suspects and evidence, and the alerts and failures in order.

const SHOWN_NAMES = 6;

/**
 * One name to a line, with the application's first in bold. A long list is folded after that one.
 * @param {string[] | null} names
 * @param {number | null} own
 * @returns {HTMLElement | null}
 */
function nameList(names, own) {
  if (!names) {
    return null;
  }
  const lines = names.map((name, i) => make(i === own ? "div.own" : isPlatform(name) ? "div.platform" : "div", name));
  const rest = lines.splice(Math.max(SHOWN_NAMES, (own ?? 0) + 2));
  const more = rest.length > 0 ? [make("details", make("summary.hint", `${rest.length} more`), ...rest)] : [];
  return make("div.code", ...lines, ...more);
}

/** @param {string} area @param {Suspect} suspect @returns {string} */
function suspectTitle(area, suspect) {
  const name = [suspect.class, suspect.label && `(${suspect.label})`].filter(Boolean).join(" ");
  if (area === "threads") {
    return `${suspect.objects} × ${name}`;
  }
  if (suspect.bytes === null) {
    return name || "The repeating cycle";
  }
  const error = suspect.error_bytes === null ? "" : ` ± ${size(suspect.error_bytes)}`;
  return `${size(suspect.bytes)}${error}${name && (area === "heap" ? " of " : " for ")}${name}`;
}

/** @param {string} area @param {Suspect} suspect @param {number} rank @returns {HTMLElement} */
function suspectCard(area, suspect, rank) {
  const card = make(
    "details.suspect",
    make("summary", make("b", suspectTitle(area, suspect))),
    facts([["stack", nameList(suspect.stack, suspect.own_frame)], ["held by", nameList(suspect.holder, suspect.own_step)]]),
  );
  card.toggleAttribute("open", rank === 0);
  return card;
}

/** @param {OomenReport} report */
function showVerdict({ verdict, jvm, ending, duration_s }) {
  const tone = verdict.pattern === "healthy" ? "good" : verdict.pattern === "growth" ? "caution" : "bad";
  const title = words(verdict.area === "none" ? verdict.pattern : `${verdict.area}: ${verdict.pattern}`);
  const end = { exit: "exited", killed: "killed", crashed: "crashed", running: "running" }[ending];
  document.title = `${jvm.service ?? "JVM"}: ${title}`;
  part("run").append(
    [jvm.service, jvm.pid && `pid ${jvm.pid}`, jvm.version && `JDK ${jvm.version}`, jvm.collector, `${end} after ${duration(duration_s)}`]
      .filter(Boolean)
      .join(" · "),
  );
  part("verdict").append(
    make(`span.badge.${tone}`, title),
    make("h1", verdict.summary),
    make("p", verdict.advice),
    ...verdict.suspects.map((suspect, rank) => suspectCard(verdict.area, suspect, rank)),
    make("ul", ...verdict.evidence.map((sentence) => make("li", sentence))),
  );
}

/** @param {OomenReport} report */
function showEvents({ alerts, failures }) {
  const events = [
    ...alerts.map((alert) => ({
      ...alert,
      kind: make(alert.level === "warning" ? "b.caution" : "span", alert.level),
      detail: [
        alert.seconds_left === null ? "" : `about ${duration(alert.seconds_left)} left`,
        alert.cleared_at_s === null ? "" : `until ${duration(alert.cleared_at_s)}`,
      ],
    })),
    ...failures.map((failure) => ({
      ...failure,
      kind: make("b.bad", "failure"),
      detail: [failure.message, failure.count > 1 ? `${failure.count} times` : ""],
    })),
  ].sort((one, other) => one.at_s - other.at_s);
  const rows = events.map((event) => [duration(event.at_s), event.kind, words(event.area), event.detail.filter(Boolean).join("; ")]);
  part("events").append(
    make("h3", "Alerts and failures"),
    rows.length > 0 ? styled(make("div.scroll", table(["#at", "what", "area", ""], rows)), { maxHeight: "190px" }) : "None.",
  );
}

/** @param {PageData} data */
function showJvm({ report, timeline }) {
  const { jvm, gc } = report;
  const layout = timeline.jvm;
  const references = layout.compressed_oops === undefined ? "" : `, ${layout.compressed_oops ? "compressed" : "64-bit"} references`;
  part("jvm").append(
    facts([
      ["host", jvm.host],
      ["started", jvm.start_epoch_ms === null ? null : new Date(jvm.start_epoch_ms).toUTCString()],
      ["GC", `${gc.pauses} pauses took ${duration(gc.pause_total_s)}`],
      ["objects", layout.header_bytes ? `${layout.header_bytes}-byte headers, aligned to ${layout.object_alignment_bytes} bytes${references}` : null],
      ["flags", make("code", jvm.flags.join(" "))],
      ["dropped", `${report.dropped} samples or records`],
      ["notes", report.notes.length > 0 ? make("div", ...report.notes.map((note) => make("div", note))) : null],
    ]),
  );
}
