#include "model/render/evidence.h"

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
        text_add(sentences_next(evidence), "The stack was %s deep, at %u bytes a frame.",
                 text_count_of(failure->depth, "frame", "frames").text, failure->bytes_per_frame);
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
        if (diagnosis->hit_other_code) {
            const size_t own = names_first_own(failure->stack, failure->n_stack);
            text_add(text, " in ");
            names_add_stack(text, failure->stack + (own < failure->n_stack ? own : 0), 1, 1);
            text_add(text, ". It hits whichever code allocates next, so that line need not be at fault");
        }
        text_add(text, ".");
    }
    if (failure->detail) {
        text_add(sentences_next(evidence), "What ran out: %s.", failure->detail);
    }
    tell_of_recursion(failure, evidence);
}

/* The step after the owner is inside the collection that it holds. */
static bool is_queue(const Oomen__Suspect *suspect)
{
    const size_t next = names_owner_step(suspect) + 1;
    return next < suspect->n_holder && names_is_collection_field(suspect->holder[next]) &&
           (strstr(suspect->holder[next], "Queue") || strstr(suspect->holder[next], "Deque")) &&
           !strstr(suspect->holder[next], "Delayed");
}

static void tell_of_share(const struct suspects *suspects, struct sentences *evidence)
{
    const char *whole = suspects->is_by_size ? "what is kept" : "the growth";
    if (suspects->is_too_spread) {
        text_add(sentences_next(evidence), "No suspect: the likeliest ones account for only %.0f%% of %s.",
                 100 * suspects->explained, whole);
    } else if (suspects->count == 0) {
        text_add(sentences_next(evidence), "No suspect: the memory was taken before it could be attributed.");
    } else if (!isnan(suspects->explained)) {
        text_add(sentences_next(evidence), "%s for %.0f%% of %s%s.",
                 suspects->count == 1 ? "The suspect accounts" : "The suspects account", 100 * suspects->explained,
                 whole, suspects->is_by_size ? ", and was chosen by size, as no rise was measured" : "");
    }
}

static void tell_of_work(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const Oomen__Suspect *first = &diagnosis->suspects.ranked[0];
    const Oomen__Growth *growth = diagnosis->growth;
    if (first->n_holder == 0) {
        return;
    }
    struct text *text = sentences_next(evidence);
    text_add(text, "It is held by %s: %s",
             diagnosis->reason == REASON_RUNNING_WORK ? "work that is still running"
                                                      : "a method that runs for as long as its thread",
             names_short_field(first->holder[0]).text);
    if (growth) {
        text_add(text, ", where it has been building up for %s", text_duration(growth->seen_s - growth->began_s).text);
    }
    text_add(text, ".");
}

static void tell_of_suspects(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const Oomen__Suspect *first = &diagnosis->suspects.ranked[0];
    if (diagnosis->reason == REASON_RUNNING_WORK || diagnosis->reason == REASON_HELD_BY_THREAD) {
        tell_of_work(diagnosis, evidence);
    }
    tell_of_share(&diagnosis->suspects, evidence);
    if (diagnosis->suspects.count == 0 || !first->owner) {
        return;
    }
    if (first->owner->bound > 0 && diagnosis->reason != REASON_BOUND_TOO_LARGE && diagnosis->suspects.bound_bytes > 0) {
        text_add(sentences_next(evidence), "Its bound of %s needs %s.",
                 text_count_of((double)first->owner->bound, "entry", "entries").text,
                 text_size(diagnosis->suspects.bound_bytes).text);
    }
    if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_LEAK && is_queue(first)) {
        text_add(sentences_next(evidence), "It is a queue, so this may be a backlog. Is its consumer keeping up?");
    }
    if (first->n_shared_with > 0) {
        struct text *text = sentences_next(evidence);
        text_add(text, "%s is not enough: ",
                 first->owner->is_root && first->owner->root != OOMEN__ROOT_KIND__ROOT_STATIC ? "Letting go there"
                                                                                              : "Clearing that field");
        names_add_path(text, first->shared_with, first->n_shared_with, first->n_shared_with);
        text_add(text, " holds the same objects.");
    }
}

