#include "model/measure/owner_history.h"

#include "model/store/message.h"
#include "model/store/series.h"
#include "model/store/spelling.h"
#include "model/store/thresholds.h"

/* Six areas have sites and four have owners, which makes 121 with the walks' own totals. */
enum { HEAP_OWNER_PLACES = 48, HEAP_SITE_PLACES = 14, OTHER_OWNER_PLACES = 13, OTHER_SITE_PLACES = 3 };
enum { WHOLE_KEY = 0, REPEATED_CLASSES_KEY = 1 };

static const Oomen__Area OWNED_AREAS[] = {OOMEN__AREA__AREA_HEAP, OOMEN__AREA__AREA_DIRECT, OOMEN__AREA__AREA_METASPACE,
                                          OOMEN__AREA__AREA_MAPPED};

struct reading {
    Oomen__Area area;
    bool is_owner;
    uint64_t key;
    double size, entries;
};

static bool is_rival(const Oomen__History *history, const struct reading *reading)
{
    return history->area == reading->area && (history->is_owner != 0) == reading->is_owner;
}

static const Oomen__History *find(const struct model *model, const struct reading *reading)
{
    for (size_t i = 0; i < model->memory->n_histories; i++) {
        const Oomen__History *history = model->memory->histories[i];
        if (history->key == reading->key && is_rival(history, reading)) {
            return history;
        }
    }
    return NULL;
}

/* The peak lay between the last look and this one. It is taken to have gone on at its last pace, as far as the area's
 * own level bears that out. */
static double unseen_rise(const struct model *model, const Oomen__History *history)
{
    const size_t count = series_count(history->size);
    const Oomen__Track *track = state_track(model, history->area);
    const struct point last = series_last(history->size);
    if (count < 2 || !track || last.value < history->top || history->area == OOMEN__AREA__AREA_METASPACE) {
        return 0;
    }
    const struct point before = series_point(history->size, count - 2);
    const double at_pace = (last.value - before.value) / (last.at_s - before.at_s) * (state_now_s(model) - last.at_s);
    const double by_area = series_highest(track->occupied, last.at_s, state_now_s(model)).value -
                           series_highest(track->kept, last.at_s + 1e-3, last.at_s).value;
    return at_pace > 0 && by_area > 0 ? fmin(at_pace, by_area) : 0;
}

static void note_drain(const struct model *model, Oomen__History *history, double size)
{
    history->has_cycle_s = history->drains++ > 0;
    history->cycle_s = history->has_cycle_s ? state_now_s(model) - history->drained_at_s : 0;
    history->drained_at_s = state_now_s(model);
    history->past_peak = fmax(history->past_peak, history->top);
    history->past_reach = fmax(history->past_reach, history->top + unseen_rise(model, history));
    history->past_floor = history->has_past_floor ? history->past_floor : size;
    history->has_past_peak = history->has_past_reach = history->has_past_floor = history->has_drains =
        history->has_drained_at_s = true;
    history->top = 0;
}

/* Only a drain that goes about as deep as the deepest counts. So an owner whose floor rises outgrows its past. */
static void note_peaks(const struct model *model, Oomen__History *history, double size)
{
    const double least_fall =
        history->area == OOMEN__AREA__AREA_METASPACE ? 0 : WATCH_GROWTH_SHARE * state_limit(model, history->area);
    const bool is_deep = !history->has_past_floor ||
                         size <= history->past_floor + DRAINED_SHARE * fmax(history->past_peak, history->top);
    if (is_deep && history->top - size > fmax(DRAINED_SHARE * history->top, least_fall)) {
        note_drain(model, history, size);
    } else if (!(size <= series_last(history->size).value)) {
        history->has_top = true;
        history->top = fmax(history->top, size);
    }
    history->past_floor = fmin(history->past_floor, size);
}

static bool add_point(const struct model *model, Oomen__History *history, double at_s, double size, double entries)
{
    const size_t most_points = history->is_owner ? SERIES_OWNER_POINTS : SERIES_COARSE_POINTS;
    note_peaks(model, history, size);
    return series_add(history->size, most_points, at_s, size) &&
           (!history->entries || series_add(history->entries, most_points, at_s, entries));
}

