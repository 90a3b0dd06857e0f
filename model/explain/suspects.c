#include "model/explain/suspects.h"

#include "model/detect/ceilings.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

struct inquiry {
    const struct model *model;
    Oomen__Area area;
    const Oomen__Growth *growth;
    struct attribution attribution;
};

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

static uint32_t samples_of(const Oomen__Holder *holder, const struct model_site *site)
{
    for (size_t i = 0; i < holder->n_site_ids && i < holder->n_site_samples; i++) {
        if (holder->site_ids[i] == site->id) {
            return holder->site_samples[i];
        }
    }
    return 0;
}

static uint64_t holder_size(const Oomen__Holder *holder, Oomen__Area area)
{
    return area == OOMEN__AREA__AREA_DIRECT      ? holder->direct_bytes
           : area == OOMEN__AREA__AREA_MAPPED    ? holder->mapped_bytes
           : area == OOMEN__AREA__AREA_METASPACE ? holder->classes
                                                 : holder->bytes;
}

/* The largest below the owner, or that with most of the site's samples. */
static const Oomen__Holder *main_holder(const struct inquiry *inquiry, const struct share *share)
{
    const Oomen__Walk *walk = inquiry->model->memory->walk;
    const Oomen__Holder *best = NULL;
    uint64_t most = 0;
    for (size_t i = 0; walk && i < walk->n_holders; i++) {
        const Oomen__Holder *holder = walk->holders[i];
        const uint64_t amount = !share->owner ? samples_of(holder, share->site)
                                : attribution_owns(walk, share->owner_index, holder)
                                    ? holder_size(holder, inquiry->area)
                                    : 0;
        best = amount > most ? holder : best;
        most = amount > most ? amount : most;
    }
    return best;
}

/* Samples outside the heap are not followed by a walk, so there it is the site that grew most. */
static const struct model_site *main_site(const struct inquiry *inquiry, const struct share *share,
                                          const Oomen__Holder *main)
{
    const Oomen__Walk *walk = inquiry->model->memory->walk;
    if (inquiry->area != OOMEN__AREA__AREA_HEAP) {
        struct attribution by_sites;
        attribution_by_sites(inquiry->model, inquiry->area, inquiry->growth, &by_sites);
        return share == inquiry->attribution.shares && by_sites.count > 0 ? by_sites.shares[0].site : NULL;
    }
    const struct model_site *best = NULL;
    double best_score = 0;
    for (size_t i = 0; i < walk->n_holders; i++) {
        const Oomen__Holder *holder = walk->holders[i];
        for (size_t j = 0; j < holder->n_site_ids && attribution_owns(walk, share->owner_index, holder); j++) {
            const struct model_site *site = state_site(inquiry->model, holder->site_ids[j]);
            /* Any sample of the main class outranks all others. */
            const double score = site ? samples_of(holder, site) + (holder == main ? (double)UINT32_MAX : 0) : 0;
            best = score > best_score ? site : best;
            best_score = fmax(score, best_score);
        }
    }
    return best;
}

static bool has_step(char *const *steps, size_t count, const char *field)
{
    while (count > 0 && strcmp(steps[count - 1], field) != 0) {
        count--;
    }
    return count > 0;
}

/* What clearing a field would free is told only of the field that was tried. */
static void describe_path(const Oomen__Holder *holder, const Oomen__Owner *owner, Oomen__Suspect *suspect)
{
    const bool is_second_path = owner && !has_step(holder->steps, holder->n_steps, owner->field) &&
                                has_step(holder->shared_with, holder->n_shared_with, owner->field);
    suspect->holder = is_second_path ? holder->shared_with : holder->steps;
    suspect->n_holder = at_most(is_second_path ? holder->n_shared_with : holder->n_steps, MOST_HOLDER_STEPS);
    const bool is_thread =
        owner && owner->is_root &&
        (owner->root == OOMEN__ROOT_KIND__ROOT_THREAD || owner->root == OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL);
    const bool was_tried = owner && !is_thread && holder->owner_step < holder->n_steps &&
                           strcmp(holder->steps[holder->owner_step], owner->field) == 0;
    suspect->has_retained_bytes = was_tried && holder->has_retained_bytes;
    suspect->retained_bytes = suspect->has_retained_bytes ? holder->retained_bytes : 0;
    /* Running work has its data in the locals of several frames, which all end together. */
    const bool is_of_work = owner && owner->root == OOMEN__ROOT_KIND__ROOT_LOCAL;
    if (is_second_path ||
        (was_tried && !is_of_work && names_is_other_root(holder) && 2 * holder->retained_bytes < owner->bytes)) {
        suspect->shared_with = is_second_path ? holder->steps : holder->shared_with;
        suspect->n_shared_with = at_most(is_second_path ? holder->n_steps : holder->n_shared_with, MOST_HOLDER_STEPS);
    }
}

/* Owners count classes, where sites count bytes. */
static double bytes_per_unit(const struct inquiry *inquiry, const struct share *share)
{
    const Oomen__Walk *walk = inquiry->model->memory->walk;
    if (inquiry->area != OOMEN__AREA__AREA_METASPACE || !share->owner) {
        return 1;
    }
    const Oomen__Snapshot *snapshot = inquiry->model->memory->snapshot;
    const double loaded = walk->has_classes ? (double)(walk->classes + walk->dead_classes)
                          : snapshot        ? (double)snapshot->classes_loaded - (double)snapshot->classes_unloaded
                                            : 0;
    return fmax(state_used(inquiry->model, inquiry->area), 0) / fmax(loaded, share->size);
}

