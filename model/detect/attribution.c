#include "model/detect/attribution.h"

#include "model/measure/area_history.h"
#include "model/measure/owner_history.h"
#include "model/store/spelling.h"
#include "model/store/thresholds.h"

/* A growth that splits into this many fields of one owner, none of them half of it, is that owner's. A field that this
 * many objects have is a part of whatever holds those. */
enum { MANY_FIELDS = 3, MANY_INSTANCES = 3, MANY_LINKS = 1000, MOST_SITE_GROUPS = 64 };

struct search {
    const struct model *model;
    const Oomen__Walk *walk;
    Oomen__Area area;
    struct attribution *attribution;
    bool has_history; /* the rises are those between walks */
    double whole;
    double rises[MOST_OWNERS];
};

static void add_share(struct attribution *attribution, struct share share)
{
    size_t place = attribution->count;
    for (; place > 0 && attribution->shares[place - 1].weight < share.weight; place--) {
        if (place < MOST_SHARES) {
            attribution->shares[place] = attribution->shares[place - 1];
        }
    }
    if (place < MOST_SHARES) {
        attribution->shares[place] = share;
        attribution->count += attribution->count < MOST_SHARES;
    }
}

static void add_up(struct attribution *attribution)
{
    while (attribution->count > 1 && attribution->shares[attribution->count - 1].weight < SUSPECT_SHARE) {
        attribution->count--;
    }
    attribution->explained = 0;
    for (size_t i = 0; i < attribution->count; i++) {
        attribution->explained = fmin(attribution->explained + attribution->shares[i].weight, 1);
    }
}

static bool is_child(const Oomen__Owner *owner, size_t parent)
{
    return owner->has_parent && owner->parent == parent;
}

bool attribution_owns(const Oomen__Walk *walk, uint32_t owner_index, const Oomen__Holder *holder)
{
    size_t index = holder->has_owner ? holder->owner : walk->n_owners;
    while (index < walk->n_owners && index != owner_index) {
        index = walk->owners[index]->has_parent ? walk->owners[index]->parent : walk->n_owners;
    }
    return index == owner_index;
}

/* When the path to something changes, the fields on the new path seem to have grown by all of it. So a field's rise is
 * no more than what it holds itself and what its children rose by. Returns the sum over the roots. */
static double measure_rises(struct search *search)
{
    const Oomen__Walk *walk = search->walk;
    double unrisen_below[MOST_OWNERS] = {0};
    double sum = 0;
    for (size_t i = walk->n_owners; i-- > 0;) {
        const Oomen__Owner *owner = walk->owners[i];
        const Oomen__History *history = owner_history_of(search->model, owner, search->area);
        const double size = owner_size(owner, search->area);
        const double of_field = history ? rise_of(history->size, search->attribution->baseline).amount : 0;
        const double of_path =
            history && of_field > 0 ? of_field * fmin(size / series_last(history->size).value, 1) : 0;
        search->rises[i] = fmax(fmin(of_path, size - unrisen_below[i]), 0);
        if (owner->has_parent) {
            unrisen_below[owner->parent] += history ? size - search->rises[i] : 0;
        } else {
            sum += search->rises[i];
        }
    }
    return sum;
}

/* False if too little rose since the baseline to go by. */
static bool compare_walks(struct search *search, struct baseline baseline)
{
    const Oomen__History *walks = owner_history_of_walks(search->model, search->area);
    if (!walks) {
        return false;
    }
    search->attribution->baseline = baseline;
    search->whole = fmax(measure_rises(search), rise_of(walks->size, baseline).amount);
    return search->whole >= WARNING_GROWTH_SHARE * series_last(walks->size).value && search->whole > 0;
}

/* The share of the samples below an owner that are new, by their sites' histories. NAN if none has one. */
static double share_risen_by_sites(const struct search *search, uint32_t index, struct baseline baseline)
{
    double samples = 0;
    double risen = 0;
    for (size_t i = 0; i < search->walk->n_holders; i++) {
        const Oomen__Holder *holder = search->walk->holders[i];
        for (size_t j = 0;
             j < holder->n_site_ids && j < holder->n_site_samples && attribution_owns(search->walk, index, holder);
             j++) {
            const struct model_site *site = state_site(search->model, holder->site_ids[j]);
            const Oomen__History *history = site ? owner_history_of_site(search->model, site) : NULL;
            if (history && series_last(history->size).value > 0) {
                samples += holder->site_samples[j];
                risen += holder->site_samples[j] * rise_of(history->size, baseline).amount /
                         series_last(history->size).value;
            }
        }
    }
    return samples > 0 ? risen / samples : NAN;
}

