#include "agent/recorder/live_samples.h"

#include "agent/os/numbers.h"
#include "agent/probes/humongous.h"
#include "agent/shared/host.h"
#include "agent/shared/sample_slots.h"
#include "agent/shared/sampled_blocks.h"

#include "agent/hotspot/gc_traits.h"
#include "agent/shared/gc_epoch.h"
#include <math.h>

enum { THINNINGS_MAX = 4, BLOCK_SLOTS = 4096, SLOT_COUNT = SAMPLE_SLOTS + 4 * BLOCK_SLOTS };

/* Where tracking keeps garbage from being collected early, it may hold this share of the heap. */
static const double PINNED_SHARE = 0.02;

struct sample {
    struct site *site; /* NULL in a free slot */
    uintptr_t handle;
    uint64_t size_bytes, born_us;
    float copies;
    uint32_t seen_pauses; /* when a humongous object was known to be at its address */
    uint32_t born_cycles;
    uint8_t kind, reach;
    bool is_tried; /* it has come through a collection */
};

struct pool {
    size_t first, capacity;
    size_t count, extent, free_hint;
    double least_weight; /* a lighter sample gets a slot only by chance, and then weighs this much */
};

static struct sample samples[SLOT_COUNT];

static struct pool pools[] = {
    [OOMEN__AREA__AREA_HEAP] = {0, HEAP_SAMPLE_SLOTS},
    [OOMEN__AREA__AREA_METASPACE] = {HEAP_SAMPLE_SLOTS, CLASS_SAMPLE_SLOTS},
    [OOMEN__AREA__AREA_DIRECT] = {SAMPLE_SLOTS, BLOCK_SLOTS},
    [OOMEN__AREA__AREA_THREADS] = {SAMPLE_SLOTS + BLOCK_SLOTS, BLOCK_SLOTS},
    [OOMEN__AREA__AREA_NATIVE] = {SAMPLE_SLOTS + 2 * BLOCK_SLOTS, BLOCK_SLOTS},
    [OOMEN__AREA__AREA_MAPPED] = {SAMPLE_SLOTS + 3 * BLOCK_SLOTS, BLOCK_SLOTS},
};

static struct {
    uint64_t chance, dropped;
    double allocated_bytes;
    uint64_t untried_bytes; /* the heap samples' own sizes */
    double least_copies;    /* of an untried sample, where tracking pins */
    uint32_t known_cycles;
} live;

#define FOR_EACH_SAMPLE(sample, pool)                                                                                  \
    for (struct sample * (sample) = samples + (pool)->first; (sample) < samples + (pool)->first + (pool)->extent;      \
         (sample)++)                                                                                                   \
        if ((sample)->site)

static size_t slot_of(const struct sample *sample)
{
    return (size_t)(sample - samples);
}

static double weight_of(const struct sample *sample)
{
    return (double)sample->copies * (double)sample->size_bytes;
}

static bool is_in_heap(const struct sample *sample)
{
    return slot_of(sample) < HEAP_SAMPLE_SLOTS;
}

static bool let_go(enum handle_kind kind, uintptr_t handle)
{
    if (kind == HANDLE_BLOCK)
        blocks_abandon(handle);
    return kind != HANDLE_WEAK || sample_slots_release(handle);
}

static void remove_sample(struct pool *pool, struct sample *sample)
{
    if (slot_of(sample) < SAMPLE_SLOTS)
        sample_slots_clear(slot_of(sample));
    if (!let_go(sample->kind, sample->handle)) {
        sample_slots_set(slot_of(sample), sample->kind, sample->handle);
        return;
    }
    if (is_in_heap(sample) && !sample->is_tried)
        live.untried_bytes -= sample->size_bytes;
    sample->site->tracked--;
    sample->site = NULL;
    pool->count--;
    pool->free_hint = least(pool->free_hint, slot_of(sample) - pool->first);
}

/* Russian roulette: true with the chance that keeps the expected weight. */
static bool survives_thinning(float *copies, uint64_t size_bytes, double least_weight)
{
    const double chance = (double)*copies * (double)size_bytes / least_weight;
    if (!(chance < 1))
        return true;
    if (chance_draw(&live.chance) > chance)
        return false;
    *copies = (float)(*copies / chance);
    return true;
}

