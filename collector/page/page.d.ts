// The page's data: `oomen report --json`, and collector/report/timeline.c. Then the part of dygraphs that it uses.

interface Suspect {
  owner: { field: string; instances: number | null; entries: number | null; bound: number | null } | null;
  class: string | null;
  label: string | null;
  bytes: number | null;
  error_bytes: number | null;
  objects: number | null;
  growth_bytes_per_s: number | null;
  stack: string[] | null;
  holder: string[] | null;
  own_frame: number | null;
  own_step: number | null;
}

interface Verdict {
  area: string;
  pattern: string;
  summary: string;
  advice: string;
  suspects: Suspect[];
  evidence: string[];
  began_at_s: number | null;
  more_memory: string | null;
  explained: number | null;
}

interface Failure {
  at_s: number;
  area: string;
  message: string | null;
  thread: string | null;
  count: number;
  stack: string[] | null;
  entered_by: string[] | null;
  depth: number | null;
  verdict: Verdict | null;
}

interface Forecast {
  kept: number | null;
  limit: number | null;
  growth_per_s: number | null;
  seconds_left: number | null;
  seconds_left_least: number | null;
  seconds_left_most: number | null;
}

interface Site {
  area: string;
  class: string | null;
  /** Indexes into PageData.frames, leaf first. */
  stack: number[];
  allocated_bytes: number;
  live_bytes: number;
  kept_bytes: number;
  grown_bytes: number;
}

interface ClassTotal {
  class: string;
  objects: number | null;
  bytes: number | null;
  header_bytes: number | null;
  padding_bytes: number | null;
  instance_bytes: number | null;
  fields: { name: string; offset_bytes: number; size_bytes: number }[];
}

interface Account {
  parts: Record<string, number>;
  total_bytes: number;
  swapped_bytes: number | null;
  page_cache_bytes: number | null;
  limit_bytes: number | null;
  swap_limit_bytes: number | null;
  limit_kind: string | null;
  tmpfs_mount: string | null;
  program: string | null;
}

interface OomenReport {
  jvm: { pid: number | null; service: string | null; version: string | null; collector: string | null; host: string | null; start_epoch_ms: number | null; flags: string[]; labels: Record<string, string> };
  duration_s: number;
  ending: "exit" | "killed" | "crashed" | "running";
  ended_by: string | null;
  verdict: Verdict;
  alerts: { at_s: number; level: string; area: string; seconds_left: number | null; cleared_at_s: number | null }[];
  failures: Failure[];
  forecasts: Record<string, Forecast | undefined>;
  account: Account | null;
  gc: { pauses: number; pause_total_s: number };
  sites: Site[];
  heap: { at_s: number | null; classes: ClassTotal[]; holders: { holder: string[]; class: string | null; bytes: number | null }[] };
  notes: string[];
  dropped: number;
}

/** Seconds since the JVM's start, and what was seen then, or if the third is true at some unknown time before. */
type Sighting<T> = [number, T, boolean?];

/** Oldest first. */
type Strand<T> = Sighting<T>[];

/** Used, committed and limit, by area. */
type Gauges = Record<string, (number | null)[] | undefined>;

interface Regions {
  run_lengths?: number[];
  kinds?: number[];
  used_bytes?: number[];
}

interface Ages {
  bytes?: number[];
  tenuring_threshold?: number;
}

interface MarkWords {
  sampled?: number;
  hashed?: number;
  locked?: number;
  inflated?: number;
}

interface Threads {
  threads?: { name?: string; state?: string; method?: string; bci?: number; line?: number; stack_size_bytes?: number; stack_used_bytes?: number }[];
  omitted?: number;
}

interface Series {
  at_ms?: number[];
  low?: number[];
}

interface Timeline {
  jvm: { region_bytes?: number; header_bytes?: number; object_alignment_bytes?: number; compressed_oops?: boolean };
  kept: Record<string, Series | undefined>;
  /** Of the verdict's suspects, in their order. */
  histories: Point[][];
  /** The times, from and to, that were thinned or lost. */
  gaps: [number, number][];
  /** Of the report's classes. */
  census: { is_estimate: boolean; at_s: number | null };
  gauges: Strand<Gauges>;
  pauses: Strand<number>;
  regions: Strand<Regions>;
  ages: Strand<Ages>;
  headers: Strand<MarkWords>;
  threads: Strand<Threads>;
}

interface PageData {
  report: OomenReport;
  frames: string[];
  timeline: Timeline;
}

/** Seconds and bytes. */
type Point = [number, number];
type ChartRow = (number | null)[];

interface ChartLine {
  label: string;
  /** For the legend, where it differs from the label. */
  text?: string;
  colour: string;
  options: Record<string, unknown>;
}

/** A band behind a chart, or a line if it has no length. */
interface Mark {
  kind: string;
  from: number;
  to: number;
}

interface ChartPlan {
  title: string;
  rows: ChartRow[];
  lines: ChartLine[];
  marks: Mark[];
  spell: (value: number) => string;
  isBytes?: boolean;
  hasMarksKey?: boolean;
}

/** A node of the flame graph or of the holder tree. */
interface Branch {
  name: string;
  bytes: number;
  isLeaf: boolean;
  parent: Branch | null;
  children: Map<string, Branch>;
}

declare class Dygraph {
  constructor(element: HTMLElement, rows: ChartRow[], options: Record<string, unknown>);
  updateOptions(options: Record<string, unknown>): void;
  getArea(): { x: number; y: number; w: number; h: number };
  toDomXCoord(x: number): number;
  toDataXCoord(x: number): number;
  xAxisRange(): number[];
  yAxisRange(): number[];
  static defaultInteractionModel: Record<string, unknown>;
}
