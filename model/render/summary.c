#include "model/render/summary.h"

#include "model/detect/risk_signs.h"
#include "model/detect/thrashing.h"
#include "model/explain/failure_groups.h"
#include "model/render/evidence.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

/* The setting that limits an area. */
static const char *limit_name(const struct model *model, Oomen__Area area)
{
    static const char *const thread_limits[] = {
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_CGROUP_PIDS] = "pids limit on the container",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_USER_PROCESSES] = "ulimit -u",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_ADDRESS_SPACE] = "ulimit -v (or a smaller -Xss)",
        [OOMEN__THREAD_LIMIT__THREAD_LIMIT_SYSTEM] = "system limit on threads",
    };
    const Oomen__Snapshot *snapshot = model->memory->snapshot;
    const size_t thread_limit = snapshot && snapshot->has_thread_limit ? (size_t)snapshot->thread_limit : 0;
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

static void add_outlook(struct text *text, const struct model *model, const struct diagnosis *diagnosis)
{
    const Oomen__Area area = diagnosis->limited_area;
    const struct model_forecast forecast = model_forecast(model, area);
    const bool is_process = area == OOMEN__AREA__AREA_NATIVE;
    text_add(text, "%s %s", text_area_name(diagnosis->area),
             diagnosis->area == OOMEN__AREA__AREA_THREADS ? "are" : "is");
    if (!is_process && forecast.kept / forecast.limit >= 0) {
        text_add(text, " %.0f%% full (%s of %s%s) and", fmin(100 * forecast.kept / forecast.limit, 100),
                 text_amount(area, forecast.kept).text, text_amount(area, forecast.limit).text,
                 forecast.limit < NEARLY_FULL_SHARE * state_limit(model, area) ? " usable" : "");
    }
    text_add(text, " growing %s", text_rate(area, diagnosis->growth->per_s).text);
    const double process_limit = state_limit(model, OOMEN__AREA__AREA_PROCESS);
    if (is_process && !isnan(process_limit)) {
        text_add(text, ", and the process has %s of its %s",
                 text_size(state_used(model, OOMEN__AREA__AREA_PROCESS)).text, text_size(process_limit).text);
    }
    if (forecast.seconds_left > 0) {
        text_add(text, ": about %s left (%s to %s).", text_duration(forecast.seconds_left).text,
                 text_duration(forecast.seconds_left_least).text, text_duration(forecast.seconds_left_most).text);
    } else {
        text_add(text, "%s", isnan(forecast.limit) ? ", with no limit to stop it." : ": it can run out at any moment.");
    }
}

static void add_event(struct text *text, const struct model *model, const struct diagnosis *diagnosis)
{
    if (diagnosis->stage == STAGE_KILLED) {
        const Oomen__End *end = model->memory->end;
        text_add(text, "the process was killed, %s its memory limit", end && end->oom_killed ? "by" : "probably by");
        if (precursors_is_near_kill(model)) {
            text_add(text, " (%s of %s)", text_size(state_used(model, OOMEN__AREA__AREA_PROCESS)).text,
                     text_size(state_limit(model, OOMEN__AREA__AREA_PROCESS)).text);
        }
    } else if (diagnosis->stage == STAGE_VANISHED) {
        text_add(text, "the JVM ended abruptly with its heap full, so the heap probably ran out");
    } else if (diagnosis->is_of_process) {
        text_add(text, "the JVM crashed because the system refused it more memory");
    } else if (episodes_is_thrashing(diagnosis->episode->failure)) {
        text_add(text, "heap is full, and the collector is thrashing");
    } else if (diagnosis->area == OOMEN__AREA__AREA_CODE_CACHE) {
        text_add(text, "code cache ran out, and the compiler is off");
    } else {
        text_add(text, "%s ran out", text_area_name(diagnosis->area));
    }
}

static void add_request(struct text *text, const struct model *model, const Oomen__Failure *failure)
{
    const double limit = failure->has_limit ? (double)failure->limit : state_limit(model, failure->area);
    text_add(text, "one oversized request failed");
    if (failure->has_request_bytes && !isnan(limit)) {
        text_add(text, ": %s, where %s is limited to %s", text_size((double)failure->request_bytes).text,
                 text_area_name(failure->area), text_size(limit).text);
    }
    text_add(text, ". There was room for normal work.");
}

static void add_summary(struct text *text, const struct model *model, const struct diagnosis *diagnosis)
{
    const Oomen__Growth *growth = diagnosis->growth;
    if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_RECURSION) {
        text_add(text, "a stack overflowed: recursion.");
    } else if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION) {
        add_request(text, model, diagnosis->episode->failure);
    } else if (diagnosis->stage >= STAGE_FAILED) {
        add_event(text, model, diagnosis);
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
        add_outlook(text, model, diagnosis);
    } else if (thrashing_goes_on(model)) {
        text_add(text, "heap is nearly full: the collector takes much of the time and frees little.");
    } else {
        text_add(text, "%s has been given more memory than the process may use.", text_area_name(diagnosis->area));
    }
}