/* With one walk, the samples that it found say which owners grew. Failing that, it is their size that counts. */
static void judge_one_walk(struct search *search, const Oomen__Growth *growth)
{
    const Oomen__Walk *walk = search->walk;
    const Oomen__History *walks = owner_history_of_walks(search->model, search->area);
    double size = 0;
    search->whole = 0;
    for (uint32_t i = 0; i < walk->n_owners; i++) {
        const double share = growth && search->area == OOMEN__AREA__AREA_HEAP
                                 ? share_risen_by_sites(search, i, baseline_of(growth))
                                 : NAN;
        search->rises[i] = fmax(share, 0) * owner_size(walk->owners[i], search->area);
        search->whole += walk->owners[i]->has_parent ? 0 : search->rises[i];
        size += walk->owners[i]->has_parent ? 0 : owner_size(walk->owners[i], search->area);
    }
    if (growth && search->whole >= growth->grown / 8 && search->whole > 0) {
        search->attribution->baseline = baseline_of(growth);
        return;
    }
    search->attribution->is_by_size = true;
    search->whole =
        walks && search->area != OOMEN__AREA__AREA_METASPACE ? fmax(series_last(walks->size).value, size) : size;
    for (size_t i = 0; i < walk->n_owners; i++) {
        search->rises[i] = owner_size(walk->owners[i], search->area);
    }
}

/* A walk that was cut short has seen at least this much of each owner, which may be more than it ever had before. */
static void judge_partial_walk(struct search *search)
{
    const Oomen__Walk *walk = search->walk;
    search->attribution->is_by_size = !owner_history_of_walks(search->model, search->area);
    for (size_t i = 0; i < walk->n_owners; i++) {
        const Oomen__History *history = owner_history_of(search->model, walk->owners[i], search->area);
        const double before = history ? series_highest(history->size, search->attribution->baseline.from_s,
                                                       search->attribution->baseline.to_s)
                                            .value
                                      : 0;
        search->rises[i] = fmax(owner_size(walk->owners[i], search->area) - before, 0);
        search->whole += walk->owners[i]->has_parent ? 0 : search->rises[i];
    }
    if (search->whole < SUSPECT_SHARE * (double)walk->strong_bytes) {
        search->whole = 0;
    }
}

static bool multiplies(const struct search *search, size_t index)
{
    const Oomen__Owner *owner = search->walk->owners[index];
    const Oomen__History *history = owner_history_of(search->model, owner, search->area);
    if (!search->has_history || !history || !owner->is_spread) {
        return owner->fans_out;
    }
    const struct baseline baseline = search->attribution->baseline;
    const double new_entries = rise_of(history->entries, baseline).amount / series_last(history->entries).value;
    const double new_size = rise_of(history->size, baseline).amount / series_last(history->size).value;
    /* What lies below was there before this field was seen, so the field is only a new way to it. */
    const bool is_new_path =
        new_size >= 1 && search->rises[index] < (1 - SUSPECT_SHARE) * owner_size(owner, search->area);
    return is_new_path ? owner->fans_out : new_entries >= new_size / 2;
}

/* Far more objects have the field than its parent leads to, so it is what links them to one another. */
static bool links_many(const Oomen__Walk *walk, const Oomen__Owner *owner)
{
    const Oomen__Owner *parent = walk->owners[owner->parent];
    return !parent->has_entries && parent->instances < MANY_INSTANCES && owner->instances >= MANY_LINKS;
}