static size_t places_for(const struct reading *reading)
{
    if (reading->area == OOMEN__AREA__AREA_HEAP) {
        return reading->is_owner ? HEAP_OWNER_PLACES : HEAP_SITE_PLACES;
    }
    return reading->is_owner ? OTHER_OWNER_PLACES : OTHER_SITE_PLACES;
}

/* unseen_at_s is when it was last looked for, or NAN if this is the first look. */
static bool admit(struct model *model, const struct reading *reading, double unseen_at_s)
{
    Oomen__Checkpoint *memory = model->memory;
    const bool is_total = reading->is_owner && reading->key <= REPEATED_CLASSES_KEY;
    if (!(reading->size > 0 || (is_total && reading->size == 0)) || find(model, reading)) {
        return true;
    }
    size_t rivals = 0;
    size_t smallest = 0;
    double least_weight = INFINITY;
    for (size_t i = 0; i < memory->n_histories; i++) {
        const Oomen__History *history = memory->histories[i];
        if (is_rival(history, reading) && (!history->is_owner || history->key > REPEATED_CLASSES_KEY)) {
            rivals++;
            smallest = history_weight(history) < least_weight ? i : smallest;
            least_weight = fmin(history_weight(history), least_weight);
        }
    }
    const bool is_full = !is_total && rivals >= places_for(reading);
    if (is_full ? reading->size <= least_weight : memory->n_histories >= MOST_HISTORIES) {
        return true;
    }
    if (is_full) {
        message_remove(memory->histories, &memory->n_histories, smallest);
    }
    Oomen__Series empty = OOMEN__SERIES__INIT;
    Oomen__History first = OOMEN__HISTORY__INIT;
    first.area = reading->area;
    first.is_owner = reading->is_owner;
    first.key = reading->key;
    first.size = &empty;
    first.entries = reading->is_owner && !is_total ? &empty : NULL;
    Oomen__History *added = message_append(&memory->histories, &memory->n_histories, &first);
    const double earlier_share = is_full ? least_weight / reading->size : 0;
    return added &&
           (isnan(unseen_at_s) || is_total ||
            add_point(model, added, unseen_at_s, earlier_share * reading->size, earlier_share * reading->entries)) &&
           add_point(model, added, state_now_s(model), reading->size, reading->entries);
}

static struct reading site_reading(const struct model_site *site)
{
    return (struct reading){site->area, false, site->id, (double)site->kept_bytes};
}

bool owner_history_note_sites(struct model *model, const Oomen__SiteTotals *totals)
{
    Oomen__Checkpoint *memory = model->memory;
    bool is_whole = true;
    for (size_t i = 0; i < memory->n_histories; i++) {
        Oomen__History *history = memory->histories[i];
        const struct model_site *site = history->is_owner ? NULL : state_site(model, (uint32_t)history->key);
        is_whole &= !site || add_point(model, history, state_now_s(model), (double)site->kept_bytes, 0);
    }
    const double unseen_at_s = memory->has_site_totals_at_us ? state_seconds(memory->site_totals_at_us) : NAN;
    for (size_t row = 0; row < totals->n_ids; row++) {
        const struct model_site *site = state_site(model, totals->ids[row]);
        if (site) {
            const struct reading reading = site_reading(site);
            is_whole &= admit(model, &reading, unseen_at_s);
        }
    }
    memory->has_site_totals_at_us = true;
    memory->site_totals_at_us = model->now_us;
    return is_whole;
}

double owner_size(const Oomen__Owner *owner, Oomen__Area area)
{
    switch (area) {
    case OOMEN__AREA__AREA_HEAP:
        return (double)owner->bytes;
    case OOMEN__AREA__AREA_DIRECT:
        return (double)owner->direct_bytes;
    case OOMEN__AREA__AREA_MAPPED:
        return (double)owner->mapped_bytes;
    case OOMEN__AREA__AREA_METASPACE:
        return (double)owner->classes;
    default:
        return 0;
    }
}

struct keyed_walk {
    const Oomen__Walk *walk;
    uint64_t keys[MOST_OWNERS];
};

static bool is_below_namesake(const struct keyed_walk *keyed, size_t index)
{
    for (const Oomen__Owner *owner = keyed->walk->owners[index]; owner->has_parent;
         owner = keyed->walk->owners[owner->parent]) {
        if (keyed->keys[owner->parent] == keyed->keys[index]) {
            return true;
        }
    }
    return false;
}

