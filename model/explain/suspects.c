#include "model/explain/suspects.h"

#include "model/measure/owner_history.h"
#include "model/store/message.h"

#include <string.h>

/* A byte that has always been there counts for this share of one that is new. */
static const double SIZE_WEIGHT = 0.05;

/* A runner-up is left out below the first share of the leader's score, and is called close above the second. */
static const double LEAST_SCORE_SHARE = 0.10;
static const double CLOSE_SCORE_SHARE = 0.67;

/* A site lives in a holder that has the first share of its samples, and fills one of whose samples it has the second.
 */
static const double MOST_SHARE = 0.8;
static const double ALL_SHARE = 0.95;

struct candidate {
    const struct model_site *site;
    const Oomen__Holder *holder;
    const Oomen__ClassTotal *total;
    bool is_measured; /* its size is the holder's, not the site's estimate */
    double size;
    struct rise rise;
    double score;
};

struct ranking {
    const struct model *model;
    Oomen__Area area;
    const Oomen__Growth *growth;
    size_t count;
    struct candidate best[MOST_SUSPECTS];
};

static void consider(struct ranking *ranking, struct candidate candidate)
{
    /* Holders with the same path share one history. */
    candidate.score = fmin(candidate.rise.amount, candidate.size) + SIZE_WEIGHT * candidate.size;
    size_t place = ranking->count;
    for (; place > 0 && ranking->best[place - 1].score < candidate.score; place--) {
        if (place < MOST_SUSPECTS) {
            ranking->best[place] = ranking->best[place - 1];
        }
    }
    if (place < MOST_SUSPECTS && candidate.score > 0) {
        ranking->best[place] = candidate;
        ranking->count += ranking->count < MOST_SUSPECTS;
    }
}

static size_t holder_count(const struct ranking *ranking)
{
    return ranking->model->memory->walk ? ranking->model->memory->walk->n_holders : 0;
}

static const Oomen__Holder *holder_at(const struct ranking *ranking, size_t index)
{
    return ranking->model->memory->walk->holders[index];
}

