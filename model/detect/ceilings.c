#include "model/detect/ceilings.h"

#include "model/detect/trend.h"
#include "model/measure/owner_history.h"
#include "model/store/spelling.h"
#include "model/store/thresholds.h"

double ceilings_bound_bytes(const struct share *share, const struct attribution *attribution)
{
    const Oomen__Owner *owner = share->owner;
    /* A bound on the entries says nothing where it is the entries themselves that grow. */
    const bool counts =
        owner && owner->bound > 0 && owner->entries > 0 && (share->multiplies || attribution->is_by_size);
    return counts ? share->size * fmax((double)owner->bound / (double)owner->entries, 1) : NAN;
}

static double by_lifetime(const struct share *share, const Oomen__Growth *growth)
{
    const double lifetime_s = share->owner && share->multiplies ? share->owner->lifetime_s : 0;
    const double to_go_s = lifetime_s - trend_length_s(growth);
    return lifetime_s > 0 && PEAK_TOLERANCE * lifetime_s > trend_length_s(growth)
               ? share->size + share->weight * growth->per_s * fmax(to_go_s, 0)
               : NAN;
}

static double by_expectation(const struct model *model, const struct share *share)
{
    const Oomen__Jvm *jvm = model->memory->jvm;
    for (size_t i = 0; jvm && share->owner && i < jvm->n_expectations; i++) {
        const double bytes = (double)jvm->expectations[i]->bytes;
        if (names_field_is(share->owner->field, jvm->expectations[i]->field) && share->size <= bytes) {
            return bytes;
        }
    }
    return NAN;
}

static double by_past(const struct share *share)
{
    const Oomen__History *history = share->history;
    const bool is_repeat =
        history && history->has_past_peak && series_last(history->size).value <= PEAK_TOLERANCE * history->past_reach;
    return is_repeat ? share->size + fmax(history->past_peak / PEAK_TOLERANCE - series_last(history->size).value, 0)
                     : NAN;
}

/* Work in flight comes and goes beside whatever grows. */
static double by_tenure(const struct share *share, double limit)
{
    return share->owner && share->owner->tenure == OOMEN__TENURE__TENURE_WORK &&
                   (share->weight < 0.5 || share->size < NOTABLE_SHARE * limit)
               ? share->size
               : NAN;
}

struct recurrence {
    double bytes;
    double swing, cycle_s; /* of the one that swings most */
};

/* The most that any one owner will take back, of those that have come and gone more than once. */
static struct recurrence find_recurrence(const struct model *model, const struct attribution *attribution)
{
    struct recurrence most = {0};
    for (size_t i = 0; i < model->memory->n_histories; i++) {
        const Oomen__History *history = model->memory->histories[i];
        const bool is_total = history->is_owner && !history->entries;
        const double bytes = history->past_peak - series_last(history->size).value;
        if (history->area == OOMEN__AREA__AREA_HEAP && !is_total && history->has_cycle_s &&
            (history->is_owner != 0) == (attribution->shares[0].owner != NULL)) {
            most.cycle_s = history->past_peak - history->past_floor > most.swing ? history->cycle_s : most.cycle_s;
            most.swing = fmax(history->past_peak - history->past_floor, most.swing);
            most.bytes = fmax(bytes, most.bytes);
        }
    }
    return most;
}

/* An array is copied into one of up to twice its size, so growth ends at the first resize that does not fit. */
static void foresee_resize(const struct area_view *view, const struct share *share, Oomen__Growth *growth)
{
    const double array_bytes = share->owner ? (double)share->owner->array_bytes : 0;
    if (!(view->kept.value + 2 * array_bytes > FULL_SHARE * view->limit) || array_bytes < growth->grown / 2) {
        return;
    }
    const double wait_s = growth->has_step_gap_s ? 2 * growth->step_gap_s : array_bytes / 2 / growth->per_s;
    growth->has_will_resize = growth->will_resize = growth->has_needed = true;
    growth->needed = 2 * array_bytes;
    growth->peak = view->limit - growth->per_s * wait_s;
}

/* The shares of a growth, added up. */
struct prospect {
    double levelling;     /* the weight of those that will level off in time */
    double still_to_come; /* what they will take before they do */
    double coming_back;   /* the part of that which they have had before */
    double going_on;      /* the weight of the others */
    double own_per_s;     /* and their pace by their own histories; NAN if one has none, or has drained */
};

