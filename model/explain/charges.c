#include "model/explain/charges.h"

#include "model/measure/area_limit.h"
#include "model/store/message.h"
#include "model/store/series.h"
#include "model/store/thresholds.h"

struct tenant {
    const char *kind;
    char *name;
    Oomen__Series *history;
};

/* With no growth, all of it. */
static double risen_bytes(const Oomen__Series *series, const Oomen__Growth *growth)
{
    return fmax(series_last(series).value - (growth ? series_lowest_since(series, growth->began_s) : 0), 0);
}

void charges_rank_tenants(const struct model *model, const Oomen__Growth *growth, struct suspects *suspects)
{
    const Oomen__Checkpoint *memory = model->memory;
    const Oomen__Account *account = memory->snapshot ? memory->snapshot->account : NULL;
    const Oomen__Track *track = state_track(model, OOMEN__AREA__AREA_CONTAINER);
    *suspects = (struct suspects){.is_by_size = !growth, .bound_bytes = NAN};
    if (!account || !track) {
        return;
    }
    const struct tenant tenants[] = {{"tmpfs", account->tmpfs_mount, memory->tmpfs},
                                     {"process", account->program, memory->other_processes}};
    const size_t first = risen_bytes(tenants[1].history, growth) > risen_bytes(tenants[0].history, growth);
    for (size_t i = 0; i < 2; i++) {
        const struct tenant *tenant = &tenants[(first + i) % 2];
        const double share = risen_bytes(tenant->history, growth) / fmax(risen_bytes(track->kept, growth), 1);
        if (share < SUSPECT_SHARE) {
            break;
        }
        Oomen__Suspect *suspect = &suspects->ranked[suspects->count++];
        oomen__suspect__init(suspect);
        suspect->class_name = (char *)tenant->kind;
        suspect->label = tenant->name;
        suspect->history = tenant->history;
        suspect->has_bytes = true;
        suspect->bytes = message_uint(series_last(tenant->history).value);
        suspects->explained = fmin(suspects->explained + share, 1);
    }
    suspects->is_too_spread = suspects->explained < ACCUSING_SHARE;
    suspects->count = suspects->is_too_spread ? 0 : suspects->count;
}

bool charges_are_kept_by_malloc(const struct model *model, const Oomen__Growth *growth)
{
    const Oomen__Series *kept = model->memory->malloc_kept;
    const Oomen__Snapshot *snapshot = model->memory->snapshot;
    if (!snapshot || !snapshot->account || !snapshot->account->has_malloc_kept_bytes) {
        return false;
    }
    return risen_bytes(kept, growth) >= (growth ? growth->grown : area_limit_outside_heap_bytes(snapshot)) / 2;
}
