/* The history of each area's largest sites and holders, so that one that grows can outrank a larger one that does not.
 *
 * Only a few per area are followed. A newcomer takes the place of the smallest, and starts from that one's size: had it
 * been any larger, it would have been followed already. */
#ifndef OOMEN_MODEL_MEASURE_OWNER_HISTORY_H
#define OOMEN_MODEL_MEASURE_OWNER_HISTORY_H

#include "model/store/state.h"

/* Called after the totals are applied, and before the walk is stored. False when out of memory. */
bool owner_history_note_sites(struct model *model, const Oomen__SiteTotals *totals);
bool owner_history_note_walk(struct model *model, const Oomen__Walk *walk);

/* A holder's share of an area: bytes, direct bytes or classes. */
double owner_history_holder_size(const Oomen__Holder *holder, Oomen__Area area);

/* How far a size has risen above the most that it reached in the earlier half of a growth, which leaves out what was
 * loaded at the start and what comes and goes. With no growth, the span is the last two thirds of the run. */
struct rise {
    double amount; /* 0 when it has not risen or is not followed */
    double per_s;  /* NAN when it is not followed */
    bool is_whole; /* it was followed from the earlier half on */
};

struct rise owner_history_site_rise(const struct model *model, const struct model_site *site,
                                    const Oomen__Growth *growth);
struct rise owner_history_holder_rise(const struct model *model, const Oomen__Holder *holder, Oomen__Area area,
                                      const Oomen__Growth *growth);

#endif
