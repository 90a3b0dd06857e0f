// The JVM at the time cursor: its areas, regions, ages, object headers and threads.

/** @type {[string, string[]][]} */
const AREA_GROUPS = [
  ["Heap", ["heap", "eden", "survivor", "old"]],
  ["Method area", ["metaspace", "class_space", "code_cache"]],
  ["Stacks", ["threads", "stacks"]],
  ["Outside the JVM's areas", ["direct", "mapped", "native"]],
  ["Process", ["process", "container"]],
];

/** By RegionKind: its name and its colour. */
const REGION_KINDS = [
  ["uncommitted", "page"], ["free", "track"], ["eden", "eden"], ["survivor", "survivor"], ["old", "old"],
  ["humongous", "humongous"], ["archive", "faint"], ["in use", "old"], ["being collected", "caution"], ["trash", "platform"],
];

const MOST_REGIONS = 8192;

/** What the agent records because of a failure follows it within this time. */
const AFTER_FAILURE_S = 3;

/**
 * The latest that was recorded by then; at a failure, what was recorded because of it.
 * @template T @param {PageData} data @param {Strand<T>} strand @param {number} seconds @returns {Sighting<T> | undefined}
 */
function sightingAt({ report }, strand, seconds) {
  const isAtFailure = report.failures.some((failure) => failure.at_s === seconds);
  const own = isAtFailure ? strand.find(([at]) => at >= seconds && at < seconds + AFTER_FAILURE_S) : undefined;
  return own ?? strand.filter(([at]) => at <= seconds).pop();
}

/** @param {Sighting<unknown>} sighting @param {Clock} clock @returns {string} */
function whenSeen([at, , isEarlier], clock) {
  return isEarlier ? "at a time that is not in the trace" : `at ${clock.moment(at)}`;
}

/** @param {string} area @param {(number | null)[]} gauge @returns {HTMLElement} */
function gaugeRow(area, [used, committed, limit]) {
  const whole = limit ?? committed;
  /** @param {string} tag @param {number | null} value */
  const fill = (tag, value) => styled(make(tag), { width: whole && value ? `${(100 * value) / whole}%` : "0" });
  const of = whole ? ` ${limit ? "of" : "in"} ${amount(area, whole)}` : "";
  const bar = whole ? make("div.bar", fill("div.committed", committed), fill("div", used)) : make("div");
  return make("div.gauge", words(area), bar, make("span.number", amount(area, used) + of));
}

/** @param {Gauges} gauges */
function showAreas(gauges) {
  part("areas").replaceChildren(
    ...AREA_GROUPS.flatMap(([title, areas]) => {
      const rows = areas.flatMap((area) => {
        const gauge = gauges[area];
        return gauge ? [gaugeRow(area, gauge)] : [];
      });
      return [make("h3", title), ...(rows.length > 0 ? rows : [make("div.hint", "unknown")])];
    }),
    make("div.legend", keyed("kept", "used"), keyed("used", "committed", 0.45)),
  );
}

/** @param {Regions | undefined} regions @param {number | undefined} capacity @param {string} when */
function showRegions(regions, capacity, when) {
  if (!regions?.run_lengths || !capacity) {
    part("regions").replaceChildren(make("h3", "Regions"), make("p.hint", "None were recorded by this moment. Only G1 and Shenandoah have a map."));
    return;
  }
  const map = make("div.map");
  const present = new Set();
  let count = 0;
  regions.run_lengths.forEach((length, run) => {
    const kind = REGION_KINDS[regions.kinds?.[run] ?? 0] ?? REGION_KINDS[0];
    const used = regions.used_bytes?.[run] ?? 0;
    const background = used > 0 ? `linear-gradient(to top, var(--${kind[1]}) ${(100 * used) / capacity}%, var(--track) 0)` : `var(--${kind[1]})`;
    present.add(kind);
    for (let i = 0; i < length && count < MOST_REGIONS; i++, count++) {
      map.appendChild(styled(make("div"), { background })).title = `${kind[0]}: ${size(used)}`;
    }
  });
  map.style.gridTemplateColumns = `repeat(${32 * Math.ceil(Math.sqrt(count / 256))}, 1fr)`;
  const key = REGION_KINDS.filter((kind) => present.has(kind)).map(([name, shade]) => keyed(shade, name));
  part("regions").replaceChildren(make("h3", `${count} regions of ${size(capacity)}${when}`), map, make("div.legend", ...key));
}

