#include "model/measure/area_limit.h"

#include "model/store/series.h"

#include <math.h>

/* Small loaders have been seen to leave half of metaspace unused. A lower share may be start-up's first chunks, and is
 * not expected of the rest. */
static const double LEAST_USABLE_SHARE = 0.4;

/* Gaps that take more of a heap than the rest are garbage that a hard-pressed collector does move. */
static const double LEAST_DENSE_SHARE = 0.88;

/* Of two growths that share the process's limit, one that is this many times the other has taken the room alone. */
static const double OUTGROWN_FACTOR = 4;

double area_limit_outside_heap_bytes(const Oomen__Snapshot *snapshot)
{
    if (!snapshot || !snapshot->has_heap_resident_bytes) {
        return snapshot_used(snapshot, OOMEN__AREA__AREA_NATIVE);
    }
    return snapshot_used(snapshot, OOMEN__AREA__AREA_PROCESS) - (double)snapshot->heap_resident_bytes;
}

double area_limit_charged_bytes(const struct model *model)
{
    return state_used(model, OOMEN__AREA__AREA_PROCESS) + fmax(state_used(model, OOMEN__AREA__AREA_CONTAINER), 0);
}

double area_limit_of_charge(const struct model *model)
{
    return state_limit(model, OOMEN__AREA__AREA_PROCESS) + fmax(state_used(model, OOMEN__AREA__AREA_CONTAINER), 0);
}

/* Where eden follows the pace of allocation, it does not grow to take what the old generation has no room for. */
static double heap_limit_by_generations(const struct model *model)
{
    const Oomen__Gauge *eden = state_gauge(model, OOMEN__AREA__AREA_EDEN);
    return eden && state_traits(model)->resizes_eden
               ? state_limit(model, OOMEN__AREA__AREA_OLD) + state_known(eden->has_committed, eden->committed)
               : NAN;
}

double area_limit_heap_density(const struct model *model)
{
    const Oomen__Track *track = state_track(model, OOMEN__AREA__AREA_HEAP);
    return track && track->most_used > 0 && track->most_committed > track->most_used
               ? (double)track->most_used / (double)track->most_committed
               : NAN;
}

/* The gaps are taken to stay the share that they were when the heap kept most. */
static double heap_limit_by_gaps(const struct model *model)
{
    const double density = area_limit_heap_density(model);
    return isnan(density) ? NAN : state_limit(model, OOMEN__AREA__AREA_HEAP) * fmax(density, LEAST_DENSE_SHARE);
}

/* What is resident outside the heap when the address space runs out, if the two go on rising in the same proportion. */
static double native_limit_by_addresses(const struct model *model, double outside_heap)
{
    const Oomen__Track *track = state_track(model, OOMEN__AREA__AREA_NATIVE);
    const Oomen__Series *addresses = model->memory->address_space;
    const double since_s = track && track->growth ? track->growth->began_s : state_now_s(model) / 2;
    /* Addresses that files have taken meanwhile are not its doing. */
    const Oomen__Track *mapped = state_track(model, OOMEN__AREA__AREA_MAPPED);
    const double by_files =
        mapped ? series_last(mapped->occupied).value - series_lowest_since(mapped->occupied, since_s) : 0;
    const double used = series_last(addresses).value - fmax(by_files, 0);
    const double resident_share = (outside_heap - series_lowest_since(track ? track->kept : NULL, since_s)) /
                                  (used - series_lowest_since(addresses, since_s));
    return outside_heap + (state_limit(model, OOMEN__AREA__AREA_ADDRESS_SPACE) - used) *
                              (resident_share > 0 ? fmin(resident_share, 1) : 1);
}

/* Room that a greater growth outside the heap has taken. That one is warned of, and the heap is not at fault. */
static double taken_from_heap(const struct model *model)
{
    const Oomen__Track *track = state_track(model, OOMEN__AREA__AREA_HEAP);
    const Oomen__Growth *heap = track ? track->growth : NULL;
    const Oomen__Growth *native = state_growth(model, OOMEN__AREA__AREA_NATIVE);
    const Oomen__Growth *container = state_growth(model, OOMEN__AREA__AREA_CONTAINER);
    const double taken = (native ? native->grown : 0) + (container ? container->grown : 0);
    return heap && OUTGROWN_FACTOR * heap->grown > taken ? 0 : taken;
}

double area_limit_nominal_heap(const struct model *model)
{
    return fmin(state_limit(model, OOMEN__AREA__AREA_HEAP), state_limit(model, OOMEN__AREA__AREA_PROCESS) -
                                                                area_limit_outside_heap_bytes(model->memory->snapshot) +
                                                                taken_from_heap(model));
}

double area_limit_usable(const struct model *model, Oomen__Area area)
{
    const double outside_heap = area_limit_outside_heap_bytes(model->memory->snapshot);
    const double process_limit = state_limit(model, OOMEN__AREA__AREA_PROCESS);
    const Oomen__Track *track = state_track(model, area);
    double limit = state_limit(model, area);
    if (area == OOMEN__AREA__AREA_NATIVE) {
        limit = fmin(process_limit - (state_used(model, OOMEN__AREA__AREA_PROCESS) - outside_heap),
                     native_limit_by_addresses(model, outside_heap));
    } else if (area == OOMEN__AREA__AREA_HEAP) {
        limit = fmin(area_limit_nominal_heap(model), fmin(heap_limit_by_generations(model), heap_limit_by_gaps(model)));
    } else if (area_holds_classes(area) && track && track->most_committed > track->most_used) {
        /* These limits apply to committed memory, of which small loaders can leave half unused. */
        const double share = fmax((double)track->most_used / (double)track->most_committed, LEAST_USABLE_SHARE);
        limit = (double)track->most_used + share * (limit - (double)track->most_committed);
    }
    return isnan(limit) ? NAN : fmax(limit, 1);
}
