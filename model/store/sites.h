/* The texts and sites that the current segment has defined, with each site's latest totals.
 *
 * A segment's size bounds them. Caps far above what one holds stop a stream that never sends a Checkpoint. */
#ifndef OOMEN_MODEL_STORE_SITES_H
#define OOMEN_MODEL_STORE_SITES_H

#include "model/store/types.h"

/* Empty when zeroed. */
struct sites {
    struct text_entry *texts;
    struct site_entry *entries;
    size_t held_bytes;
};

void sites_clear(struct sites *sites);

/* Both are false when some part was malformed or could not be kept; the other parts are applied. */
bool sites_define(struct sites *sites, const Oomen__Names *names);
bool sites_update(struct sites *sites, const Oomen__SiteTotals *totals);

/* NULL for an unknown id. */
const struct model_site *sites_find(const struct sites *sites, uint32_t id);

/* The first site when `previous` is NULL, and NULL after the last. */
const struct model_site *sites_next(const struct sites *sites, const struct model_site *previous);

#endif
