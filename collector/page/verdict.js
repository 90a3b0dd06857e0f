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
  const lines = names.map((name, i) => make(i === own ? "div.own" : isPlatform(name) ? "div.platform" : "div", ...breakable(name)));
  const rest = lines.splice(Math.max(SHOWN_NAMES, (own ?? 0) + 2));
  const more = rest.length > 0 ? [make("details", make("summary.hint", `${rest.length} more`), ...rest)] : [];
  return make("div.code.names", ...lines, ...more);
}

/** @param {string} area @param {Suspect} suspect @returns {string} */
function suspectTitle(area, suspect) {
  const { owner } = suspect;
  if (owner && area !== "threads" && suspect.bytes !== null) {
    const entries = owner.entries && ` in ${counted(owner.entries)}${owner.bound ? ` of at most ${counted(owner.bound)}` : ""} entries`;
    return `${shortField(owner.field)} keeps ${size(suspect.bytes)}${entries || ""}`;
  }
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
  const ownerStep = suspect.holder?.indexOf(suspect.owner?.field ?? "") ?? -1;
  const card = make(
    "details.suspect",
    make("summary", make("b", ...breakable(suspectTitle(area, suspect)))),
    facts([
      ["mostly", suspect.owner && suspect.class],
      ["stack", nameList(suspect.stack, suspect.own_frame)],
      ["held by", nameList(suspect.holder, ownerStep >= 0 ? ownerStep : suspect.own_step)],
    ]),
  );
  card.toggleAttribute("open", rank === 0);
  return card;
}

/** @param {OomenReport} report @returns {Failure | undefined} the one that the verdict is about */
function leadingFailure({ failures, verdict }) {
  return failures.filter((failure) => failure.area === verdict.area).pop() ?? failures[failures.length - 1];
}

/** @param {OomenReport} report @returns {Verdict[]} the latest of each other area that failed */
function otherVerdicts({ failures, verdict }) {
  const byArea = new Map(failures.flatMap((failure) => (failure.verdict ? [[failure.area, failure.verdict]] : [])));
  return [...byArea.values()].filter((other) => other.area !== verdict.area);
}

/** @param {Verdict} verdict @returns {string} */
function verdictTitle({ area, pattern }) {
  return words(area === "none" ? pattern : `${area}: ${pattern}`);
}

/** @param {Verdict} verdict @param {string} heading its tag @returns {HTMLElement[]} */
function verdictParts(verdict, heading) {
  return [
    make(heading, ...breakable(verdict.summary)),
    make("p", ...breakable(verdict.advice)),
    ...verdict.suspects.map((suspect, rank) => suspectCard(verdict.area, suspect, rank)),
    make("ul", ...verdict.evidence.map((sentence) => make("li", ...breakable(sentence)))),
  ];
}

/** @param {OomenReport} report @returns {string[]} */
function labelsOf({ jvm }) {
  return Object.entries(jvm.labels).map(([key, value]) => `${key}:${value}`);
}

/** @param {OomenReport} report @param {Clock} clock @returns {string} */
function verdictAsText(report, clock) {
  const { jvm } = report;
  const at = leadingFailure(report)?.at_s ?? report.duration_s;
  const lines = [report.verdict, ...otherVerdicts(report)].flatMap(({ area, summary, advice, suspects }) => [
    `Verdict: ${summary}`,
    ...suspects.slice(0, 1).flatMap((suspect) => [
      `  ${suspectTitle(area, suspect)}`,
      suspect.stack && `  at ${suspect.stack[suspect.own_frame ?? 0]}`,
      suspect.holder && `  held by ${suspect.holder.join(" > ")}`,
    ]),
    advice,
  ]);
  const who = [`${jvm.service ?? "A JVM"} on ${jvm.host ?? "an unknown host"}`, jvm.pid && `pid ${jvm.pid}`, ...labelsOf(report), clock.dated(at), `${duration(at)} into the run`];
  return [who.filter(Boolean).join(", "), ...lines].filter(Boolean).join("\n");
}

/**
 * The clipboard's own interface is missing on plain HTTP, which is what the collector speaks.
 * @param {string} text @returns {boolean}
 */
function copyText(text) {
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return isCopied;
}

/** @param {Failure} failure */
function showCycle(failure) {
  part("lead-chart").append(
    make("h3", "The cycle that filled the stack"),
    facts([
      ["repeats", nameList(failure.stack, null)],
      ["entered by", nameList(failure.entered_by, null)],
      ["depth", failure.depth === null ? null : `${counted(failure.depth)} frames`],
      ["thread", failure.thread],
    ]),
  );
}

/** @param {OomenReport} report @param {Clock} clock */
function showVerdicts(report, clock) {
  const { verdict, jvm, ending, ended_by } = report;
  const hasDied = ended_by !== null;
  const tone = hasDied ? "bad" : verdict.pattern === "healthy" ? "good" : verdict.pattern === "growth" ? "caution" : "bad";
  const title = hasDied && verdict.pattern === "healthy" ? ending : verdictTitle(verdict);
  document.title = `${jvm.service ?? "JVM"}: ${title}`;
  part("verdict").append(make(`span.badge.${tone}`, title), ...verdictParts(verdict, "h1"));
  part("other-verdicts").append(
    ...otherVerdicts(report).map((other) => make("div.card", make("span.badge.bad", `also ${verdictTitle(other)}`), ...verdictParts(other, "h2.summary"))),
  );
  const failure = leadingFailure(report);
  if (failure && verdict.area === "stack") {
    showCycle(failure);
  }
  part("copy").addEventListener("click", () => {
    part("copy").replaceChildren(copyText(verdictAsText(report, clock)) ? "Copied" : "The browser would not copy");
    setTimeout(() => part("copy").replaceChildren("Copy the verdict"), 3000);
  });
}

/** @param {OomenReport} report @param {Clock} clock */
function showRun(report, clock) {
  const { jvm, ending, duration_s } = report;
  const when = clock.dated(duration_s) && `${ending === "running" ? "as of" : "at"} ${clock.dated(duration_s)}`;
  const end = `${ending === "exit" ? "exited" : ending} after ${duration(duration_s)}${when && ", "}${when}`;
  const parts = [jvm.service, jvm.host, ...labelsOf(report), jvm.pid && `pid ${jvm.pid}`, jvm.version && `JDK ${jvm.version}`, jvm.collector, end];
  part("run").replaceChildren(...breakable(parts.filter(Boolean).join(" · ")));
}

/** @param {OomenReport} report @param {Clock} clock */
function showEvents({ alerts, failures }, clock) {
  const events = [
    ...alerts.map((alert) => ({
      ...alert,
      kind: make(alert.level === "warning" ? "b.caution" : "span", alert.level),
      detail: [
        alert.seconds_left === null ? "" : `about ${duration(alert.seconds_left)} left`,
        alert.cleared_at_s === null ? "" : `until ${clock.moment(alert.cleared_at_s)}`,
      ],
    })),
    ...failures.map((failure) => ({
      ...failure,
      kind: make("b.bad", "failure"),
      detail: [failure.message, failure.thread && `on thread ${failure.thread}`, failure.count > 1 ? `${failure.count} times` : ""],
    })),
  ].sort((one, other) => one.at_s - other.at_s);
  const rows = events.map((event) => [clock.moment(event.at_s), event.kind, words(event.area), event.detail.filter(Boolean).join("; ")]);
  part("events").replaceChildren(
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