/* The size is NAN where the walk does not say. */
static struct reading owner_reading(const struct keyed_walk *keyed, uint64_t key, Oomen__Area area)
{
    const Oomen__Walk *walk = keyed->walk;
    struct reading reading = {area, true, key};
    if (key == REPEATED_CLASSES_KEY) {
        reading.size =
            state_known(walk->has_repeated_classes && area == OOMEN__AREA__AREA_METASPACE, walk->repeated_classes);
    } else if (key == WHOLE_KEY) {
        reading.size = area == OOMEN__AREA__AREA_HEAP     ? state_known(walk->has_strong_bytes, walk->strong_bytes)
                       : area == OOMEN__AREA__AREA_DIRECT ? state_known(walk->has_direct_bytes, walk->direct_bytes)
                       : area == OOMEN__AREA__AREA_MAPPED ? state_known(walk->has_mapped_bytes, walk->mapped_bytes)
                                                          : state_known(walk->has_classes, walk->classes);
    }
    for (size_t i = 0; i < walk->n_owners; i++) {
        if (keyed->keys[i] == key && !is_below_namesake(keyed, i)) {
            reading.size += owner_size(walk->owners[i], area);
            reading.entries += (double)walk->owners[i]->entries;
        }
    }
    return reading;
}

static bool is_about(double value, double expected)
{
    return value >= 0.75 * expected && value <= 1.5 * expected;
}

/* An owner that vanishes while a stranger of about its size appears is the same memory, reached another way. */
static void follow_move(const struct model *model, const struct keyed_walk *keyed, Oomen__History *history)
{
    const double size = series_last(history->size).value;
    if (history->key <= REPEATED_CLASSES_KEY || !(size > 0) ||
        owner_reading(keyed, history->key, history->area).size > 0) {
        return;
    }
    for (size_t i = 0; i < keyed->walk->n_owners; i++) {
        const struct reading reading = owner_reading(keyed, keyed->keys[i], history->area);
        if (is_about(reading.size, size) && is_about(reading.entries, fmax(series_last(history->entries).value, 0)) &&
            !find(model, &reading)) {
            history->key = reading.key;
            return;
        }
    }
}

bool owner_history_note_walk(struct model *model, const Oomen__Walk *walk)
{
    Oomen__Checkpoint *memory = model->memory;
    struct keyed_walk keyed = {walk};
    for (size_t i = 0; i < walk->n_owners; i++) {
        keyed.keys[i] = names_owner_key(walk->owners[i]->field);
    }
    bool is_whole = true;
    for (size_t i = 0; i < memory->n_histories; i++) {
        Oomen__History *history = memory->histories[i];
        if (history->is_owner) {
            follow_move(model, &keyed, history);
            const struct reading reading = owner_reading(&keyed, history->key, history->area);
            is_whole &=
                isnan(reading.size) || add_point(model, history, state_now_s(model), reading.size, reading.entries);
        }
    }
    const double unseen_at_s = memory->has_walk_at_us ? state_seconds(memory->walk_at_us) : NAN;
    for (size_t area = 0; area < sizeof OWNED_AREAS / sizeof *OWNED_AREAS; area++) {
        for (size_t i = 0; i <= walk->n_owners + REPEATED_CLASSES_KEY; i++) {
            const uint64_t key = i <= REPEATED_CLASSES_KEY ? i : keyed.keys[i - REPEATED_CLASSES_KEY - 1];
            const struct reading reading = owner_reading(&keyed, key, OWNED_AREAS[area]);
            is_whole &= admit(model, &reading, unseen_at_s);
        }
    }
    return is_whole;
}

const Oomen__History *owner_history_of(const struct model *model, const Oomen__Owner *owner, Oomen__Area area)
{
    return find(model, &(struct reading){area, true, names_owner_key(owner->field)});
}

const Oomen__History *owner_history_of_site(const struct model *model, const struct model_site *site)
{
    const struct reading reading = site_reading(site);
    return find(model, &reading);
}

const Oomen__History *owner_history_of_walks(const struct model *model, Oomen__Area area)
{
    return find(model, &(struct reading){area, true, WHOLE_KEY});
}

const Oomen__History *owner_history_of_repeated_classes(const struct model *model)
{
    return find(model, &(struct reading){OOMEN__AREA__AREA_METASPACE, true, REPEATED_CLASSES_KEY});
}
