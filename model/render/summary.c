#include "model/render/summary.h"

#include <math.h>

/* The setting that limits an area. */
static const char *limit_name(Oomen__Area area, size_t thread_limit)
{
    static const char *const thread_limits[] = {
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_CGROUP_PIDS] = "pids limit on the container",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_USER_PROCESSES] = "ulimit -u",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_ADDRESS_SPACE] = "ulimit -v (or a smaller -Xss)",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_SYSTEM] = "system limit on threads",
    };
    switch (area) {
    case OOMEN__AREA__AREA_HEAP:
        return "-Xmx";
    case OOMEN__AREA__AREA_METASPACE:
        return "-XX:MaxMetaspaceSize";
    case OOMEN__AREA__AREA_CLASS_SPACE:
        return "-XX:CompressedClassSpaceSize";
    case OOMEN__AREA__AREA_CODE_CACHE:
        return "-XX:ReservedCodeCacheSize";
    case OOMEN__AREA__AREA_DIRECT:
        return "-XX:MaxDirectMemorySize";
    case OOMEN__AREA__AREA_THREADS:
        return thread_limit > 0 && thread_limit < sizeof thread_limits / sizeof *thread_limits
                   ? thread_limits[thread_limit]
                   : "limit on threads";
    default:
        return "memory limit on the process";
    }
}

static const char *remedy(Oomen__Area area)
{
    switch (area) {
    case OOMEN__AREA__AREA_METASPACE:
    case OOMEN__AREA__AREA_CLASS_SPACE:
    case OOMEN__AREA__AREA_CODE_CACHE:
        return "Reuse the generated classes, or let their loaders go.";
    case OOMEN__AREA__AREA_DIRECT:
        return "Release or reuse the buffers.";
    case OOMEN__AREA__AREA_THREADS:
        return "Shut the threads down, or share one pool.";
    case OOMEN__AREA__AREA_NATIVE:
        return "Close or free what owns the memory.";
    default:
        return "Bound or clear what holds the memory.";
    }
}

static void add_outlook(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Area area = diagnosis->limited_area;
    const struct model_forecast forecast = diagnosis->forecast;
    const bool is_process = area == OOMEN__AREA__AREA_NATIVE;
    text_add(text, "%s %s", text_area_name(diagnosis->area),
             diagnosis->area == OOMEN__AREA__AREA_THREADS ? "are" : "is");
    if (!is_process && forecast.kept / forecast.limit >= 0) {
        text_add(text, " %.0f%% full (%s of %s%s) and", fmin(100 * forecast.kept / forecast.limit, 100),
                 text_amount(area, forecast.kept).text, text_amount(area, forecast.limit).text,
                 forecast.limit < 0.9 * diagnosis->stated_limit ? " usable" : "");
    }
    text_add(text, " growing %s", text_rate(area, diagnosis->growth->per_s).text);
    const double process_limit = diagnosis->around.process_limit;
    if (is_process && !isnan(process_limit)) {
        text_add(text, ", and the process has %s of its %s", text_size(diagnosis->around.process_used).text,
                 text_size(process_limit).text);
    }
    if (forecast.seconds_left > 0) {
        text_add(text, ": about %s left (%s to %s).", text_duration(forecast.seconds_left).text,
                 text_duration(forecast.seconds_left_least).text, text_duration(forecast.seconds_left_most).text);
    } else {
        text_add(text, "%s", isnan(forecast.limit) ? ", with no limit to stop it." : ": it can run out at any moment.");
    }
}

static void add_event(struct text *text, const struct diagnosis *diagnosis)
{
    if (diagnosis->stage == STAGE_KILLED) {
        text_add(text, "the process was killed, %s its memory limit", diagnosis->was_oom_killed ? "by" : "probably by");
        if (diagnosis->around.is_near_kill) {
            text_add(text, " (%s of %s)", text_size(diagnosis->around.process_used).text,
                     text_size(diagnosis->around.process_limit).text);
        }
    } else if (diagnosis->stage == STAGE_VANISHED) {
        text_add(text, "the JVM ended abruptly with its heap full, so the heap probably ran out");
    } else if (diagnosis->is_of_process) {
        text_add(text, "the JVM crashed because the system refused it more memory");
    } else if (diagnosis->episode->failure->kind == OOMEN__FAILURE_KIND__FAILURE_THRASHING) {
        text_add(text, "heap is full, and the collector is thrashing");
    } else if (diagnosis->area == OOMEN__AREA__AREA_CODE_CACHE) {
        text_add(text, "code cache ran out, and the compiler is off");
    } else {
        text_add(text, "%s ran out", text_area_name(diagnosis->area));
    }
}