static void tell_of_usable(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const bool is_of_classes = diagnosis->limited_area == OOMEN__AREA__AREA_METASPACE ||
                               diagnosis->limited_area == OOMEN__AREA__AREA_CLASS_SPACE;
    if (is_of_classes && diagnosis->forecast.limit < 0.9 * diagnosis->stated_limit) {
        text_add(sentences_next(evidence),
                 "Only about %s of the limit of %s is usable: the limit counts whole chunks, which each class loader "
                 "leaves partly empty.",
                 text_size(diagnosis->forecast.limit).text, text_size(diagnosis->stated_limit).text);
    }
}

static void tell_of_growth(const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const Oomen__Growth *growth = diagnosis->growth;
    const Oomen__Area area = diagnosis->limited_area;
    text_add(sentences_next(evidence), "The growth can be traced back to %s into the run, at %s. It added %s in %s.",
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
    static const char *const lacks[] = {
        [WALK_LACK_NOT_IN_TIME] = "no walk of the heap was completed in time",
        [WALK_LACK_NOT_POSSIBLE] = "the heap of this JVM is not walked (the report's notes say why)",
        [WALK_LACK_OUTDATED] = "the last walk of the heap did not find where this memory is held",
    };
    if (diagnosis->walk_lack != WALK_LACK_NONE) {
        if (diagnosis->area == OOMEN__AREA__AREA_HEAP && !diagnosis->suspects.is_too_spread) {
            text_add(sentences_next(evidence), "No owner: %s.", lacks[diagnosis->walk_lack]);
        }
    } else if (diagnosis->around.is_walk_partial) {
        text_add(sentences_next(evidence),
                 "The walk of the heap ran out of time, so the owner has at least these entries and bytes.");
    } else if (diagnosis->walk_age_s > 0) {
        text_add(sentences_next(evidence), "The owner's figures are from a walk of the heap %s earlier.",
                 text_duration(diagnosis->walk_age_s).text);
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
        text_add(sentences_next(evidence), "Threads have stalled for lack of memory through %s.",
                 text_count_of((double)around->stalls, "collection", "collections").text);
    }
}

static void tell_of_risks(const struct circumstances *around, struct sentences *evidence)
{
    tell_of_collector(around, evidence);
    if (around->limits_overlap) {
        text_add(sentences_next(evidence),
                 "The heap may grow to %s, and %s is in use outside it, but the process is limited to %s.",
                 text_size(around->heap_limit).text, text_size(around->outside_heap).text,
                 text_limit(around->process_limit, around->account).text);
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
        text_add(sentences_next(evidence), "%s for finalize(): the finalizer thread is not keeping up.",
                 text_count_of(around->finalizer_backlog, "object waits", "objects wait").text);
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
    if (diagnosis->stage == STAGE_HEALTHY || diagnosis->reason == REASON_HEAP_CANNOT_FIT) {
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
    if (diagnosis->reason == REASON_KEPT_BY_MALLOC) {
        text_add(sentences_next(evidence), "By its own count, glibc's malloc keeps %s that has been freed.",
                 text_size((double)diagnosis->around.account->malloc_kept_bytes).text);
    } else {
        tell_of_suspects(diagnosis, evidence);
    }
    tell_of_usable(diagnosis, evidence);
    if (diagnosis->growth) {
        tell_of_growth(diagnosis, evidence);
    }
    if (diagnosis->area == OOMEN__AREA__AREA_HEAP || diagnosis->limited_area == OOMEN__AREA__AREA_NATIVE) {
        tell_of_risks(&diagnosis->around, evidence);
    }
    tell_of_walk(diagnosis, evidence);
}
