#include "model/detect/forecast.h"
#include "model/detect/risk_signs.h"
#include "model/detect/thrashing.h"
#include "model/explain/failure_groups.h"
#include "model/measure/area_history.h"
#include "model/measure/owner_history.h"
#include "model/store/alerts.h"
#include "model/store/checkpoint.h"
#include "model/store/message.h"

#include <stdlib.h>
#include <string.h>

/* Allocation and promotion come in lumps, one per collection; their rates are averaged over about this long. */
static const double RATE_MEMORY_S = 5;

static bool restore(struct model *model, const Oomen__Checkpoint *checkpoint)
{
    Oomen__GcTotals no_collections = OOMEN__GC_TOTALS__INIT;
    Oomen__Checkpoint whole = *checkpoint;
    whole.gc = whole.gc ? whole.gc : &no_collections;
    if (!checkpoint_is_sound(&whole) || !message_set(&model->memory, &whole)) {
        return false;
    }
    sites_clear(&model->sites);
    return forecast_update(model);
}

struct model *model_new(void)
{
    const Oomen__Checkpoint empty = OOMEN__CHECKPOINT__INIT;
    struct model *model = calloc(1, sizeof *model);
    if (model && !restore(model, &empty)) {
        model_free(model);
        return NULL;
    }
    return model;
}

void model_free(struct model *model)
{
    if (model) {
        sites_clear(&model->sites);
        message_free(model->memory);
        free(model);
    }
}

static void average(protobuf_c_boolean *has_rate, double *rate, double added, double elapsed_s)
{
    if (added >= 0 && elapsed_s > 0) {
        const double weight = *has_rate ? -expm1(-elapsed_s / RATE_MEMORY_S) : 1;
        *rate += weight * (added / elapsed_s - *rate);
        *has_rate = true;
    }
}

static void note_rates(const struct model *model, const Oomen__Snapshot *snapshot)
{
    Oomen__Checkpoint *memory = model->memory;
    const Oomen__Snapshot *before = memory->snapshot;
    if (!before) {
        return;
    }
    const double elapsed_s = state_now_s(model) - state_seconds(memory->snapshot_at_us);
    average(&memory->has_allocated_bytes_per_s, &memory->allocated_bytes_per_s,
            state_known(snapshot->has_allocated_bytes, snapshot->allocated_bytes) -
                state_known(before->has_allocated_bytes, before->allocated_bytes),
            elapsed_s);
    average(&memory->has_promoted_bytes_per_s, &memory->promoted_bytes_per_s,
            state_known(snapshot->has_promoted_bytes, snapshot->promoted_bytes) -
                state_known(before->has_promoted_bytes, before->promoted_bytes),
            elapsed_s);
}

static bool note_snapshot(struct model *model, const Oomen__Snapshot *snapshot)
{
    note_rates(model, snapshot);
    bool is_whole = tracks_note_snapshot(model, snapshot);
    is_whole &= message_set(&model->memory->snapshot, snapshot);
    model->memory->has_pauses_at_snapshot = true;
    model->memory->pauses_at_snapshot = model->memory->gc->pauses;
    model->memory->has_snapshot_at_us = true;
    model->memory->snapshot_at_us = model->now_us;
    is_whole &= forecast_update(model);
    return episodes_review(model, true) && is_whole;
}

static bool note_walk(struct model *model, const Oomen__Walk *walk)
{
    bool is_whole = contenders_note_walk(model, walk);
    is_whole &= tracks_note_walk(model, walk);
    is_whole &= message_set(&model->memory->walk, walk);
    model->memory->has_walk_at_us = true;
    model->memory->walk_at_us = model->now_us;
    is_whole &= forecast_update(model);
    return episodes_review(model, false) && is_whole;
}

/* The agent and those who watch from outside each know a part. */
static bool note_end(struct model *model, const Oomen__End *end)
{
    static const Oomen__End nothing = OOMEN__END__INIT;
    const Oomen__End *known = model->memory->end ? model->memory->end : &nothing;
    Oomen__End both = *end;
    both.has_exited |= known->has_exited;
    both.exited |= known->exited;
    both.has_oom_killed |= known->has_oom_killed;
    both.oom_killed |= known->oom_killed;
    both.has_crashed = both.crashed = end->crashed || known->crashed;
    both.has_skipped_shutdown = both.skipped_shutdown = end->skipped_shutdown || known->skipped_shutdown;
    both.fault = end->fault ? end->fault : known->fault;
    return message_set(&model->memory->end, &both);
}