static void describe_owner(const struct share *share, Oomen__Owner *owner)
{
    *owner = *share->owner;
    owner->has_parent = false;
    owner->instances = message_uint(share->instances);
    owner->entries = message_uint(share->entries);
    owner->has_entries = owner->entries > 0;
}

static void describe(const struct inquiry *inquiry, const struct share *share, Oomen__Suspect *suspect,
                     Oomen__Owner *owner)
{
    const Oomen__Holder *holder = main_holder(inquiry, share);
    const struct model_site *site = share->owner ? main_site(inquiry, share, holder) : share->site;
    const double unit = bytes_per_unit(inquiry, share);
    const double per_s =
        unit * rise_of(share->history ? share->history->size : NULL, inquiry->attribution.baseline).per_s;
    oomen__suspect__init(suspect);
    suspect->has_bytes = true;
    suspect->bytes = message_uint(unit * share->size);
    suspect->has_growth_bytes_per_s = isfinite(per_s);
    suspect->growth_bytes_per_s = isfinite(per_s) ? per_s : 0;
    suspect->history = share->history ? share->history->size : NULL;
    suspect->has_history_unit_bytes = unit != 1;
    suspect->history_unit_bytes = unit;
    if (site) {
        suspect->class_name = (char *)site->class_name;
        suspect->stack = (char **)site->frames;
        suspect->n_stack = at_most(site->frame_count, MOST_SUSPECT_FRAMES);
        suspect->label = (char *)site->label;
    }
    if (holder) {
        describe_path(holder, share->owner, suspect);
    }
    if (share->owner) {
        describe_owner(share, suspect->owner = owner);
        suspect->class_name =
            holder && (inquiry->area == OOMEN__AREA__AREA_HEAP || !site) ? holder->class_name : suspect->class_name;
        suspect->has_objects = holder != NULL;
        suspect->objects = holder ? holder->objects : 0;
    } else {
        suspect->has_objects = true;
        suspect->objects = message_uint(share->objects);
        suspect->has_error_bytes = share->samples > 0 && share->samples < share->objects;
        suspect->error_bytes = suspect->has_error_bytes ? message_uint(2 * share->size / sqrt(share->samples)) : 0;
    }
}

static void take_from_census(const struct inquiry *inquiry, struct suspects *suspects)
{
    const Oomen__Checkpoint *memory = inquiry->model->memory;
    const Oomen__Census *census = inquiry->area == OOMEN__AREA__AREA_CODE_CACHE ? memory->code_census
                                  : inquiry->area == OOMEN__AREA__AREA_HEAP     ? memory->heap_census
                                                                                : NULL;
    double bytes = 0;
    for (size_t i = 0; census && i < at_most(census->n_classes, MOST_SUSPECTS); i++) {
        const Oomen__ClassTotal *total = census->classes[i];
        if ((double)total->bytes < SUSPECT_SHARE * (double)census->total_bytes) {
            break;
        }
        Oomen__Suspect *suspect = &suspects->ranked[suspects->count++];
        oomen__suspect__init(suspect);
        suspect->class_name = total->name;
        suspect->label = total->loader;
        suspect->has_bytes = suspect->has_objects = true;
        suspect->bytes = total->bytes;
        suspect->objects = total->objects;
        bytes += (double)total->bytes;
    }
    suspects->is_by_size = true;
    suspects->explained = census && census->total_bytes > 0 ? bytes / (double)census->total_bytes : NAN;
}

void suspects_rank(const struct model *model, Oomen__Area area, const Oomen__Growth *growth, struct suspects *suspects)
{
    struct inquiry inquiry = {model, attribution_area(area), growth};
    const struct attribution *attribution = &inquiry.attribution;
    attribution_of(model, area, growth, &inquiry.attribution);
    *suspects = (struct suspects){.is_by_size = attribution->is_by_size, .bound_bytes = NAN};
    if (attribution->count == 0) {
        take_from_census(&inquiry, suspects);
        return;
    }
    const size_t count = at_most(attribution->count, MOST_SUSPECTS);
    for (size_t i = 0; i < count; i++) {
        suspects->explained = fmin(suspects->explained + attribution->shares[i].weight, 1);
    }
    suspects->is_too_spread = suspects->explained < ACCUSING_SHARE;
    for (; !suspects->is_too_spread && suspects->count < count; suspects->count++) {
        describe(&inquiry, &attribution->shares[suspects->count], &suspects->ranked[suspects->count],
                 &suspects->owners[suspects->count]);
    }
    if (suspects->count > 0 && inquiry.area != OOMEN__AREA__AREA_METASPACE) {
        const Oomen__History *history = attribution->shares[0].history;
        suspects->bound_bytes = ceilings_bound_bytes(attribution->shares, attribution);
        suspects->is_as_before =
            history && history->has_cycle_s && series_last(history->size).value <= PEAK_TOLERANCE * history->past_reach;
    }
}

void suspects_name_request(const Oomen__Failure *failure, struct suspects *suspects)
{
    *suspects = (struct suspects){.count = 1, .explained = NAN, .bound_bytes = NAN};
    Oomen__Suspect *suspect = &suspects->ranked[0];
    oomen__suspect__init(suspect);
    suspect->class_name = failure->request_class;
    suspect->has_bytes = failure->has_request_bytes;
    suspect->bytes = failure->request_bytes;
    suspect->stack = failure->stack;
    suspect->n_stack = at_most(failure->n_stack, MOST_SUSPECT_FRAMES);
}
