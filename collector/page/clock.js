// Moments of the run in words: as the time since its start, or by the clock, to match with logs.

/** Round steps between ticks, in seconds. */
const CLOCK_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
const DAY_S = 86400;

/** A shorter run is easier to follow from its start. */
const CLOCKED_RUN_S = 600;

class Clock {
  /** @param {OomenReport} report */
  constructor({ jvm, duration_s }) {
    this.startMs = jvm.start_epoch_ms;
    this.durationS = duration_s;
    /** "elapsed", "local" or "utc" */
    this.mode = this.startMs !== null && duration_s >= CLOCKED_RUN_S ? "local" : "elapsed";
  }

  /** @param {number} seconds @returns {number} how far the chosen zone is ahead of UTC then, in ms */
  offsetMs(seconds) {
    return this.mode === "utc" ? 0 : -60000 * new Date((this.startMs ?? 0) + 1000 * seconds).getTimezoneOffset();
  }

  /** @param {number} seconds @returns {string} as "2027-01-02 14:05:33.250", in the chosen zone */
  stamp(seconds) {
    const date = new Date(Math.round((this.startMs ?? 0) + 1000 * seconds) + this.offsetMs(seconds));
    return Number.isNaN(date.getTime()) ? "unknown" : date.toISOString().replace("T", " ").replace("Z", "");
  }

  /** @param {number} seconds @returns {string} the date, the time and the zone; "" if the start is not known */
  dated(seconds) {
    const minutes = this.offsetMs(seconds) / 60000;
    const offset = new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16);
    return this.startMs === null ? "" : `${this.stamp(seconds).slice(0, 19)} UTC${minutes === 0 ? "" : (minutes > 0 ? "+" : "-") + offset}`;
  }

  /** @param {number} seconds @returns {string} */
  moment(seconds) {
    if (this.mode !== "elapsed") {
      const hasOneDate = this.stamp(0).slice(0, 10) === this.stamp(this.durationS).slice(0, 10);
      return this.stamp(seconds).slice(hasOneDate ? 11 : 0, this.durationS < CLOCKED_RUN_S ? 23 : 19);
    }
    return seconds < 120 ? duration(seconds) : Clock.elapsed(seconds, 1);
  }

  /** @param {number} seconds @param {number} step the finest that matters @returns {string} as "2 d 3 h 5 min" */
  static elapsed(seconds, step) {
    const ms = Math.round(seconds / step) * Math.round(step * 1000);
    /** @type {[number, string][]} */
    const parts = [[Math.floor(ms / 864e5), "d"], [Math.floor(ms / 36e5) % 24, "h"], [Math.floor(ms / 6e4) % 60, "min"], [(ms % 6e4) / 1000, "s"]];
    return parts.filter(([count]) => count > 0).map(([count, unit]) => `${count} ${unit}`).join(" ") || "0 s";
  }

  /** @param {number} seconds @param {number} step @returns {string} */
  tickLabel(seconds, step) {
    if (this.mode === "elapsed") {
      return Clock.elapsed(seconds, step);
    }
    const stamp = this.stamp(seconds);
    return stamp.endsWith(" 00:00:00.000") || step >= DAY_S ? stamp.slice(5, 10) : stamp.slice(11, step >= 60 ? 16 : step >= 1 ? 19 : 23);
  }

  /**
   * The closest round times whose labels fit.
   * @param {number} from @param {number} to @param {number} pixels @returns {{v: number, label: string}[]}
   */
  ticks(from, to, pixels) {
    const origin = this.mode === "elapsed" ? 0 : -((this.startMs ?? 0) + this.offsetMs(from)) / 1000;
    const days = Array.from({ length: 16 }, (_, power) => DAY_S * 2 ** power);
    for (const step of [...CLOCK_STEPS, ...days].filter((length) => ((to - from) / length) * 44 <= pixels)) {
      const first = Math.ceil((Math.max(from, 0) - origin) / step);
      const ticks = Array.from({ length: Math.max(Math.floor((to - origin) / step) - first + 1, 0) }, (_, i) => {
        const v = origin + (first + i) * step;
        return { v, label: this.tickLabel(v, step) };
      });
      if (ticks.every(({ label }) => 6.5 * label.length + 14 <= (pixels * step) / (to - from))) {
        return ticks;
      }
    }
    return [];
  }
}
