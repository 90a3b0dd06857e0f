#include "agent/recorder/findings.h"

#include "agent/recorder/journal.h"
#include "agent/recorder/tracker.h"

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

void findings_join(struct walk_result *result)
{
    for (size_t slot = 0; slot < result->sighting_count; slot++) {
        const struct sighting *sighting = &result->sightings[slot];
        if (sighting->reach == REACH_UNKNOWN)
            continue;
        const struct site *site = tracker_note_reach(slot, sighting->occupant, result->began_us, sighting->reach);
        if (site && sighting->holder)
            count_site(sighting->holder, site->id);
    }
}

void findings_write(struct walk_result *result)
{
    Oomen__Walk *walk = &result->walk;
    while (oomen__walk__get_packed_size(walk) > journal_record_limit_bytes() * 7 / 8 && walk->n_holders > 1) {
        walk->n_holders = walk->n_holders * 3 / 4;
        walk->census->n_classes = walk->census->n_classes * 3 / 4;
    }
    JOURNAL_WRITE(walk, WALK, walk);
}
