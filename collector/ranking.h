/* Sites, holders and classes in the order that views show them: the largest first. */
#ifndef OOMEN_COLLECTOR_RANKING_H
#define OOMEN_COLLECTOR_RANKING_H

#include "model/model.h"

/* Ends with NULL. The caller frees the list; the sites are the model's. NULL when out of memory. */
const struct model_site **ranking_sites(const struct model *model);

/* Likewise, by bytes. */
const Oomen__Holder **ranking_holders(const Oomen__Walk *walk);

/* The field that holds most of the site's samples in the latest walk: a suspect's owner if one is on the path, else the
 * one that the walk alone points to. NULL if none was found. The verdict may be NULL. */
const char *ranking_owner_of_site(const Oomen__Walk *walk, const Oomen__Verdict *verdict, uint32_t site_id);

/* How many points the suspect's history has, and its bytes at one of them. */
size_t ranking_history_count(const Oomen__Suspect *suspect);
uint64_t ranking_history_bytes(const Oomen__Suspect *suspect, size_t point);

/* The latest walk's classes, or else those of the sliced census. Borrowed, and may be NULL. */
const Oomen__Census *ranking_classes(const Oomen__Checkpoint *state);

#endif
