#include "model/measure/owner_history.h"

#include "model/store/message.h"
#include "model/store/series.h"
#include "model/store/spelling.h"

#include <string.h>
#include <xxhash.h>

/* Five areas have sites and three have holders, which makes 46 in all. */
enum { HEAP_PLACES = 14, OTHER_PLACES = 3, MOST_KEYED_HOLDERS = 256 };

static const Oomen__Area HELD_AREAS[] = {OOMEN__AREA__AREA_HEAP, OOMEN__AREA__AREA_DIRECT, OOMEN__AREA__AREA_METASPACE};

struct candidate {
    Oomen__Area area;
    bool is_holder;
    uint64_t key;
    double size;
};

static bool is_rival(const Oomen__History *history, const struct candidate *candidate)
{
    return history->area == candidate->area && (history->is_holder != 0) == candidate->is_holder;
}

static const Oomen__History *find(const struct model *model, const struct candidate *candidate)
{
    for (size_t i = 0; i < model->memory->n_histories; i++) {
        const Oomen__History *history = model->memory->histories[i];
        if (history->key == candidate->key && is_rival(history, candidate)) {
            return history;
        }
    }
    return NULL;
}

/* unseen_at_s is when the candidate was last looked for, or NAN if this is the first look. */
static bool admit(struct model *model, const struct candidate *candidate, double unseen_at_s)
{
    Oomen__Checkpoint *memory = model->memory;
    if (candidate->size <= 0 || find(model, candidate)) {
        return true;
    }
    size_t rivals = 0;
    size_t smallest = 0;
    double smallest_size = INFINITY;
    for (size_t i = 0; i < memory->n_histories; i++) {
        if (is_rival(memory->histories[i], candidate)) {
            const double size = fmax(series_last(memory->histories[i]->size).value, 0);
            rivals++;
            smallest = size < smallest_size ? i : smallest;
            smallest_size = fmin(size, smallest_size);
        }
    }
    const bool is_full = rivals >= (candidate->area == OOMEN__AREA__AREA_HEAP ? HEAP_PLACES : OTHER_PLACES);
    if (is_full ? candidate->size <= smallest_size : memory->n_histories >= MOST_HISTORIES) {
        return true;
    }
    if (is_full) {
        message_remove(memory->histories, &memory->n_histories, smallest);
    }
    Oomen__Series empty = OOMEN__SERIES__INIT;
    Oomen__History first = OOMEN__HISTORY__INIT;
    first.area = candidate->area;
    first.is_holder = candidate->is_holder;
    first.key = candidate->key;
    first.size = &empty;
    Oomen__History *added = message_append(&memory->histories, &memory->n_histories, &first);
    return added &&
           (isnan(unseen_at_s) ||
            series_add(added->size, SERIES_COARSE_POINTS, unseen_at_s, is_full ? smallest_size : 0)) &&
           series_add(added->size, SERIES_COARSE_POINTS, state_now_s(model), candidate->size);
}

static struct candidate site_candidate(const struct model_site *site)
{
    return (struct candidate){site->area, false, site->id, (double)site->kept_bytes};
}

bool owner_history_note_sites(struct model *model, const Oomen__SiteTotals *totals)
{
    Oomen__Checkpoint *memory = model->memory;
    bool is_whole = true;
    for (size_t i = 0; i < memory->n_histories; i++) {
        Oomen__History *history = memory->histories[i];
        const struct model_site *site = history->is_holder ? NULL : state_site(model, (uint32_t)history->key);
        if (site) {
            is_whole &= series_add(history->size, SERIES_COARSE_POINTS, state_now_s(model), (double)site->kept_bytes);
        }
    }
    const double unseen_at_s = memory->has_site_totals_at_us ? state_seconds(memory->site_totals_at_us) : NAN;
    for (size_t row = 0; row < totals->n_ids; row++) {
        const struct model_site *site = state_site(model, totals->ids[row]);
        if (site) {
            const struct candidate candidate = site_candidate(site);
            is_whole &= admit(model, &candidate, unseen_at_s);
        }
    }
    memory->has_site_totals_at_us = true;
    memory->site_totals_at_us = model->now_us;
    return is_whole;
}

double owner_history_holder_size(const Oomen__Holder *holder, Oomen__Area area)
{
    switch (area) {
    case OOMEN__AREA__AREA_HEAP:
        return (double)holder->bytes;
    case OOMEN__AREA__AREA_DIRECT:
        return (double)holder->direct_bytes;
    case OOMEN__AREA__AREA_METASPACE:
        return (double)holder->classes;
    default:
        return 0;
    }
}

