#include "model/render/evidence.h"

#include "model/render/log_lines.h"
#include "model/render/names.h"

#include <math.h>
#include <string.h>

static void tell_of_recursion(const Oomen__Failure *failure, struct sentences *evidence)
{
    if (failure->n_entered_by > 0) {
        struct text *text = sentences_next(evidence);
        text_add(text, "The cycle was entered from ");
        names_add_stack(text, failure->entered_by, failure->n_entered_by, 3);
        text_add(text, ".");
    }
    if (failure->has_depth && failure->has_bytes_per_frame) {
        text_add(sentences_next(evidence), "The stack was %u frames deep, at %u bytes a frame.", failure->depth,
                 failure->bytes_per_frame);
    }
}

static void tell_of_failure(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const Oomen__Failure *failure = diagnosis->episode->failure;
    if (failure->thread) {
        struct text *text = sentences_next(evidence);
        text_add(text, "The error hit thread \"%.120s\"", failure->thread);
        if (failure->has_request_bytes && !diagnosis->episode->oversized) {
            text_add(text, " asking for %s", text_size((double)failure->request_bytes).text);
        }
        if (diagnosis->hit_victim) {
            const size_t own = names_first_own(failure->stack, failure->n_stack);
            text_add(text, " in ");
            names_add_stack(text, failure->stack + (own < failure->n_stack ? own : 0), 1, 1);
            text_add(text, ", which was only the victim");
        }
        text_add(text, ".");
    }
    if (failure->detail) {
        text_add(sentences_next(evidence), "What ran out: %s.", failure->detail);
    }
    tell_of_recursion(failure, evidence);
}

static bool is_queued(const Oomen__Suspect *suspect)
{
    for (size_t i = 0; i < suspect->n_holder; i++) {
        if (strstr(suspect->holder[i], "Queue") || strstr(suspect->holder[i], "Deque")) {
            return true;
        }
    }
    return false;
}

static void tell_of_suspects(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const struct suspects *suspects = &diagnosis->suspects;
    if (suspects->count == 0) {
        text_add(sentences_next(evidence), "No suspect: the memory was taken before it could be attributed.");
        return;
    }
    const Oomen__Suspect *first = &suspects->ranked[0];
    if (suspects->is_close) {
        struct text *text = sentences_next(evidence);
        text_add(text, "A close second: ");
        say_suspect_briefly(text, &suspects->ranked[1]);
        text_add(text, ".");
    }
    if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_LEAK && is_queued(first)) {
        text_add(sentences_next(evidence),
                 "It sits in a queue: leak or backlog, cannot tell. Is the consumer keeping up?");
    }
    if (first->n_shared_with > 0) {
        struct text *text = sentences_next(evidence);
        text_add(text, "Clearing that holder is not enough: ");
        names_add_path(text, first->shared_with, first->n_shared_with, false);
        text_add(text, " holds it too.");
    } else if (first->has_retained_bytes && diagnosis->area == OOMEN__AREA__AREA_HEAP) {
        text_add(sentences_next(evidence), "Clearing that holder would free %s.",
                 text_size((double)first->retained_bytes).text);
    }
}

static void tell_of_growth(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const Oomen__Growth *growth = diagnosis->growth;
    const Oomen__Area area = diagnosis->limited_area;
    text_add(sentences_next(evidence), "Growth began about %s into the run, from %s, and added %s in %s.",
             text_duration(growth->began_s).text, text_amount(area, growth->from).text,
             text_amount(area, growth->grown).text, text_duration(growth->seen_s - growth->began_s).text);
}

static void tell_of_dead_buffers(const struct circumstances *around, struct sentences *evidence)
{
    if (around->dead_direct_bytes > 0) {
        text_add(sentences_next(evidence), "%s belongs to buffers that are unreachable but not yet collected%s.",
                 text_size(around->dead_direct_bytes).text,
                 around->frees_dead_buffers ? ""
                                            : ", and -XX:+DisableExplicitGC stops the collection that would free them");
    }
}

