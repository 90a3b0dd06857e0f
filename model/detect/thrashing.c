#include "model/detect/thrashing.h"

#include "model/measure/gc_history.h"
#include "model/store/alerts.h"
#include "model/store/episodes.h"
#include "model/store/thresholds.h"

#include <float.h>
#include <string.h>

bool thrashing_is_strained(const struct model *model)
{
    return model->now_us < model->memory->gc->strained_until_us;
}

static double futile_s(const Oomen__GcTotals *totals)
{
    return state_seconds(totals->last_full_us) - state_seconds(totals->futile_since_us);
}

static bool owes(const struct model *model, double least_debt_s)
{
    const Oomen__GcTotals *totals = model->memory->gc;
    return totals->futile_collections >= THRASHING_COLLECTIONS && futile_s(totals) >= LEAST_GROWTH_S &&
           gc_history_debt_s(totals, state_now_s(model)) >= least_debt_s;
}

/* Once it has been warned of, thrashing lasts until the debt is paid. */
bool thrashing_goes_on(const struct model *model)
{
    const bool is_warned = alerts_level(model, OOMEN__AREA__AREA_HEAP) == OOMEN__LEVEL__LEVEL_WARNING;
    return owes(model, is_warned ? DBL_MIN : THRASHING_DEBT_S);
}

bool thrashing_is_failing(const struct model *model)
{
    return owes(model, (THRASHING_DEBT_S + FAILING_DEBT_S) / 2);
}

bool thrashing_has_failed(const struct model *model)
{
    const Oomen__Episode *episode = episodes_latest(model, OOMEN__AREA__AREA_HEAP);
    return owes(model, FAILING_DEBT_S) && !(episode && episode->last_at_us >= model->memory->gc->futile_since_us);
}
