#include "model/render/evidence.h"

#include "model/detect/risk_signs.h"
#include "model/detect/trend.h"
#include "model/measure/area_history.h"
#include "model/render/log_lines.h"
#include "model/render/names.h"

#include <string.h>

/* True when the method that made the suspect is on the failing stack. */
static bool made_suspect(const Oomen__Failure *failure, const Oomen__Suspect *suspect)
{
    const size_t own = names_first_own(suspect->stack, suspect->n_stack);
    const char *maker = suspect->stack[own < suspect->n_stack ? own : 0];
    const size_t length = strcspn(maker, ":");
    for (size_t i = 0; i < failure->n_stack; i++) {
        if (strcspn(failure->stack[i], ":") == length && strncmp(failure->stack[i], maker, length) == 0) {
            return true;
        }
    }
    return false;
}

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
    const Oomen__Suspect *suspect = &diagnosis->suspects.ranked[0];
    const bool is_victim = diagnosis->suspects.count > 0 && suspect->n_stack > 0 && failure->n_stack > 0 &&
                           failure->area != OOMEN__AREA__AREA_CODE_CACHE && !made_suspect(failure, suspect);
    if (failure->thread) {
        struct text *text = sentences_next(evidence);
        text_add(text, "The error hit thread \"%.120s\"", failure->thread);
        if (failure->has_request_bytes && !diagnosis->episode->oversized) {
            text_add(text, " asking for %s", text_size((double)failure->request_bytes).text);
        }
        if (is_victim) {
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
             text_amount(area, growth->grown).text, text_duration(trend_length_s(growth)).text);
}

static void tell_of_dead_buffers(const struct model *model, struct sentences *evidence)
{
    const Oomen__Walk *walk = model->memory->walk;
    const double used = state_used(model, OOMEN__AREA__AREA_DIRECT);
    const double dead = walk ? used - state_known(walk->has_direct_bytes, walk->direct_bytes) : NAN;
    if (dead >= used / 2) {
        text_add(sentences_next(evidence), "%s belongs to buffers that are unreachable but not yet collected%s.",
                 text_size(dead).text,
                 tracks_hold_garbage(model, OOMEN__AREA__AREA_DIRECT)
                     ? ""
                     : ", and -XX:+DisableExplicitGC stops the collection that would free them");
    }
}

static void tell_of_walk(const struct model *model, const struct diagnosis *diagnosis, struct sentences *evidence)
{
    const Oomen__Checkpoint *memory = model->memory;
    const double at_s = diagnosis->episode ? state_seconds(diagnosis->episode->at_us) : state_now_s(model);
    const double age_s = at_s - state_seconds(memory->walk_at_us);
    if (diagnosis->suspects.count > 0 && diagnosis->suspects.ranked[0].n_holder > 0) {
        if (age_s > STALE_WALK_S) {
            text_add(sentences_next(evidence), "The holder is from a walk of the heap %s earlier.",
                     text_duration(age_s).text);
        }
    } else if (diagnosis->area == OOMEN__AREA__AREA_HEAP && !memory->walk) {
        text_add(sentences_next(evidence), "No holder: %s.",
                 state_walks_heap(model) ? "no walk of the heap was completed in time"
                                         : "the heap of this JVM is not walked (the report's notes say why)");
    }
}

void evidence_tell(const struct model *model, const struct diagnosis *diagnosis, struct sentences *evidence)
{
    if (diagnosis->episode) {
        tell_of_failure(diagnosis, evidence);
    }
    if (diagnosis->pattern == OOMEN__PATTERN__PATTERN_RECURSION ||
        diagnosis->pattern == OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION) {
        return;
    }
    if (diagnosis->area == OOMEN__AREA__AREA_DIRECT) {
        tell_of_dead_buffers(model, evidence);
    }
    tell_of_suspects(diagnosis, evidence);
    if (diagnosis->growth) {
        tell_of_growth(diagnosis, evidence);
    }
    if (diagnosis->area == OOMEN__AREA__AREA_HEAP || diagnosis->limited_area == OOMEN__AREA__AREA_NATIVE) {
        precursors_tell(model, evidence);
    }
    tell_of_walk(model, diagnosis, evidence);
}
