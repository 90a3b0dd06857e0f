#include "agent/recorder/walk_merge.h"

#include "agent/recorder/live_samples.h"
#include "agent/recorder/trace_output.h"
#include "agent/shared/sample_slots.h"

#include <stdlib.h>

/* Keeps the sites that have the most samples, in one pass: a newcomer takes the place of a site with a single one. */
static void count_site(Oomen__Holder *holder, uint32_t site_id)
{
    size_t at = 0;
    while (at < holder->n_site_ids && holder->site_ids[at] != site_id)
        at++;
    if (at == HOLDER_SITES_MAX) {
        for (at = 0; at < HOLDER_SITES_MAX && holder->site_samples[at] > 1;)
            at++;
        if (at == HOLDER_SITES_MAX)
            return;
        holder->site_samples[at] = 0;
    } else if (at == holder->n_site_ids) {
        holder->n_site_samples = ++holder->n_site_ids;
    }
    holder->site_ids[at] = site_id;
    holder->site_samples[at]++;
}

static int by_node(const void *left, const void *right)
{
    const uint32_t a = (*(const struct sighting *const *)left)->node;
    const uint32_t b = (*(const struct sighting *const *)right)->node;
    return (a > b) - (a < b);
}

/* The walk has counted what the samples of one node could only estimate, so they are made to add up to that. This also
 * undoes the JVM's habit of sampling whichever small object follows a large one. */
static void reweigh(const struct walk_result *result, const struct sighting **counted, size_t count)
{
    qsort(counted, count, sizeof(struct sighting *), by_node);
    for (size_t first = 0, end; first < count; first = end) {
        double weight = 0;
        for (end = first; end < count && counted[end]->node == counted[first]->node; end++)
            weight += live_samples_weight((size_t)(counted[end] - result->sightings));
        for (size_t i = first; i < end; i++)
            live_samples_reweigh((size_t)(counted[i] - result->sightings), (double)counted[i]->node_bytes / weight);
    }
}

void walk_merge_samples(struct walk_result *result)
{
    static const struct sighting *counted[HEAP_SAMPLE_SLOTS];
    size_t count = 0;
    for (size_t slot = 0; slot < result->sighting_count; slot++) {
        const struct sighting *sighting = &result->sightings[slot];
        if (sighting->reach == REACH_UNKNOWN)
            continue;
        const struct site *site = live_samples_note_reach(slot, sighting->occupant, result->began_us, sighting->reach);
        if (site && sighting->holder)
            count_site(sighting->holder, site->id);
        if (site && sighting->node_bytes)
            counted[count++] = sighting;
    }
    reweigh(result, counted, count);
}

void walk_merge_write(struct walk_result *result)
{
    Oomen__Walk *walk = &result->walk;
    while (oomen__walk__get_packed_size(walk) > inbox_record_limit_bytes() * 7 / 8 && walk->n_holders > 1) {
        walk->n_holders = walk->n_holders * 3 / 4;
        if (walk->n_holders < walk->n_owners / 4)
            walk->n_owners = walk->n_owners * 3 / 4;
        walk->census->n_classes = walk->census->n_classes * 3 / 4;
    }
    TRACE_OUTPUT_WRITE(walk, WALK, walk);
}