static void add_advice(struct text *text, const struct model *model, const struct diagnosis *diagnosis)
{
    const bool process_comes_first =
        diagnosis->limited_area == OOMEN__AREA__AREA_HEAP &&
        (diagnosis->is_of_process || (diagnosis->stage < STAGE_FAILED && precursors_limits_overlap(model)));
    const Oomen__Area limited = process_comes_first || diagnosis->limited_area == OOMEN__AREA__AREA_NATIVE
                                    ? OOMEN__AREA__AREA_PROCESS
                                    : diagnosis->limited_area;
    const char *setting = limit_name(model, limited);
    const double limit = state_limit(model, limited);
    switch (diagnosis->pattern) {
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

Oomen__Verdict *wording_verdict(const struct model *model, const struct diagnosis *diagnosis)
{
    char summary[SENTENCE_BYTES];
    char advice[SENTENCE_BYTES];
    struct text text = text_in(summary, sizeof summary);
    add_summary(&text, model, diagnosis);
    text = text_in(advice, sizeof advice);
    add_advice(&text, model, diagnosis);
    struct sentences evidence = {0};
    evidence_tell(model, diagnosis, &evidence);

    Oomen__Suspect *suspects[MOST_SUSPECTS];
    for (size_t i = 0; i < diagnosis->suspects.count; i++) {
        suspects[i] = (Oomen__Suspect *)&diagnosis->suspects.ranked[i];
    }
    Oomen__Verdict verdict = OOMEN__VERDICT__INIT;
    verdict.area = diagnosis->area;
    verdict.pattern = diagnosis->pattern;
    verdict.summary = summary;
    verdict.advice = advice;
    verdict.suspects = suspects;
    verdict.n_suspects = diagnosis->suspects.count;
    verdict.evidence = evidence.lines;
    verdict.n_evidence = evidence.count;
    verdict.growth = (Oomen__Growth *)diagnosis->growth;
    return message_copy(&verdict);
}

Oomen__Verdict *wording_healthy(const struct model *model)
{
    static char summary[] = "healthy: no area failed, and none is growing.";
    static char advice[] = "Nothing to do.";
    struct sentences evidence = {0};
    precursors_tell(model, &evidence);
    Oomen__Verdict verdict = OOMEN__VERDICT__INIT;
    verdict.area = OOMEN__AREA__AREA_NONE;
    verdict.pattern = OOMEN__PATTERN__PATTERN_HEALTHY;
    verdict.summary = summary;
    verdict.advice = advice;
    verdict.evidence = evidence.lines;
    verdict.n_evidence = evidence.count;
    return message_copy(&verdict);
}

static void add_death(struct text *text, const struct model *model)
{
    const Oomen__End *end = model->memory->end;
    if (model_cause(model, false) == MODEL_CAUSE_OTHER) {
        text_add(text, "the JVM crashed%s%.200s, and a lack of memory was not the cause.", end->fault ? " with " : "",
                 end->fault ? end->fault : "");
    } else {
        text_add(text, "the JVM %s, and whether memory was the cause cannot be told.",
                 model_ending(model, false) == MODEL_CRASHED ? "crashed"
                 : end && end->has_signal                    ? "was killed"
                                                             : "was killed or its record was cut off");
    }
}

static void tell_of_last_sight(const struct model *model, struct sentences *evidence)
{
    const double used = state_used(model, OOMEN__AREA__AREA_PROCESS);
    const double limit = state_limit(model, OOMEN__AREA__AREA_PROCESS);
    if (isnan(used)) {
        return;
    }
    struct text *text = sentences_next(evidence);
    text_add(text, "When last seen, the process had %s resident, %s%s. A burst in its last second would not show.",
             text_size(used).text, isnan(limit) ? "with no known limit" : "under a limit of ",
             isnan(limit) ? "" : text_size(limit).text);
}

Oomen__Verdict *wording_after_death(const struct model *model, Oomen__Verdict *verdict)
{
    static char after_crash[] = "Read the JVM's hs_err_pid file, which has the stack of the crash.";
    static char after_kill[] =
        "Look for the reason outside the JVM: in the kernel's log (dmesg), or in the state of its "
        "container or service.";
    const bool was_healthy = verdict->pattern == OOMEN__PATTERN__PATTERN_HEALTHY;
    const bool is_unknown = model_cause(model, false) == MODEL_CAUSE_UNKNOWN;
    char summary[2 * SENTENCE_BYTES];
    struct text text = text_in(summary, sizeof summary);
    add_death(&text, model);
    text_add(&text, " %s%s",
             was_healthy ? "No area had failed or was growing." : "Before that: ", was_healthy ? "" : verdict->summary);
    struct sentences evidence = {0};
    if (is_unknown) {
        tell_of_last_sight(model, &evidence);
    }
    for (size_t i = 0; i < verdict->n_evidence; i++) {
        text_add(sentences_next(&evidence), "%s", verdict->evidence[i]);
    }
    Oomen__Verdict told = *verdict;
    told.summary = summary;
    told.advice = !was_healthy ? verdict->advice : is_unknown ? after_kill : after_crash;
    told.evidence = evidence.lines;
    told.n_evidence = evidence.count;
    Oomen__Verdict *copy = message_copy(&told);
    message_free(verdict);
    return copy;
}