static bool is_same(const char *left, const char *right)
{
    return left && right && strcmp(left, right) == 0;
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

/* Where most of the site's samples were found. Outside the heap, samples may not be followed; then it is the holder of
 * that area which grew most, if that is large enough to hold a fair part of the site. */
static const Oomen__Holder *holder_of(const struct ranking *ranking, const struct model_site *site)
{
    const Oomen__Holder *by_samples = NULL;
    const Oomen__Holder *by_size = NULL;
    double best_score = 0;
    for (size_t i = 0; i < holder_count(ranking); i++) {
        const Oomen__Holder *holder = holder_at(ranking, i);
        if (samples_of(holder, site) > (by_samples ? samples_of(by_samples, site) : 0)) {
            by_samples = holder;
        }
        const double size = owner_history_holder_size(holder, ranking->area);
        const bool fits = ranking->area == OOMEN__AREA__AREA_METASPACE ? size >= (double)site->live_objects / 4
                          : ranking->area == OOMEN__AREA__AREA_DIRECT  ? size >= (double)site->kept_bytes / 4
                                                                       : false;
        const double score =
            fits ? owner_history_holder_rise(ranking->model, holder, ranking->area, ranking->growth).amount +
                       SIZE_WEIGHT * size
                 : 0;
        if (score > best_score) {
            best_score = score;
            by_size = holder;
        }
    }
    return by_samples ? by_samples : by_size;
}

/* True when most of the site's samples were found in the holder. */
static bool lives_in(const struct model_site *site, const Oomen__Holder *holder)
{
    return holder && site->live_samples > 0 && samples_of(holder, site) >= MOST_SHARE * site->live_samples;
}

/* A site that only replaces what another put in a cache rises too, but its holder does not. */
static struct rise net_rise(const struct ranking *ranking, const struct model_site *site)
{
    const struct rise rise = owner_history_site_rise(ranking->model, site, ranking->growth);
    const Oomen__Holder *holder =
        rise.amount > 0 && ranking->area == OOMEN__AREA__AREA_HEAP ? holder_of(ranking, site) : NULL;
    if (!lives_in(site, holder)) {
        return rise;
    }
    const struct rise held = owner_history_holder_rise(ranking->model, holder, ranking->area, ranking->growth);
    return held.is_whole && held.per_s < rise.per_s / 4 ? held : rise;
}

static void consider_sites(struct ranking *ranking)
{
    for (const struct model_site *site = NULL; (site = state_next_site(ranking->model, site));) {
        if (site->area == ranking->area && site->kept_bytes > 0) {
            consider(ranking, (struct candidate){
                                  .site = site,
                                  .size = (double)site->kept_bytes,
                                  .rise = net_rise(ranking, site),
                              });
        }
    }
    for (size_t i = 0; i < ranking->count; i++) {
        ranking->best[i].holder = holder_of(ranking, ranking->best[i].site);
    }
}

/* The site with the most samples in the holder. */
static const struct model_site *main_site(const struct ranking *ranking, const Oomen__Holder *holder)
{
    const struct model_site *best = NULL;
    for (size_t i = 0; i < holder->n_site_ids; i++) {
        const struct model_site *site = state_site(ranking->model, holder->site_ids[i]);
        if (site && site->area == ranking->area && (!best || samples_of(holder, site) > samples_of(holder, best))) {
            best = site;
        }
    }
    return best;
}

/* Holders count classes, where sites count bytes. */
static double bytes_per_unit(const struct ranking *ranking)
{
    const Oomen__Walk *walk = ranking->model->memory->walk;
    if (ranking->area != OOMEN__AREA__AREA_METASPACE || !walk) {
        return 1;
    }
    return fmax(state_used(ranking->model, ranking->area), 0) /
           fmax((double)walk->classes + (double)walk->dead_classes, 1);
}

static void consider_holders(struct ranking *ranking)
{
    if (ranking->area != OOMEN__AREA__AREA_HEAP && ranking->count > 0) {
        return;
    }
    const double unit = bytes_per_unit(ranking);
    for (size_t i = 0; i < holder_count(ranking); i++) {
        const Oomen__Holder *holder = holder_at(ranking, i);
        const struct model_site *site = main_site(ranking, holder);
        const double size = unit * owner_history_holder_size(holder, ranking->area);
        if (site && (double)site->kept_bytes >= size / 2) {
            continue;
        }
        const struct rise rise = owner_history_holder_rise(ranking->model, holder, ranking->area, ranking->growth);
        consider(ranking, (struct candidate){.site = site,
                                             .holder = holder,
                                             .is_measured = true,
                                             .size = size,
                                             .rise = {unit * rise.amount, unit * rise.per_s}});
    }
}

static void consider_census(struct ranking *ranking)
{
    const Oomen__Checkpoint *memory = ranking->model->memory;
    const Oomen__Census *census = ranking->area == OOMEN__AREA__AREA_CODE_CACHE ? memory->code_census
                                  : ranking->area == OOMEN__AREA__AREA_HEAP     ? memory->heap_census
                                                                                : NULL;
    for (size_t i = 0; census && i < census->n_classes; i++) {
        const Oomen__ClassTotal *total = census->classes[i];
        consider(ranking, (struct candidate){.total = total, .size = (double)total->bytes, .rise = {0, NAN}});
    }
}

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

/* A path that is too long loses its middle: the root and the last fields say the most. */
static void describe_holder(const Oomen__Holder *holder, Oomen__Suspect *suspect, char *steps[MOST_HOLDER_STEPS])
{
    suspect->holder = steps;
    suspect->n_holder = at_most(holder->n_steps, MOST_HOLDER_STEPS);
    for (size_t i = 0; i < suspect->n_holder; i++) {
        steps[i] = holder->steps[i <= MOST_HOLDER_STEPS / 2 ? i : i + holder->n_steps - suspect->n_holder];
    }
    suspect->has_retained_bytes = holder->has_retained_bytes;
    suspect->retained_bytes = holder->retained_bytes;
    suspect->shared_with = holder->shared_with;
    suspect->n_shared_with = names_is_other_root(holder) ? at_most(holder->n_shared_with, MOST_HOLDER_STEPS) : 0;
}

static void describe(const struct candidate *candidate, Oomen__Suspect *suspect, char *steps[MOST_HOLDER_STEPS])
{
    const struct model_site *site = candidate->site;
    oomen__suspect__init(suspect);
    suspect->has_bytes = suspect->has_objects = true;
    suspect->bytes = message_uint(candidate->size);
    suspect->has_growth_bytes_per_s = isfinite(candidate->rise.per_s);
    suspect->growth_bytes_per_s = suspect->has_growth_bytes_per_s ? candidate->rise.per_s : 0;
    if (site) {
        suspect->stack = (char **)site->frames;
        suspect->n_stack = at_most(site->frame_count, MOST_SUSPECT_FRAMES);
        suspect->label = (char *)site->label;
    }
    if (candidate->holder) {
        describe_holder(candidate->holder, suspect, steps);
    }
    if (candidate->total) {
        suspect->class_name = candidate->total->name;
        suspect->objects = candidate->total->objects;
        suspect->label = candidate->total->loader;
    } else if (candidate->is_measured && candidate->holder) {
        suspect->class_name = candidate->holder->class_name;
        suspect->objects = candidate->holder->objects;
    } else if (site) {
        suspect->class_name = (char *)site->class_name;
        suspect->objects = message_uint((double)site->live_objects * candidate->size / (double)site->live_bytes);
        suspect->has_error_bytes = site->live_samples > 0 && site->live_samples < site->live_objects;
        suspect->error_bytes =
            suspect->has_error_bytes ? message_uint(2 * candidate->size / sqrt(site->live_samples)) : 0;
    }
}

/* A collection's nodes, keys and values are one suspect, not three. */
static bool repeats(const struct candidate *candidate, const struct candidate *leader)
{
    if (candidate->site && candidate->site == leader->site) {
        return true;
    }
    const Oomen__Holder *one = candidate->holder;
    const Oomen__Holder *other = leader->holder;
    if (!one || !other || !other->has_owner_step || other->owner_step >= at_most(one->n_steps, other->n_steps)) {
        return false;
    }
    for (size_t i = 0; i <= other->owner_step; i++) {
        if (!is_same(one->steps[i], other->steps[i])) {
            return false;
        }
    }
    return true;
}

/* Where a collection's root changes from walk to walk, its parts' histories are chance. The bulk of it speaks for it.
 */
static void lead_with_bulk(struct ranking *ranking)
{
    for (size_t i = 1; i < ranking->count; i++) {
        const struct candidate leader = ranking->best[0];
        if (repeats(&ranking->best[i], &leader) && LEAST_SCORE_SHARE * ranking->best[i].size > leader.size) {
            ranking->best[0] = ranking->best[i];
            ranking->best[0].score = leader.score;
            ranking->best[i] = leader;
        }
    }
}

static bool fills(const struct model_site *site, const Oomen__Holder *holder)
{
    double samples = 0;
    for (size_t i = 0; i < holder->n_site_samples; i++) {
        samples += holder->site_samples[i];
    }
    return samples_of(holder, site) >= ALL_SHARE * samples && is_same(holder->class_name, site->class_name);
}

static void resize(Oomen__Suspect *suspect, double bytes)
{
    const double factor = bytes / fmax((double)suspect->bytes, 1);
    suspect->bytes = message_uint(bytes);
    suspect->objects = message_uint(factor * (double)suspect->objects);
    suspect->growth_bytes_per_s *= factor;
}

/* A site's size is an estimate. A walk that has just counted its holder, or its whole class, knows better. */
static void correct_by_count(const struct model *model, const struct candidate *candidate, Oomen__Suspect *suspect)
{
    const Oomen__Walk *walk = model->memory->walk;
    if (!walk || state_now_s(model) - state_seconds(model->memory->walk_at_us) > STALE_WALK_S) {
        return;
    }
    if (candidate->site && lives_in(candidate->site, candidate->holder) && fills(candidate->site, candidate->holder)) {
        resize(suspect, (double)candidate->holder->bytes);
        suspect->objects = candidate->holder->objects;
        suspect->has_error_bytes = false;
    }
    for (size_t i = 0; walk->census && i < walk->census->n_classes; i++) {
        const Oomen__ClassTotal *total = walk->census->classes[i];
        if (is_same(total->name, suspect->class_name) && total->has_bytes && total->bytes < suspect->bytes) {
            resize(suspect, (double)total->bytes);
        }
    }
}

void suspects_rank(const struct model *model, Oomen__Area area, const Oomen__Growth *growth, struct suspects *suspects)
{
    struct ranking ranking = {
        .model = model,
        .area = area == OOMEN__AREA__AREA_CLASS_SPACE ? OOMEN__AREA__AREA_METASPACE : area,
        .growth = growth,
    };
    consider_sites(&ranking);
    consider_holders(&ranking);
    if (ranking.count == 0) {
        consider_census(&ranking);
    }
    lead_with_bulk(&ranking);
    *suspects = (struct suspects){.root = ranking.count > 0 && ranking.best[0].holder ? ranking.best[0].holder->root
                                                                                      : OOMEN__ROOT_KIND__ROOT_STATIC};
    for (size_t i = 0; i < ranking.count && ranking.best[i].score >= LEAST_SCORE_SHARE * ranking.best[0].score; i++) {
        if (i == 0 ||
            !(repeats(&ranking.best[i], &ranking.best[0]) || repeats(&ranking.best[i], &ranking.best[i - 1]))) {
            suspects->is_close |= i > 0 && ranking.best[i].score >= CLOSE_SCORE_SHARE * ranking.best[0].score;
            describe(&ranking.best[i], &suspects->ranked[suspects->count], suspects->steps[suspects->count]);
            if (area == OOMEN__AREA__AREA_HEAP) {
                correct_by_count(model, &ranking.best[i], &suspects->ranked[suspects->count]);
            }
            suspects->count++;
        }
    }
}

void suspects_name_request(const Oomen__Failure *failure, struct suspects *suspects)
{
    *suspects = (struct suspects){.count = 1};
    Oomen__Suspect *suspect = &suspects->ranked[0];
    oomen__suspect__init(suspect);
    suspect->class_name = failure->request_class;
    suspect->has_bytes = failure->has_request_bytes;
    suspect->bytes = failure->request_bytes;
    suspect->stack = failure->stack;
    suspect->n_stack = at_most(failure->n_stack, MOST_SUSPECT_FRAMES);
}