static void tell_of_walk(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    if (diagnosis->suspects.count > 0 && diagnosis->suspects.ranked[0].n_holder > 0) {
        if (diagnosis->walk_age_s > 0) {
            text_add(sentences_next(evidence), "The holder is from a walk of the heap %s earlier.",
                     text_duration(diagnosis->walk_age_s).text);
        }
    } else if (diagnosis->area == OOMEN__AREA__AREA_HEAP && diagnosis->walk_lack != WALK_LACK_NONE) {
        text_add(sentences_next(evidence), "No holder: %s.",
                 diagnosis->walk_lack == WALK_LACK_NOT_IN_TIME
                     ? "no walk of the heap was completed in time"
                     : "the heap of this JVM is not walked (the report's notes say why)");
    }
}

static void tell_of_collector(const struct circumstances *around, struct sentences *evidence)
{
    const Oomen__GcTotals *gc = around->thrashing;
    if (gc) {
        const double futile_s = ((double)gc->last_full_us - (double)gc->futile_since_us) / 1e6;
        struct text *text = sentences_next(evidence);
        text_add(text, "The collector is thrashing: %u collections took %.0f%% of %s", gc->futile_collections,
                 fmin((double)gc->futile_pause_us / 1e4 / futile_s, 100), text_duration(futile_s).text);
        if (gc->futile_freed_bytes > 0) {
            text_add(text, " and freed %s each",
                     text_size((double)gc->futile_freed_bytes / gc->futile_collections).text);
        }
        text_add(text, ".");
    }
    if (around->stalls > 0) {
        text_add(sentences_next(evidence), "Threads have stalled for lack of memory through %.0f collections.",
                 (double)around->stalls);
    }
}

static void tell_of_risks(const struct circumstances *around, struct sentences *evidence)
{
    tell_of_collector(around, evidence);
    if (around->limits_overlap) {
        text_add(sentences_next(evidence),
                 "The heap may grow to %s, and %s is in use outside it, but the process is limited to %s.",
                 text_size(around->heap_limit).text, text_size(around->outside_heap).text,
                 text_size(around->process_limit).text);
    }
    if (around->region_waste > 0) {
        text_add(sentences_next(evidence), "%s is lost in the tails of humongous regions: use smaller arrays%s.",
                 text_size(around->region_waste).text,
                 around->has_region_size_flag ? " or a larger -XX:G1HeapRegionSize" : "");
    }
    if (around->soft_bytes > 0) {
        text_add(sentences_next(evidence), "%s is held only by soft references, which the collector clears in need.",
                 text_size(around->soft_bytes).text);
    }
    if (around->finalizer_backlog > 0) {
        text_add(sentences_next(evidence), "%.0f objects wait for finalize(): the finalizer thread is not keeping up.",
                 around->finalizer_backlog);
    }
    if (around->promoted_per_s > 0) {
        text_add(sentences_next(evidence),
                 "Objects are promoted early, at age %u instead of %u, because the survivor space overflows: %s reach "
                 "the old generation.",
                 around->ages->tenuring_threshold, around->ages->max_tenuring_threshold,
                 text_rate(OOMEN__AREA__AREA_HEAP, around->promoted_per_s).text);
    }
}

void evidence_tell(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    if (diagnosis->stage == STAGE_HEALTHY) {
        tell_of_risks(&diagnosis->around, evidence);
        return;
    }
    if (diagnosis->episode) {
        tell_of_failure(diagnosis, evidence);
    }
    if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_RECURSION ||
        diagnosis->pattern == OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION) {
        return;
    }
    if (diagnosis->area == OOMEN__AREA__AREA_DIRECT) {
        tell_of_dead_buffers(&diagnosis->around, evidence);
    }
    tell_of_suspects(diagnosis, evidence);
    if (diagnosis->growth) {
        tell_of_growth(diagnosis, evidence);
    }
    if (diagnosis->area == OOMEN__AREA__AREA_HEAP || diagnosis->limited_area == OOMEN__AREA__AREA_NATIVE) {
        tell_of_risks(&diagnosis->around, evidence);
    }
    tell_of_walk(diagnosis, evidence);
}