/* Marks the owners of the growth from this field down, and returns how much of it they have. */
static double choose(const struct search *search, size_t index, bool is_chosen[MOST_OWNERS])
{
    const Oomen__Walk *walk = search->walk;
    const Oomen__Owner *owner = walk->owners[index];
    const double rise = search->rises[index];
    if (rise < SUSPECT_SHARE / 2 * search->whole) {
        return 0;
    }
    bool below[MOST_OWNERS] = {0};
    double explained = 0;
    double largest = 0;
    size_t parts = 0;
    const bool is_owner = multiplies(search, index);
    for (size_t child = index + 1; !is_owner && child < walk->n_owners; child++) {
        const double part = is_child(walk->owners[child], index) ? choose(search, child, below) : 0;
        explained += part;
        largest = fmax(largest, part);
        parts += part > 0;
    }
    const bool is_part_of_entries = !is_owner && !owner->has_entries && owner->instances >= MANY_INSTANCES &&
                                    owner->has_parent && !links_many(walk, owner);
    if (is_part_of_entries || (explained >= rise / 2 && (parts < MANY_FIELDS || largest >= rise / 2))) {
        for (size_t i = index + 1; i < walk->n_owners; i++) {
            is_chosen[i] |= below[i];
        }
        return explained;
    }
    is_chosen[index] = true;
    return rise;
}

/* All paths to one field are one owner. */
static void add_owners(const struct search *search, bool is_chosen[MOST_OWNERS])
{
    const Oomen__Walk *walk = search->walk;
    for (uint32_t first = 0; first < walk->n_owners; first++) {
        struct share share = {0};
        const uint64_t key = is_chosen[first] ? names_owner_key(walk->owners[first]->field) : 0;
        for (uint32_t i = first; key && i < walk->n_owners; i++) {
            const Oomen__Owner *owner = walk->owners[i];
            if (!is_chosen[i] || names_owner_key(owner->field) != key) {
                continue;
            }
            if (!share.owner || owner_size(owner, search->area) > owner_size(share.owner, search->area)) {
                share.owner = owner;
                share.owner_index = i;
                share.multiplies = multiplies(search, i);
            }
            share.size += owner_size(owner, search->area);
            share.entries += (double)owner->entries;
            share.instances += (double)owner->instances;
            share.weight += search->rises[i] / search->whole;
            is_chosen[i] = false;
        }
        if (share.owner) {
            share.history = owner_history_of(search->model, share.owner, search->area);
            add_share(search->attribution, share);
        }
    }
}

/* A walk speaks for an area unless much that the area keeps has come since, or is held by nothing that it can reach. */
static bool walk_is_telling(const struct model *model, Oomen__Area area)
{
    const Oomen__History *walks = owner_history_of_walks(model, area);
    const Oomen__Track *track = state_track(model, area);
    const Oomen__Walk *walk = model->memory->walk;
    if (!walk || walk->n_owners == 0) {
        return false;
    }
    if (walk->is_partial) {
        return area == OOMEN__AREA__AREA_HEAP;
    }
    if (area == OOMEN__AREA__AREA_METASPACE || !track) {
        return area == OOMEN__AREA__AREA_METASPACE || area == OOMEN__AREA__AREA_HEAP;
    }
    double kept = series_last(track->kept).value;
    for (size_t i = 0; i < model->memory->n_episodes; i++) {
        const Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == area && !episode->settled && episode->at_us > model->memory->walk_at_us) {
            kept = fmax(kept, (double)episode->failure->used);
        }
    }
    /* What a struggling collector leaves includes the soft references that it has not yet given up. */
    const double beside = area == OOMEN__AREA__AREA_HEAP ? (double)(walk->waste_bytes + walk->soft_bytes) : 0;
    const double seen = walks ? series_last(walks->size).value + beside : 0;
    return seen > 0 && !(seen < FULL_SHARE * kept);
}

void attribution_of(const struct model *model, Oomen__Area area, const Oomen__Growth *growth,
                    struct attribution *attribution)
{
    struct search search = {model, model->memory->walk, attribution_area(area), attribution};
    *attribution = (struct attribution){0};
    if (walk_is_telling(model, search.area)) {
        const Oomen__History *walks = owner_history_of_walks(model, search.area);
        search.has_history =
            !search.walk->is_partial && ((growth && compare_walks(&search, baseline_of(growth))) ||
                                         (walks && compare_walks(&search, baseline_before_last_rise(walks->size))));
        if (search.walk->is_partial) {
            attribution->baseline =
                growth ? baseline_of(growth) : (struct baseline){state_now_s(model), state_now_s(model)};
            judge_partial_walk(&search);
        } else if (!search.has_history) {
            judge_one_walk(&search, growth);
        }
        bool is_chosen[MOST_OWNERS] = {0};
        for (size_t i = 0; search.whole > 0 && i < search.walk->n_owners; i++) {
            if (!search.walk->owners[i]->has_parent) {
                choose(&search, i, is_chosen);
            }
        }
        add_owners(&search, is_chosen);
        add_up(attribution);
    }
    if (attribution->count == 0) {
        attribution_by_sites(model, area, growth, attribution);
    }
}