/* Thins the larger of two groups. Young garbage that floods the table thus costs the proven survivors no precision. */
static void thin(struct pool *pool)
{
    size_t counts[2] = {0};
    double log_sums[2] = {0};
    FOR_EACH_SAMPLE (sample, pool) {
        counts[sample->is_tried]++;
        log_sums[sample->is_tried] += log(weight_of(sample));
    }
    const bool tried = counts[true] > counts[false];
    const double least_weight = 2 * exp(log_sums[tried] / (double)counts[tried]);
    FOR_EACH_SAMPLE (sample, pool)
        if (sample->is_tried == tried && !survives_thinning(&sample->copies, sample->size_bytes, least_weight))
            remove_sample(pool, sample);
    pool->least_weight = fmax(pool->least_weight, least_weight);
}

static bool pins_more_than(double share_of_heap)
{
    return (double)live.untried_bytes > share_of_heap * (double)host.heap_limit_bytes;
}

/* Those go first that stand for the fewest copies, and so pin the most for what they tell. */
static void unpin(struct pool *pool)
{
    live.least_copies = 1.5 * fmax(live.least_copies, 1);
    FOR_EACH_SAMPLE (sample, pool)
        if (!sample->is_tried && !survives_thinning(&sample->copies, 1, live.least_copies))
            remove_sample(pool, sample);
}

/* False if it is gone. During a pause the regions' record is half written, so the answer waits. */
static bool follow_humongous(struct sample *sample)
{
    const uint32_t pauses = gc_pauses;
    const uintptr_t address = humongous_follow(sample->handle, sample->seen_pauses);
    if (pauses % 2 || gc_has_paused_since(pauses))
        return true;
    if (address && address != sample->handle)
        sample_slots_set(slot_of(sample), HANDLE_HUMONGOUS, sample->handle = address);
    sample->seen_pauses = pauses;
    return address != 0;
}

static bool is_gone(struct sample *sample)
{
    if (sample->kind == HANDLE_BLOCK)
        return !blocks_is_held(sample->handle);
    if (sample->kind == HANDLE_HUMONGOUS)
        return !follow_humongous(sample);
    return sample_slots_is_gone(slot_of(sample));
}

static uint32_t gcs_survived(const struct sample *sample)
{
    const int32_t cycles = (int32_t)(live.known_cycles - sample->born_cycles);
    return cycles > 0 ? (uint32_t)cycles : 0;
}

/* A site's recent record at first collections predicts the fate of its youngest samples. */
static void note_trial(struct sample *sample, bool survived)
{
    enum { REMEMBERED_SAMPLES = 16 };
    struct site *site = sample->site;
    const float fading = 1 - 1.0F / REMEMBERED_SAMPLES;
    site->tried_bytes = site->tried_bytes * fading + (float)weight_of(sample);
    site->survived_bytes = site->survived_bytes * fading + (survived ? (float)weight_of(sample) : 0);
    live.untried_bytes -= sample->size_bytes;
    sample->is_tried = true;
}

static void sweep_pool(struct pool *pool)
{
    FOR_EACH_SAMPLE (sample, pool) {
        const bool gone = is_gone(sample);
        if (is_in_heap(sample) && !sample->is_tried && (gone || gcs_survived(sample) > 0))
            note_trial(sample, !gone);
        if (gone)
            remove_sample(pool, sample);
        else if (is_in_heap(sample))
            sample->site->most_gcs = (uint32_t)most(sample->site->most_gcs, gcs_survived(sample));
    }
    if (pool->count < pool->capacity / 4)
        pool->least_weight /= 2;
}

void live_samples_sweep(void)
{
    if (live.known_cycles != sample_slots_known_cycles())
        live.least_copies /= 2;
    live.known_cycles = sample_slots_known_cycles();
    for (struct pool *pool = pools; pool < pools + COUNT_OF(pools); pool++)
        sweep_pool(pool);
}

static bool make_room(struct pool *pool)
{
    if (pool->count < pool->capacity)
        return true;
    live_samples_sweep();
    for (uint32_t round = 0; round < THINNINGS_MAX && pool->count > pool->capacity * 3 / 4; round++)
        thin(pool);
    return pool->count < pool->capacity;
}

