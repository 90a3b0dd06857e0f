#include "collector/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int descending(uint64_t left, uint64_t right)
{
    return (left < right) - (left > right);
}

static int compare_sites(const void *left, const void *right)
{
    const struct model_site *one = *(const struct model_site *const *)left;
    const struct model_site *other = *(const struct model_site *const *)right;
    const int by_kept = descending(one->kept_bytes, other->kept_bytes);
    const int by_allocated = descending(one->allocated_bytes, other->allocated_bytes);
    return by_kept ? by_kept : by_allocated ? by_allocated : descending(other->id, one->id);
}

const struct model_site **ranking_sites(const struct model *model)
{
    size_t count = 0;
    for (const struct model_site *site = NULL; (site = model_next_site(model, site));)
        count++;
    const struct model_site **sites = calloc(count + 1, sizeof(const struct model_site *));
    if (sites) {
        for (size_t i = 0; i < count; i++)
            sites[i] = model_next_site(model, i > 0 ? sites[i - 1] : NULL);
        qsort(sites, count, sizeof(const struct model_site *), compare_sites);
    }
    return sites;
}

static int compare_holders(const void *left, const void *right)
{
    return descending((*(const Oomen__Holder *const *)left)->bytes, (*(const Oomen__Holder *const *)right)->bytes);
}

const Oomen__Holder **ranking_holders(const Oomen__Walk *walk)
{
    const Oomen__Holder **holders = calloc(walk->n_holders + 1, sizeof(const Oomen__Holder *));
    if (holders) {
        for (size_t i = 0; i < walk->n_holders; i++)
            holders[i] = walk->holders[i];
        qsort(holders, walk->n_holders, sizeof(const Oomen__Holder *), compare_holders);
    }
    return holders;
}

const Oomen__Census *ranking_classes(const Oomen__Checkpoint *state)
{
    return state->walk && state->walk->census ? state->walk->census : state->heap_census;
}

size_t ranking_history_count(const Oomen__Suspect *suspect)
{
    const Oomen__Series *history = suspect->history;
    return !history ? 0 : history->n_at_ms < history->n_low ? history->n_at_ms : history->n_low;
}

uint64_t ranking_history_bytes(const Oomen__Suspect *suspect, size_t point)
{
    static const double MOST_BYTES = 0x1p62;
    return (uint64_t)fmin(fmax((double)suspect->history->low[point] * suspect->history_unit_bytes, 0), MOST_BYTES);
}

const char *ranking_owner_of_site(const Oomen__Walk *walk, const Oomen__Verdict *verdict, uint32_t site_id)
{
    const Oomen__Holder *best = NULL;
    uint32_t most_samples = 0;
    for (size_t i = 0; walk && i < walk->n_holders; i++) {
        const Oomen__Holder *holder = walk->holders[i];
        for (size_t site = 0; site < holder->n_site_ids && site < holder->n_site_samples; site++) {
            if (holder->site_ids[site] == site_id && holder->site_samples[site] > most_samples) {
                best = holder;
                most_samples = holder->site_samples[site];
            }
        }
    }
    for (size_t rank = 0; best && verdict && rank < verdict->n_suspects; rank++)
        for (size_t step = 0; verdict->suspects[rank]->owner && step < best->n_steps; step++)
            if (strcmp(best->steps[step], verdict->suspects[rank]->owner->field) == 0)
                return best->steps[step];
    return best && best->owner_step < best->n_steps ? best->steps[best->owner_step] : NULL;
}
