#include "model/render/summary.h"

#include "model/render/names.h"
#include "model/render/owner_text.h"

#include <math.h>

static bool has_limit_kind(const struct diagnosis *diagnosis, Oomen__LimitKind kind)
{
    const Oomen__Account *account = diagnosis->around.account;
    return account && account->has_limit_kind && account->limit_kind == kind;
}

/* The growth has carried the area well past its last measurement. */
static bool is_level_outdated(const struct diagnosis *diagnosis)
{
    const struct model_forecast *forecast = &diagnosis->forecast;
    return forecast->seconds_left == 0 && forecast->kept + diagnosis->growth->needed < 0.7 * forecast->limit &&
           !area_is_charged(diagnosis->limited_area) && diagnosis->limited_area != OOMEN__AREA__AREA_THREADS;
}

static void add_level(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Area area = diagnosis->limited_area;
    const struct model_forecast *forecast = &diagnosis->forecast;
    if (area_is_charged(area) || !(forecast->kept / forecast->limit >= 0)) {
        return;
    }
    if (area == OOMEN__AREA__AREA_THREADS) {
        text_add(text, " at %s of a limit of %s and", text_cell(area, forecast->kept).text,
                 text_cell(area, forecast->limit).text);
        return;
    }
    text_add(text, " %.0f%% full (%s of %s%s", fmin(100 * forecast->kept / forecast->limit, 100),
             text_size(fmin(forecast->kept, forecast->limit)).text, text_size(forecast->limit).text,
             forecast->limit < 0.98 * diagnosis->stated_limit ? " usable" : "");
    if (diagnosis->growth->needed >= forecast->limit / 20) {
        text_add(text, ", and %s %s more",
                 diagnosis->growth->will_resize ? "the next resize of an array needs" : "known work needs",
                 text_size(diagnosis->growth->needed).text);
    }
    text_add(text, ")%s and", is_level_outdated(diagnosis) ? " by its last measurement" : "");
}

static void add_outlook(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Area area = diagnosis->limited_area;
    const struct model_forecast *forecast = &diagnosis->forecast;
    const bool is_plural = diagnosis->area == OOMEN__AREA__AREA_THREADS;
    const bool is_paused = isnan(forecast->seconds_left) && !isnan(forecast->limit);
    text_add(text, "%s %s", text_area_name(diagnosis->area),
             diagnosis->has_ended ? (is_plural ? "were" : "was") : (is_plural ? "are" : "is"));
    add_level(text, diagnosis);
    if (is_paused) {
        text_add(text, " level or falling%s, after growing", diagnosis->has_ended ? "" : " now");
    } else {
        text_add(text, " growing%s", diagnosis->growth->has_step_gap_s ? " in steps," : "");
    }
    text_add(text, " %s", text_rate(area, diagnosis->growth->per_s).text);
    if (area_is_charged(area) && !isnan(diagnosis->around.process_limit)) {
        const bool is_machine = has_limit_kind(diagnosis, OOMEN__LIMIT_KIND__LIMIT_MACHINE);
        const bool is_cgroup = diagnosis->around.account && diagnosis->around.account->has_tmpfs_bytes;
        text_add(text, ", with the %s at %s of %s %s%s", is_cgroup ? "container" : "process",
                 text_size(diagnosis->around.process_used).text, is_machine ? "the" : "its",
                 text_limit(diagnosis->around.process_limit, diagnosis->around.account).text,
                 is_machine ? " that the machine can give" : "");
    }
    if (diagnosis->has_ended || is_paused) {
        text_add(text, "%s", diagnosis->has_ended && !is_paused ? " when the run ended." : ".");
    } else if (forecast->seconds_left > 0) {
        text_add(text, ": about %s left (%s to %s).", text_duration(forecast->seconds_left).text,
                 text_duration(forecast->seconds_left_least).text, text_duration(forecast->seconds_left_most).text);
    } else {
        text_add(text, "%s",
                 isnan(forecast->limit) ? ", with no limit to stop it." : ": it can run out at any moment.");
    }
}