void live_samples_add(const struct sample_message *message)
{
    struct pool *pool = &pools[message->area];
    struct site *site = site_table_find(message->stack_key);
    const uint64_t size_bytes = most(message->size_bytes, 1);
    const double weight = (double)message->copies * (double)size_bytes;
    if (message->area == OOMEN__AREA__AREA_HEAP)
        live.allocated_bytes += weight;
    if (site) {
        site->allocated_bytes += weight;
        site->allocated_objects += message->copies;
        site->unwritten_samples++;
    }
    float copies = message->tracked_copies;
    const bool is_lost = !site || (message->kind != HANDLE_NONE && !make_room(pool));
    live.dropped += is_lost;
    if (is_lost || message->kind == HANDLE_NONE || !survives_thinning(&copies, size_bytes, pool->least_weight) ||
        (message->area == OOMEN__AREA__AREA_HEAP && !survives_thinning(&copies, 1, live.least_copies))) {
        let_go(message->kind, message->handle);
        return;
    }

    while (samples[pool->first + pool->free_hint].site)
        pool->free_hint++;
    const size_t slot = pool->first + pool->free_hint;
    pool->extent = most(pool->extent, pool->free_hint + 1);
    pool->count++;
    site->tracked++;
    samples[slot] = (struct sample){site,   message->handle,    size_bytes,         message->at_us,
                                    copies, message->gc_pauses, message->gc_cycles, (uint8_t)message->kind};
    if (slot < SAMPLE_SLOTS)
        sample_slots_set(slot, message->kind, message->handle);
    if (slot >= HEAP_SAMPLE_SLOTS)
        return;
    live.untried_bytes += size_bytes;
    for (uint32_t round = 0; round < THINNINGS_MAX && gc_traits.weak_handles_pin && pins_more_than(PINNED_SHARE);
         round++)
        unpin(pool);
}

/* How much of a sample to count as live. */
static double live_share(const struct sample *sample)
{
    if (sample->reach == REACH_NONE)
        return 0;
    const struct site *site = sample->site;
    if (!is_in_heap(sample) || sample->is_tried || sample->reach != REACH_UNKNOWN || site->tried_bytes == 0)
        return 1;
    return site->survived_bytes / site->tried_bytes;
}

static void count_sample(const struct sample *sample, double bytes_per_class)
{
    struct site *site = sample->site;
    const double share = live_share(sample);
    const double bytes = share * weight_of(sample) * (site->area == OOMEN__AREA__AREA_METASPACE ? bytes_per_class : 1);
    site->now.live_bytes += (float)bytes;
    site->now.live_objects += (float)share * sample->copies;
    site->now.kept_bytes += sample->reach == REACH_WEAK ? 0 : (float)bytes;
    if (share < 0.5)
        return;
    site->now.live_samples++;
    site->now.gcs_survived +=
        is_in_heap(sample) ? (uint32_t)least(gcs_survived(sample), UINT32_MAX / HEAP_SAMPLE_SLOTS) : 0;
    site->has_survivor |= !is_in_heap(sample) || sample->is_tried || sample->reach != REACH_UNKNOWN;
}

void live_samples_estimate(double bytes_per_class)
{
    live_samples_sweep();
    size_t count;
    struct site *const *sites = site_table_sites(&count);
    for (size_t i = 0; i < count; i++) {
        sites[i]->now = (struct site_figures){0};
        sites[i]->has_survivor = false;
    }
    for (const struct pool *pool = pools; pool < pools + COUNT_OF(pools); pool++)
        FOR_EACH_SAMPLE (sample, pool)
            count_sample(sample, bytes_per_class);
    for (size_t i = 0; i < count; i++) {
        struct site_figures *now = &sites[i]->now;
        now->gcs_survived = now->live_samples ? now->gcs_survived / now->live_samples : sites[i]->most_gcs;
    }
}

const struct site *live_samples_note_reach(size_t slot, uintptr_t occupant, uint64_t began_us, enum reach reach)
{
    struct sample *sample = &samples[slot];
    if (!sample->site || sample_slots_occupant(slot) != occupant || sample->born_us > began_us)
        return NULL;
    sample->reach = (uint8_t)reach;
    return sample->site;
}

double live_samples_weight(size_t slot)
{
    return weight_of(&samples[slot]);
}

void live_samples_reweigh(size_t slot, double factor)
{
    samples[slot].site->was_counted = true;
    samples[slot].copies = (float)fmax(samples[slot].copies * factor, 1);
}

uint64_t live_samples_allocated_bytes(void)
{
    return (uint64_t)live.allocated_bytes;
}

uint64_t live_samples_dropped(void)
{
    return live.dropped;
}