/** @param {Ages | undefined} ages @param {string} when */
function showAges(ages, when) {
  const bytes = ages?.bytes ?? [];
  const most = Math.max(...bytes, 1);
  const threshold = ages?.tenuring_threshold === undefined ? "" : `, promoted at ${ages.tenuring_threshold}`;
  const columns = bytes.map((value, age) => {
    const column = make("div.hint", styled(make("div"), { height: `${(68 * value) / most}px` }), String(age));
    column.title = size(value);
    return column;
  });
  part("ages").replaceChildren(
    make("h3", `Survivors by age${when}${threshold}${most > 1 ? ` (the tallest is ${size(most)})` : ""}`),
    columns.length > 0 ? make("div.ages", ...columns) : make("p.hint", "unknown"),
  );
}

/** @param {MarkWords | undefined} headers @param {string} when */
function showHeaders(headers, when) {
  const counts = [[headers?.hashed, "hashed"], [headers?.locked, "locked"], [headers?.inflated, "with an inflated monitor"]];
  const text = counts.map(([count, state]) => `${count ?? "unknown"} ${state}`).join(", ");
  part("headers").replaceChildren(
    make("h3", `Object headers${when}`),
    headers?.sampled ? make("p", `Of ${headers.sampled} sampled live objects: ${text}.`) : make("p.hint", "unknown"),
  );
}

/** @param {Threads | undefined} list @param {string} when @param {number | null | undefined} gauge */
function showThreads(list, when, gauge) {
  const threads = list?.threads ?? [];
  const rows = threads.map((thread) => [
    thread.name ?? "unknown",
    thread.state ?? "unknown",
    make("code", ...breakable((thread.method ?? "") + (thread.line ? `:${thread.line}` : ""))),
    thread.bci === undefined ? (thread.method ? "native" : "") : String(thread.bci),
    size(thread.stack_used_bytes),
    size(thread.stack_size_bytes),
  ]);
  const omitted = list?.omitted ? `, and ${list.omitted} more` : "";
  const others = typeof gauge === "number" ? ` At the cursor the process has ${counted(gauge)}, the JVM's own included.` : "";
  part("thread-count").replaceChildren(list ? `${threads.length} Java threads${omitted}${when}.${others}` : "Threads: not listed yet");
  part("threads").replaceChildren(table(["thread", "state", "running", "#bytecode", "#stack used", "#stack size"], rows));
}

/** @param {PageData} data @param {Clock} clock @param {number} seconds */
function showMoment(data, clock, seconds) {
  const { timeline } = data;
  /** @template T @param {Strand<T>} strand @returns {[T | undefined, string]} */
  const seen = (strand) => {
    const sighting = sightingAt(data, strand, seconds);
    return [sighting?.[1], sighting ? `, listed ${whenSeen(sighting, clock)}` : ""];
  };
  const gauges = isInGap(timeline, seconds) ? undefined : sightingAt(data, timeline.gauges, seconds);
  const [regions, regionsWhen] = seen(timeline.regions);
  part("cursor-time").replaceChildren(clock.moment(seconds));
  showAreas(gauges?.[1] ?? {});
  if (!gauges || clock.moment(gauges[0]) !== clock.moment(seconds)) {
    const why = isInGap(timeline, seconds) ? "This time is not in the trace: it was thinned, or lost." : "Nothing had been measured yet.";
    part("areas").append(make("p.hint", gauges ? `Measured ${whenSeen(gauges, clock)}.` : why));
  }
  showRegions(regions, timeline.jvm.region_bytes, regionsWhen);
  showAges(...seen(timeline.ages));
  showHeaders(...seen(timeline.headers));
  showThreads(...seen(timeline.threads), gauges?.[1].threads?.[0]);
}