static void add_cause(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Suspect *suspect = diagnosis->suspects.count > 0 ? &diagnosis->suspects.ranked[0] : NULL;
    if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_FRAGMENTATION) {
        text_add(text, ": fragmentation of native memory, which malloc keeps after it is freed.");
        return;
    }
    if (diagnosis->reason == REASON_HEAP_CANNOT_FIT) {
        text_add(text, ": an -Xmx of %s does not fit in it.", text_size(diagnosis->around.heap_setting).text);
        return;
    }
    const bool is_sure = diagnosis->reason != REASON_HELD_BY_THREAD && diagnosis->reason != REASON_OWNER_UNKNOWN &&
                         diagnosis->reason != REASON_TOO_SUDDEN && diagnosis->reason != REASON_SUDDEN_AND_KEPT &&
                         diagnosis->reason != REASON_AS_BEFORE;
    text_add(text, ": %s%s", is_sure ? "" : "probably ",
             diagnosis->pattern == OOMEN__PATTERN__PATTERN_LEAK ? "a leak" : "an overload");
    if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_LEAK && diagnosis->growth) {
        text_add(text, " of %s", text_rate(diagnosis->limited_area, diagnosis->growth->per_s).text);
    }
    if (diagnosis->area == OOMEN__AREA__AREA_CONTAINER && suspect) {
        text_add(text, " outside the JVM, in the container's %s",
                 names_is_tmpfs(suspect) ? "tmpfs files" : "other processes");
    } else if (diagnosis->is_of_process) {
        text_add(text, " in %s%s", text_area_name(diagnosis->area), suspect && suspect->owner ? "," : "");
    }
    if (diagnosis->reason == REASON_DISTINCT_CLASSES) {
        text_add(text, " by the program's own %s",
                 diagnosis->area == OOMEN__AREA__AREA_CODE_CACHE ? "code" : "classes");
    } else if (suspect && suspect->owner) {
        text_add(text, " %s %s, which keeps ", names_is_local(suspect->owner->field) ? "under a" : "in",
                 names_short_field(suspect->owner->field).text);
        owner_text_add_contents(text, diagnosis->area, suspect);
    }
    text_add(text, ".");
}

static void add_event(struct text *text, const struct diagnosis *diagnosis)
{
    if (diagnosis->stage == STAGE_KILLED) {
        text_add(text, "the process was killed, %s%s", diagnosis->was_oom_killed ? "" : "probably ",
                 has_limit_kind(diagnosis, OOMEN__LIMIT_KIND__LIMIT_MACHINE) ? "because the machine ran out of memory"
                 : has_limit_kind(diagnosis, OOMEN__LIMIT_KIND__LIMIT_CGROUP_HIGH) && !diagnosis->was_oom_killed
                     ? "after the kernel had all but stopped it at its memory.high"
                     : "by its memory limit");
        if (!isnan(diagnosis->around.process_used + diagnosis->around.process_limit)) {
            text_add(text, " (%s of %s%s)", text_size(diagnosis->around.process_used).text,
                     text_limit(diagnosis->around.process_limit, diagnosis->around.account).text,
                     diagnosis->around.is_near_kill ? "" : " when last seen");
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

static void add_inspection(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Suspect *suspect = &diagnosis->suspects.ranked[0];
    if (!suspect->owner) {
        text_add(text, "no one owner keeps much of the heap.");
        return;
    }
    text_add(text, "%s keeps ", names_short_field(suspect->owner->field).text);
    owner_text_add_contents(text, diagnosis->area, suspect);
    text_add(text, ".");
}

void summary_add_misfit(struct text *text, const struct circumstances *around)
{
    text_add(text,
             "heap has been given more memory than the process may use: -Xmx is %s, %s is in use outside the "
             "heap, and the limit is %s.",
             text_size(around->heap_setting).text, text_size(around->beside_heap).text,
             text_limit(around->process_limit, around->account).text);
}

void summary_add(struct text *text, const struct diagnosis *diagnosis)
{
    const Oomen__Growth *growth = diagnosis->growth;
    if (diagnosis->stage == STAGE_HEALTHY) {
        text_add(text, "healthy: no area failed, and none is growing.");
    } else if (diagnosis->stage == STAGE_INSPECTED) {
        add_inspection(text, diagnosis);
    } else if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_RECURSION) {
        text_add(text, "a stack overflowed: recursion.");
    } else if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION) {
        add_request(text, diagnosis);
    } else if (diagnosis->stage >= STAGE_FAILED) {
        add_event(text, diagnosis);
        add_cause(text, diagnosis);
    } else if (growth) {
        add_outlook(text, diagnosis);
        if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_FRAGMENTATION) {
            text_add(text, " Most of it has been freed, and malloc keeps it: MALLOC_ARENA_MAX may help.");
        }
    } else if (diagnosis->around.thrashing) {
        text_add(text, "heap is nearly full: the collector takes much of the time and frees little.");
    } else if (diagnosis->around.limits_overlap && diagnosis->area == OOMEN__AREA__AREA_HEAP) {
        summary_add_misfit(text, &diagnosis->around);
    } else if (diagnosis->around.is_near_kill) {
        text_add(text, "%s has been given more memory than the process may use.", text_area_name(diagnosis->area));
    } else {
        text_add(text, "%s was warned of, and is not seen to grow any more.", text_area_name(diagnosis->area));
    }
}