static bool is_same_group(const struct model_site *one, const struct model_site *other)
{
    const size_t own = names_first_own((char *const *)one->frames, one->frame_count);
    const size_t other_own = names_first_own((char *const *)other->frames, other->frame_count);
    return own < one->frame_count && other_own < other->frame_count &&
           strcmp(one->frames[own], other->frames[other_own]) == 0;
}

struct site_groups {
    size_t count;
    struct share shares[MOST_SITE_GROUPS];
    double leading_weights[MOST_SITE_GROUPS];
};

static void add_to_group(struct site_groups *groups, const struct model_site *site, const Oomen__History *history,
                         double weight)
{
    size_t index = 0;
    while (index < groups->count && !is_same_group(groups->shares[index].site, site)) {
        index++;
    }
    if (index == MOST_SITE_GROUPS) {
        return;
    }
    struct share *share = &groups->shares[index];
    if (index == groups->count || weight > groups->leading_weights[index]) {
        share->site = site;
        share->history = history;
        groups->leading_weights[index] = weight;
    }
    groups->count += index == groups->count;
    share->size += (double)site->kept_bytes;
    share->objects += (double)site->live_objects * (double)site->kept_bytes / fmax((double)site->live_bytes, 1);
    share->samples += site->live_samples;
    share->weight += weight;
}

/* What the area itself rose by, in the bytes that its sites count. */
static double rise_of_area(const struct model *model, Oomen__Area area, struct baseline baseline)
{
    const Oomen__Track *track = state_track(model, area);
    /* Heap samples that began with the JVM are a fair draw from all of it, even while their sizes lag behind. */
    const bool is_sampled_whole =
        area == OOMEN__AREA__AREA_HEAP && model->memory->jvm && !model->memory->jvm->has_attached_at_us;
    return track && !is_sampled_whole && area != OOMEN__AREA__AREA_THREADS ? rise_of(track->kept, baseline).amount : 0;
}

void attribution_by_sites(const struct model *model, Oomen__Area area, const Oomen__Growth *growth,
                          struct attribution *attribution)
{
    const Oomen__Area counted = attribution_area(area);
    const Oomen__Track *track = state_track(model, area);
    const struct baseline baseline =
        growth ? baseline_of(growth)
               : baseline_before_last_rise(track ? area_history_level_series(model, track) : NULL);
    double size = 0;
    double risen = 0;
    for (const struct model_site *site = NULL; (site = state_next_site(model, site));) {
        const Oomen__History *history =
            site->area == counted && site->kept_bytes > 0 ? owner_history_of_site(model, site) : NULL;
        size += site->area == counted ? (double)site->kept_bytes : 0;
        risen += history ? rise_of(history->size, baseline).amount : 0;
    }
    *attribution = (struct attribution){.baseline = baseline, .is_by_size = !(risen > WARNING_GROWTH_SHARE * size)};
    const double whole = attribution->is_by_size ? fmax(size, growth ? rise_of_area(model, counted, baseline) : 0)
                                                 : fmax(risen, rise_of_area(model, counted, baseline));
    struct site_groups groups = {0};
    for (const struct model_site *site = NULL; (site = state_next_site(model, site));) {
        if (site->area != counted || !((double)site->kept_bytes > size / (4 * MOST_SITE_GROUPS))) {
            continue;
        }
        const Oomen__History *history = owner_history_of_site(model, site);
        const double amount = attribution->is_by_size ? (double)site->kept_bytes
                              : history               ? rise_of(history->size, baseline).amount
                                                      : 0;
        add_to_group(&groups, site, history, amount / whole);
    }
    for (size_t i = 0; i < groups.count; i++) {
        add_share(attribution, groups.shares[i]);
    }
    add_up(attribution);
}