/* The way through a collection changes from walk to walk, as between a linked map's table and its chain. */
static uint64_t holder_key(const Oomen__Holder *holder)
{
    uint64_t key = holder->class_name ? XXH64(holder->class_name, strlen(holder->class_name), 0) : 0;
    for (size_t i = 0; i < holder->n_steps; i++) {
        if (!names_is_collection_field(holder->steps[i])) {
            key = XXH64(holder->steps[i], strlen(holder->steps[i]), key);
        }
    }
    return key;
}

/* The keys of a walk's first holders. The agent lists far fewer. */
struct holder_keys {
    const Oomen__Walk *walk;
    size_t count;
    uint64_t keys[MOST_KEYED_HOLDERS];
};

static void list_keys(const Oomen__Walk *walk, struct holder_keys *listed)
{
    listed->walk = walk;
    listed->count = walk->n_holders < MOST_KEYED_HOLDERS ? walk->n_holders : MOST_KEYED_HOLDERS;
    for (size_t i = 0; i < listed->count; i++) {
        listed->keys[i] = holder_key(walk->holders[i]);
    }
}

static struct candidate holder_candidate(const struct holder_keys *listed, uint64_t key, Oomen__Area area)
{
    struct candidate candidate = {area, true, key, 0};
    for (size_t i = 0; i < listed->count; i++) {
        candidate.size += listed->keys[i] == key ? owner_history_holder_size(listed->walk->holders[i], area) : 0;
    }
    return candidate;
}

/* A holder that vanishes while a stranger of about its size appears is the same memory, reached by another root. */
static void follow_move(const struct model *model, const struct holder_keys *listed, Oomen__History *history)
{
    const double size = series_last(history->size).value;
    if (holder_candidate(listed, history->key, history->area).size > 0) {
        return;
    }
    for (size_t i = 0; i < listed->count; i++) {
        const struct candidate candidate = holder_candidate(listed, listed->keys[i], history->area);
        if (fabs(candidate.size - size) < size / 4 && !find(model, &candidate)) {
            history->key = candidate.key;
            return;
        }
    }
}

bool owner_history_note_walk(struct model *model, const Oomen__Walk *walk)
{
    Oomen__Checkpoint *memory = model->memory;
    struct holder_keys listed;
    list_keys(walk, &listed);
    bool is_whole = true;
    for (size_t i = 0; i < memory->n_histories; i++) {
        Oomen__History *history = memory->histories[i];
        if (history->is_holder) {
            follow_move(model, &listed, history);
            is_whole &= series_add(history->size, SERIES_COARSE_POINTS, state_now_s(model),
                                   holder_candidate(&listed, history->key, history->area).size);
        }
    }
    const double unseen_at_s = memory->has_walk_at_us ? state_seconds(memory->walk_at_us) : NAN;
    for (size_t area = 0; area < sizeof HELD_AREAS / sizeof *HELD_AREAS; area++) {
        for (size_t i = 0; i < listed.count; i++) {
            const struct candidate candidate = holder_candidate(&listed, listed.keys[i], HELD_AREAS[area]);
            is_whole &= admit(model, &candidate, unseen_at_s);
        }
    }
    return is_whole;
}

static struct rise rise_of(const struct model *model, const struct candidate *candidate, const Oomen__Growth *growth)
{
    const Oomen__History *history = find(model, candidate);
    if (!history || series_count(history->size) < 2) {
        return (struct rise){0, NAN};
    }
    const struct point last = series_last(history->size);
    const double from_s = growth ? growth->began_s : state_now_s(model) / 3;
    const double to_s = growth ? growth->seen_s : state_now_s(model);
    const struct point before = series_highest(history->size, from_s, (from_s + to_s) / 2);
    const double amount = fmax(candidate->size - before.value, 0);
    /* A full area stops growing some time before it fails; that time is no part of the rate. */
    const double until_s = growth && growth->seen_s > before.at_s && !state_growth(model, candidate->area)
                               ? fmin(last.at_s, growth->seen_s)
                               : last.at_s;
    return (struct rise){amount, until_s > before.at_s ? amount / (until_s - before.at_s) : NAN,
                         series_point(history->size, 0).at_s <= (from_s + to_s) / 2};
}

struct rise owner_history_site_rise(const struct model *model, const struct model_site *site,
                                    const Oomen__Growth *growth)
{
    const struct candidate candidate = site_candidate(site);
    return rise_of(model, &candidate, growth);
}

struct rise owner_history_holder_rise(const struct model *model, const Oomen__Holder *holder, Oomen__Area area,
                                      const Oomen__Growth *growth)
{
    struct candidate candidate = {area, true, holder_key(holder), 0};
    const Oomen__History *history = find(model, &candidate);
    candidate.size = history ? series_last(history->size).value : 0;
    return rise_of(model, &candidate, growth);
}