static bool note(struct model *model, const Oomen__Record *record)
{
    Oomen__Checkpoint *memory = model->memory;
    switch (record->body_case) {
    case OOMEN__RECORD__BODY_CHECKPOINT:
        return restore(model, record->checkpoint);
    case OOMEN__RECORD__BODY_JVM:
        return message_set(&memory->jvm, record->jvm);
    case OOMEN__RECORD__BODY_NAMES:
        return sites_define(&model->sites, record->names);
    case OOMEN__RECORD__BODY_SITE_TOTALS: {
        const bool is_whole = sites_update(&model->sites, record->site_totals);
        return contenders_note_sites(model, record->site_totals) && is_whole;
    }
    case OOMEN__RECORD__BODY_SNAPSHOT:
        return note_snapshot(model, record->snapshot);
    case OOMEN__RECORD__BODY_GC:
        thrashing_note_gc(model, record->gc);
        precursors_note_gc(model, record->gc);
        return tracks_note_gc(model, record->gc);
    case OOMEN__RECORD__BODY_AGES:
        return message_set(&memory->ages, record->ages);
    case OOMEN__RECORD__BODY_REGIONS:
        return checkpoint_regions_are_sound(record->regions) && message_set(&memory->regions, record->regions);
    case OOMEN__RECORD__BODY_HEADERS:
        return message_set(&memory->headers, record->headers);
    case OOMEN__RECORD__BODY_THREADS:
        return message_set(&memory->threads, record->threads);
    case OOMEN__RECORD__BODY_CENSUS:
        return message_set(record->census->area == OOMEN__AREA__AREA_CODE_CACHE ? &memory->code_census
                                                                                : &memory->heap_census,
                           record->census);
    case OOMEN__RECORD__BODY_WALK:
        return note_walk(model, record->walk);
    case OOMEN__RECORD__BODY_FAILURE:
        return episodes_note_failure(model, record->failure);
    case OOMEN__RECORD__BODY_ALERT:
        return alerts_note(model, record->alert);
    case OOMEN__RECORD__BODY_END:
        return note_end(model, record->end);
    default:
        return true; /* from a later version */
    }
}

/* A record made in memory may hold anything in a field that it marks as absent, where one read from a trace holds 0.
 * The kinds whose numbers the model reads before it stores them are therefore copied first. */
static bool note_as_read(struct model *model, const Oomen__Record *record)
{
    const Oomen__Record__BodyCase body = record->body_case;
    if (body != OOMEN__RECORD__BODY_SNAPSHOT && body != OOMEN__RECORD__BODY_GC && body != OOMEN__RECORD__BODY_WALK) {
        return note(model, record);
    }
    Oomen__Record *copy = message_copy(record);
    const bool is_whole = copy && note(model, copy);
    message_free(copy);
    return is_whole;
}

void model_apply(struct model *model, const Oomen__Record *record)
{
    if (record->at_us > model->now_us || record->body_case == OOMEN__RECORD__BODY_CHECKPOINT) {
        model->now_us = record->at_us;
    }
    if (!note_as_read(model, record)) {
        model->memory->has_rejected = true;
        model->memory->rejected++;
    }
}

uint64_t model_now_us(const struct model *model)
{
    return model->now_us;
}

const Oomen__Checkpoint *model_state(const struct model *model)
{
    return model->memory;
}

const Oomen__Gauge *model_gauge(const struct model *model, Oomen__Area area)
{
    return tracks_gauge(model->memory->snapshot, area);
}

const char *model_flag(const struct model *model, const char *name)
{
    const Oomen__Jvm *jvm = model->memory->jvm;
    const size_t length = strlen(name);
    for (size_t i = 0; jvm && i < jvm->n_flags; i++) {
        if (strncmp(jvm->flags[i], name, length) == 0 && jvm->flags[i][length] == '=') {
            return jvm->flags[i] + length + 1;
        }
    }
    return NULL;
}

uint64_t model_dropped(const struct model *model)
{
    return model->memory->rejected + (model->memory->snapshot ? model->memory->snapshot->dropped : 0);
}