static void add_request(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Failure *failure = diagnosis->episode->failure;
    const double limit = failure->has_limit ? (double)failure->limit : diagnosis->stated_limit;
    text_add(text, "one oversized request failed");
    if (failure->has_request_bytes && !isnan(limit)) {
        text_add(text, ": %s, where %s is limited to %s", text_size((double)failure->request_bytes).text,
                 text_area_name(failure->area), text_size(limit).text);
    }
    text_add(text, ". There was room for normal work.");
}

void summary_add(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Growth *growth = diagnosis->growth;
    if (diagnosis->stage == STAGE_HEALTHY) {
        text_add(text, "healthy: no area failed, and none is growing.");
    } else if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_RECURSION) {
        text_add(text, "a stack overflowed: recursion.");
    } else if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION) {
        add_request(text, diagnosis);
    } else if (diagnosis->stage >= STAGE_FAILED) {
        add_event(text, diagnosis);
        if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_LEAK && growth) {
            text_add(text, ": a leak of %s", text_rate(diagnosis->limited_area, growth->per_s).text);
        } else {
            text_add(text, ": an overload");
        }
        if (diagnosis->is_of_process) {
            text_add(text, " in %s", text_area_name(diagnosis->area));
        }
        text_add(text, "%s", growth ? "." : ", with no steady growth before it.");
    } else if (growth) {
        add_outlook(text, diagnosis);
    } else if (diagnosis->around.thrashing) {
        text_add(text, "heap is nearly full: the collector takes much of the time and frees little.");
    } else {
        text_add(text, "%s has been given more memory than the process may use.", text_area_name(diagnosis->area));
    }
}

void summary_add_advice(struct text *text, const struct diagnosis *diagnosis)
{
    const bool process_comes_first =
        diagnosis->limited_area == OOMEN__AREA__AREA_HEAP &&
        (diagnosis->is_of_process || (diagnosis->stage < STAGE_FAILED && diagnosis->around.limits_overlap));
    const Oomen__Area limited = process_comes_first || diagnosis->limited_area == OOMEN__AREA__AREA_NATIVE
                                    ? OOMEN__AREA__AREA_PROCESS
                                    : diagnosis->limited_area;
    const char *setting = limit_name(limited, diagnosis->around.thread_limit);
    const double limit =
        limited == OOMEN__AREA__AREA_PROCESS ? diagnosis->around.process_limit : diagnosis->stated_limit;
    switch (diagnosis->pattern) {
    case OOMEN__PATTERN__PATTERN_HEALTHY:
        text_add(text, "Nothing to do.");
        break;
    case OOMEN__PATTERN__PATTERN_RECURSION:
        text_add(text, "Break the cycle. A larger -Xss helps only if the recursion has an end.");
        break;
    case OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION:
        text_add(text, "Check the size before allocating, or work in pieces. A larger %s helps only if it was meant.",
                 setting);
        break;
    case OOMEN__PATTERN__PATTERN_OVERLOAD:
        if (process_comes_first) {
            text_add(text, "Lower -Xmx, or raise the %s.", setting);
        } else {
            text_add(text, "A larger %s would help, or a bound on the work in flight.", setting);
        }
        break;
    case OOMEN__PATTERN__PATTERN_GROWTH:
        text_add(text,
                 "A cache that is filling looks the same. If this should have levelled off by now, it is a leak.");
        break;
    default:
        text_add(text, "%s", remedy(diagnosis->area));
        if (diagnosis->growth && !isnan(limit)) {
            text_add(text, " A larger %s only buys time: %s for each further %s.", setting,
                     text_duration(limit / diagnosis->growth->per_s).text, text_amount(limited, limit).text);
        }
    }
}