static struct prospect add_up(const struct model *model, const struct area_view *view,
                              const struct attribution *attribution, Oomen__Growth *growth)
{
    const Oomen__Area area = view->track->area;
    /* An owner of classes or threads is not counted in the area's unit, and has no ceiling but its past. */
    const bool is_in_bytes =
        area == OOMEN__AREA__AREA_HEAP || area == OOMEN__AREA__AREA_DIRECT || area == OOMEN__AREA__AREA_NATIVE;
    struct prospect prospect = {0};
    for (const struct share *share = attribution->shares; share < attribution->shares + attribution->count; share++) {
        const double bound = is_in_bytes ? ceilings_bound_bytes(share, attribution) : NAN;
        const double declared = is_in_bytes ? fmin(by_lifetime(share, growth), by_expectation(model, share)) : NAN;
        const double past = fmin(by_past(share), by_tenure(share, is_in_bytes ? view->limit : 0));
        const double ceiling = fmin(fmin(bound, declared), past);
        const double more =
            is_in_bytes ? ceiling - share->size : (ceiling / share->size - 1) * share->weight * growth->grown;

        if (more >= 0 && !(view->kept.value + prospect.still_to_come + more > FITTING_SHARE * view->limit)) {
            prospect.levelling += attribution->is_by_size && is_in_bytes ? share->size / growth->grown : share->weight;
            prospect.still_to_come += more;
            prospect.coming_back += ceiling == past ? more : 0;
            continue;
        }
        const bool has_own_pace = is_in_bytes && (share->owner || area == OOMEN__AREA__AREA_HEAP) && share->history &&
                                  share->history->drains == 0 && !attribution->is_by_size;
        prospect.going_on += share->weight;
        prospect.own_per_s += has_own_pace ? rise_of(share->history->size, attribution->baseline).per_s : NAN;
        if (share == attribution->shares && bound <= NOMINAL_BOUND_LIMITS * view->limit) {
            growth->has_outgrows_bound = growth->outgrows_bound = true;
        }
    }
    return prospect;
}

static void change_pace(Oomen__Growth *growth, double factor)
{
    const double floor = growth->from + growth->grown;
    growth->grown *= fmin(factor, 1);
    growth->from = floor - growth->grown;
    growth->per_s *= factor;
    growth->slow_per_s *= factor;
    growth->fast_per_s *= factor;
}

bool ceilings_apply(const struct model *model, const struct area_view *view, const struct attribution *attribution,
                    Oomen__Growth *growth)
{
    const struct prospect prospect = add_up(model, view, attribution, growth);
    /* What is too small to be a share is taken to go as the shares do. */
    const double rest = 1 - prospect.levelling / (attribution->is_by_size ? 1 : fmax(attribution->explained, 0.5));
    if (prospect.levelling > 0 && (rest < ACCUSING_SHARE || rest * growth->grown < view->least_growth)) {
        return false;
    }
    /* The area's own pace includes whatever else rose in the course of the growth. */
    const bool knows_pace = prospect.own_per_s > 0 && prospect.levelling + prospect.going_on >= 1 - SUSPECT_SHARE &&
                            !growth->has_step_gap_s;
    change_pace(growth, knows_pace ? fmin(prospect.own_per_s / growth->per_s, 1 / STEADY_SHARE)
                        : prospect.still_to_come > prospect.coming_back ? rest
                                                                        : 1);

    const bool is_heap = view->track->area == OOMEN__AREA__AREA_HEAP;
    const struct recurrence recurrence = is_heap ? find_recurrence(model, attribution) : (struct recurrence){0};
    const double recurring = fmax(recurrence.bytes, prospect.coming_back);
    const double filling = prospect.still_to_come - prospect.coming_back;
    growth->has_needed = true;
    growth->needed = filling + (recurring >= NOTABLE_SHARE * view->limit ? recurring : 0);
    growth->peak = fmax(growth->peak, recurring > 0 ? view->kept.value + recurring : 0) + filling;
    /* It is the first peak after the room has gone that fails, and that is half a cycle away on average. */
    growth->peak -= fmin(growth->per_s * recurrence.cycle_s, recurrence.swing) / 2;
    if (is_heap && attribution->count > 0) {
        foresee_resize(view, attribution->shares, growth);
    }
    return true;
}
